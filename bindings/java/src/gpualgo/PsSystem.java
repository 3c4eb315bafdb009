package gpualgo;

import java.math.BigInteger;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;

/**
 * A model's computation, as far as it has gone.
 *
 * <pre>{@code
 * try (PsModel model = PsModel.load(file); PsSystem system = PsSystem.start(model)) {
 *   while (system.step()) System.out.println(system.configuration());
 * }
 * }</pre>
 *
 * <p>A step happens whole or not at all: after any failure the last configuration can be read, saved and run on.
 *
 * <p>Counts can pass 2^63 - 1. A method that reads them as {@code long} then fails with {@link Status#OVERFLOW}, and
 * its twin named {@code exact...} gives them. What {@code run} returns or traces has 2^63 - 1 in place of a larger
 * count.
 */
public final class PsSystem extends NativeObject {
  /** A step limit that never stops a run. */
  public static final long UNTIL_HALTED = Native.PS_UNTIL_HALTED;

  /** The commonest of the {@link PsOptions}, as a record. */
  public record Options(Policy policy, long seed, long spreadFrom) {
    public static final Options FIRST = new Options(Policy.FIRST, 0, 0);

    public static Options random(long seed) { return new Options(Policy.RANDOM, seed, 0); }
  }

  /**
   * The first step that had more than one maximal choice, and two rules that competed in that step, by their positions
   * among the model's rules.
   */
  public record Competition(long step, int rule, int rival) {}

  /**
   * What a step did: how often each rule was applied, by its position in {@link PsModel#rules()}, and the numbers of
   * membranes and of objects afterwards.
   */
  public record Step(long number, Map<Integer, Long> applications, long membranes, double objects) {
    private record Exact(Map<Integer, BigInteger> applications, BigInteger membranes) {}

    private static final LaterFields<Step, Exact> WIDE = new LaterFields<>();

    /** As {@link #applications}, which stop at 2^63 - 1. Since 1.1. */
    public Map<Integer, BigInteger> exactApplications() { return isWide() ? WIDE.of(this).applications : widened(); }

    /** As {@link #membranes}, which stops at 2^63 - 1. Since 1.1. */
    public BigInteger exactMembranes() { return isWide() ? WIDE.of(this).membranes : BigInteger.valueOf(membranes); }

    private boolean isWide() { return membranes == Long.MAX_VALUE || applications.containsValue(Long.MAX_VALUE); }

    private Map<Integer, BigInteger> widened() {
      Map<Integer, BigInteger> exact = new LinkedHashMap<>();
      applications.forEach((rule, times) -> exact.put(rule, BigInteger.valueOf(times)));
      return Collections.unmodifiableMap(exact);
    }
  }

  /** A summary, whose numbers of membranes stop at 2^63 - 1, and those numbers in full. Since 1.1. */
  public record ExactSummary(Summary summary, BigInteger membranes, BigInteger peakMembranes) {}

  /** A {@link PsMembrane} whose counts may be of any size. Since 1.1. */
  public record ExactMembrane(long number, long parent, String label, Charge charge, Map<String, BigInteger> objects) {}

  private record Names(List<String> objects, List<String> labels, List<String> outputs) {}

  private volatile Names names;

  private PsSystem(Pointer slot, Context context) { super(slot.asPointer(), Native::ps_system_destroy, context); }

  /** Starts at the initial configuration of a copy of the model, with the model's context. */
  public static PsSystem start(PsModel model) { return start(model.context(), model, new PsOptions()); }

  public static PsSystem start(Context context, PsModel model, Options options) {
    var all = new PsOptions().policy(options.policy).seed(options.seed).spreadFrom(options.spreadFrom);
    return start(context, model, all);
  }

  /** The system keeps the back end and devices of this context, whatever context it is given later. Since 1.1. */
  public static PsSystem start(Context context, PsModel model, PsOptions options) {
    try (Call call = new Call()) {
      Pointer slot = call.word();
      Native.ps_system_create(call.context(context), call.read(model), options.toNative(call), slot);
      return new PsSystem(slot, context);
    }
  }

  /** Continues the computation in a checkpoint, on the context's back end. */
  public static PsSystem resume(Context context, Path checkpoint) {
    try (Call call = new Call()) {
      Pointer slot = call.word();
      Native.ps_system_load(call.context(context), call.text(checkpoint), slot);
      return new PsSystem(slot, context);
    }
  }

  /** Writes a checkpoint. An old file is replaced only once the new one is complete. */
  public void save(Path checkpoint) {
    try (Call call = new Call()) {
      Native.ps_system_save(call.context(context()), call.read(this), call.text(checkpoint));
    }
  }

  /**
   * Makes later runs save a checkpoint between two steps, whenever the interval has passed since this call or the last
   * such save. A save that fails is a warning. The end of a run is not saved for you. Since 1.1.
   */
  public void autosave(Path checkpoint, Duration interval) {
    Objects.requireNonNull(checkpoint);
    try (Call call = new Call()) {
      double seconds = interval.getSeconds() + interval.getNano() / 1e9;
      Native.ps_system_set_autosave(call.context(context()), call.write(this), call.text(checkpoint), seconds);
    }
  }

  /** Undoes {@link #autosave}. Since 1.1. */
  public void stopAutosave() {
    try (Call call = new Call()) {
      Native.ps_system_set_autosave(call.context(context()), call.write(this), Pointer.NULL, 0);
    }
  }

  /** Runs to the halt. */
  public Summary run() { return run(UNTIL_HALTED); }

  /** Runs to the halt, or for at most this many more steps. */
  public Summary run(long maxSteps) {
    try (Call call = new Call()) {
      Pointer system = call.write(this);
      Native.ps_system_run(call.context(context()), system, maxSteps);
      return summary(call, system);
    }
  }

  /**
   * Runs as {@link #run(long)} does, and passes each step to the listener. The listener cannot use this system, and an
   * exception from the listener ends the run.
   */
  public Summary run(long maxSteps, Consumer<Step> listener) {
    Objects.requireNonNull(listener);
    try (Call call = new Call()) {
      Pointer system = call.write(this);
      Pointer tracer = call.tracer(step -> listener.accept(stepOf(step)));
      Native.ps_system_trace(call.context(context()), system, maxSteps, tracer, Pointer.NULL);
      return summary(call, system);
    }
  }

  /**
   * Runs as {@link #run(long)} does, and takes the totals of this one run. With 0 steps they are those of the present
   * configuration. Since 1.1.
   */
  public PsTotals runTotals(long maxSteps, PsTotalsOptions options) {
    try (Call call = new Call()) {
      Pointer slot = call.word();
      Native.ps_system_run_totals(call.context(context()), call.write(this), maxSteps, options.toNative(call), slot);
      return new PsTotals(call, slot.asPointer());
    }
  }

  /** Takes one step. Returns false, having changed nothing, if no rule is applicable. */
  public boolean step() { return exactSummary().summary.steps < run(1).steps; }

  /**
   * Replaces all membranes with the membrane tree and multisets of another model, whose rules are ignored. This
   * system's model must have every object and label, and the skin must keep its label. The environment and the count of
   * steps stay, and a system that had halted may run on. Since 1.1.
   */
  public void setConfiguration(PsModel configuration) {
    try (Call call = new Call()) {
      Native.ps_system_set_configuration(call.context(context()), call.write(this), call.read(configuration));
    }
  }

  /**
   * Puts more objects into one membrane of the current configuration. This system's model must have every object. Since
   * 1.1.
   */
  public void addObjects(long membrane, Map<String, ? extends Number> objects) {
    try (Call call = new Call()) {
      PsModel.Terms terms = PsModel.Terms.of(call, objects);
      Native.ps_system_add_objects(
          call.context(context()), call.write(this), membrane, terms.objects(), terms.counts(), terms.size());
    }
  }

  /**
   * Adds a multiset in P-Lingua's notation, such as "x{1,2}, fuel*30", to every membrane that has the label now. This
   * system's model must have every object. Since 1.1.
   */
  public void addInput(String label, String multiset) {
    try (Call call = new Call()) {
      Native.ps_system_add_input(call.context(context()), call.write(this), call.text(label), call.text(multiset));
    }
  }

  public Summary summary() {
    try (Call call = new Call()) {
      var summary = new ps_summary_t(call);
      Native.ps_system_get_summary(call.read(this), summary);
      return Summary.of(summary);
    }
  }

  /** The summary of a system of any size. Since 1.1. */
  public ExactSummary exactSummary() {
    try (Call call = new Call()) {
      var summary = new ps_summary_t(call);
      var counts = new PsCounts(call, 2);
      Native.ps_system_get_exact_summary(call.read(this), summary, counts.at(0), counts.at(1));
      return new ExactSummary(Summary.of(summary), counts.get(0), counts.get(1));
    }
  }

  /** A new copy of the system's model. */
  public PsModel model() {
    try (Call call = new Call()) {
      Pointer slot = call.word();
      Native.ps_system_get_model(call.read(this), slot);
      return new PsModel(slot, context());
    }
  }

  /** The objects that the skin has sent out. */
  public Map<String, Long> environment() {
    try (Call call = new Call()) {
      Pointer system = call.read(this);
      int size = Pointer.length(nativeSummary(call, system).getEnvironmentSize());
      Pointer objects = call.output(size, Integer.BYTES);
      Pointer counts = call.output(size, Long.BYTES);
      Native.ps_system_get_environment(system, objects, counts, size);
      return PsParts.named(objects.ints(size), counts.longs(size), 0, size, names().objects::get);
    }
  }

  /** As {@link #environment}, for counts of any size. Since 1.1. */
  public Map<String, BigInteger> exactEnvironment() {
    try (Call call = new Call()) {
      Pointer system = call.read(this);
      int size = Pointer.length(nativeSummary(call, system).getEnvironmentSize());
      Pointer objects = call.output(size, Integer.BYTES);
      var counts = new PsCounts(call, size);
      Native.ps_system_get_exact_environment(system, objects, counts.texts(), size);
      return counts.named(objects.ints(size), 0, size, names().objects::get);
    }
  }

  /** The train of each output neuron, by its label: for each step so far, '1' if it fired and '0' if not. Since 1.1. */
  public Map<String, String> trains() {
    try (Call call = new Call()) {
      Pointer system = call.read(this);
      Map<String, String> trains = new LinkedHashMap<>();
      for (String label : names().outputs) {
        int output = trains.size();
        trains.put(
            label, call.textFrom((out, room, size) -> Native.ps_system_get_train(system, output, out, room, size)));
      }
      return Collections.unmodifiableMap(trains);
    }
  }

  /** Every membrane, breadth first. For millions, read {@link #membranes} a page at a time. */
  public List<PsMembrane> configuration() { return membranes(0, Pointer.length(exactSummary().summary.membranes)); }

  /** Up to {@code count} membranes from number {@code first} on; fewer where the configuration ends. */
  public List<PsMembrane> membranes(long first, int count) {
    try (Call call = new Call()) {
      var page = new PsPage(call, read(call, first, count), first, names().objects, names().labels);
      return page.membranes();
    }
  }

  /** As {@link #membranes}, for counts of any size. Since 1.1. */
  public List<ExactMembrane> exactMembranes(long first, int count) {
    try (Call call = new Call()) {
      var page = new PsPage(call, read(call, first, count), first, names().objects, names().labels);
      return page.exactMembranes();
    }
  }

  private Pointer read(Call call, long first, int count) {
    Pointer slot = call.word();
    Native.ps_system_read(call.context(context()), call.read(this), first, count, slot);
    Pointer page = slot.asPointer();
    call.atClose(() -> Native.ps_page_destroy(page));
    return page;
  }

  private Names names() {
    if (names == null) {
      try (PsModel model = model()) {
        names = new Names(model.objects(), model.labels(), model.network().outputNeurons());
      }
    }
    return names;
  }

  private static ps_summary_t nativeSummary(Call call, Pointer system) {
    var summary = new ps_summary_t(call);
    Native.ps_system_get_exact_summary(system, summary, Pointer.NULL, Pointer.NULL);
    return summary;
  }

  private static Summary summary(Call call, Pointer system) { return Summary.of(nativeSummary(call, system)); }

  private static Step stepOf(ps_step_t step) {
    int[] rules = step.getRules().ints(step.getRuleCount());
    long[] counts = step.getApplications().longs(rules.length);
    Map<Integer, Long> applications = new LinkedHashMap<>();
    for (int i = 0; i < rules.length; ++i) applications.put(rules[i], counts[i]);
    var plain =
        new Step(step.getStep(), Collections.unmodifiableMap(applications), step.getMembranes(), step.getObjects());
    if (!plain.isWide()) return plain;

    Map<Integer, BigInteger> exact = new LinkedHashMap<>(plain.widened());
    Pointer texts = step.getExactApplications();
    for (int i = 0; i < rules.length && !texts.equals(Pointer.NULL); ++i) {
      exact.put(rules[i], new BigInteger(texts.plus((long) i * Long.BYTES).asPointer().text()));
    }
    String text = step.getExactMembranes().text();
    BigInteger membranes = text != null ? new BigInteger(text) : BigInteger.valueOf(plain.membranes);
    return Step.WIDE.attach(plain, new Step.Exact(Collections.unmodifiableMap(exact), membranes));
  }

  // Generated from the C headers: Policy, Stop, Answer, Verdict and Summary.
}
