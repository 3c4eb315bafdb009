package gpualgo;

import java.lang.ref.Cleaner;
import java.lang.ref.Reference;
import java.util.Objects;
import java.util.function.Consumer;

/**
 * The owner of native memory. Close it when done; otherwise the collector frees it some time later.
 *
 * <p>No object depends on another, so they may be closed in any order, twice, or during another thread's call, which
 * finishes first. Many threads may read one object. Use after closing, or a change that overlaps any other use, throws
 * {@link IllegalStateException}.
 */
public abstract class NativeObject implements AutoCloseable {
  private static final Cleaner CLEANER = Cleaner.create();

  private final Handle handle;
  private final Cleaner.Cleanable cleanable;
  private volatile Context context;

  NativeObject(Pointer pointer, Consumer<Pointer> destroy, Context context) {
    this.context = context;
    handle = new Handle(pointer, destroy);
    cleanable = CLEANER.register(this, handle::close);
  }

  /** How this object's work runs: at first, the context that it was made with. */
  public final Context context() { return context; }

  /** Changes how later work runs. */
  public final void setContext(Context context) { this.context = Objects.requireNonNull(context); }

  /** Frees the native memory, as soon as no call is using it. */
  @Override
  public final void close() {
    cleanable.clean();
  }

  final Pointer lendTo(Call call, boolean exclusive) {
    try {
      handle.acquire(exclusive, getClass().getSimpleName());
      call.atClose(handle::release);
      return handle.pointer;
    } finally {
      Reference.reachabilityFence(this);
    }
  }

  private static final class Handle {
    private final Pointer pointer;
    private final Consumer<Pointer> destroy;
    private int users;
    private boolean changing;
    private boolean closed;

    Handle(Pointer pointer, Consumer<Pointer> destroy) {
      this.pointer = pointer;
      this.destroy = destroy;
    }

    // Waiting instead of refusing would deadlock a callback that uses its own call's object.
    synchronized void acquire(boolean exclusive, String owner) {
      if (closed) throw new IllegalStateException("the " + owner + " is closed");
      if (changing || (exclusive && users > 0)) throw new IllegalStateException("the " + owner + " is in use");
      ++users;
      changing = exclusive;
    }

    synchronized void release() {
      changing = false;
      if (--users == 0 && closed) destroy.accept(pointer);
    }

    synchronized void close() {
      closed = true;
      if (users == 0) destroy.accept(pointer);
    }
  }
}
