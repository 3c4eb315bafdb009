import static org.junit.jupiter.api.Assertions.*;

import gpualgo.*;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** What would crash the virtual machine if the binding let it through. */
class LifetimeTest {
  /** Its model is closed already. */
  private static PsSystem endless() {
    try (PsModel model = Support.program("@mu = [a]'1; [a --> a]'1;")) {
      return PsSystem.start(model);
    }
  }

  @Test
  void useAfterCloseThrowsAndClosingTwiceDoesNothing() {
    PsSystem system = endless();
    assertEquals(Map.of("a", 1L), system.configuration().get(0).objects());
    system.close();
    system.close();
    assertEquals("the PsSystem is closed", assertThrows(IllegalStateException.class, system::step).getMessage());
  }

  @Test
  void aCallOutlivesACloseOnAnotherThread() {
    PsSystem system = endless();
    PsSystem.Summary end = system.run(100, step -> CompletableFuture.runAsync(system::close).join());
    assertEquals(100, end.steps());
    assertThrows(IllegalStateException.class, system::summary);
  }

  @Test
  void closeRacesReaders() {
    for (int round = 0; round < 200; ++round) {
      MssResult result = Mss.solve(Values.of(1, 2));
      CountDownLatch reading = new CountDownLatch(1);
      var reader = CompletableFuture.runAsync(() -> assertThrows(IllegalStateException.class, () -> {
        for (;; reading.countDown()) assertEquals(3, result.answer().sum());
      }));
      assertDoesNotThrow(() -> reading.await());
      result.close();
      reader.join();
    }
  }

  @Test
  void theCollectorSparesWhatACallUses() {
    // Nothing but the call refers to the system.
    PsSystem.Summary end = endless().run(20, step -> {
      for (int i = 0; i < 50; ++i) endless();
      System.gc();
    });
    assertEquals(20, end.steps());
  }

  @Test
  void anExceptionInACallbackEndsTheCallAndReachesTheCaller() {
    var thrown = new ArithmeticException();
    try (PsSystem system = endless()) {
      assertSame(thrown, assertThrows(ArithmeticException.class, () -> system.run(-1, step -> { throw thrown; })));
      assertEquals(1, system.summary().steps());
      assertEquals("the PsSystem is in use",
          assertThrows(IllegalStateException.class, () -> system.run(-1, step -> system.step())).getMessage());
      system.setContext(Support.CONTEXT.withProgress((stage, done, total) -> { throw thrown; }));
      assertSame(thrown, assertThrows(ArithmeticException.class, system::run));
      system.setContext(Support.CONTEXT);
      assertTrue(system.step());
    }
  }

  @Test
  void interruptionCancels() {
    Thread caller = Thread.currentThread();
    AtomicInteger reports = new AtomicInteger();
    try (PsSystem system = endless()) {
      system.setContext(Support.CONTEXT.withProgress((stage, done, total) -> {
        if (reports.incrementAndGet() == 2) new Thread(caller::interrupt).start();
      }));
      Support.assertFails(Status.CANCELLED, "interrupted", system::run);
      assertTrue(Thread.interrupted());
      assertEquals(PsSystem.Stop.FAILED, system.summary().stop());
    }
  }

  @Test
  void eachThreadGetsItsOwnMessage() {
    IntStream.range(5000, 7000)
        .parallel()
        .forEach(threads
            -> Support.assertFails(
                Status.INVALID_ARGUMENT, "threads is " + threads, () -> Context.DEFAULT.withThreads(threads)));
  }

  @Test
  void wrongArgumentsThrow() {
    try (PsModel model = PsModel.create()) {
      assertThrows(IllegalArgumentException.class, () -> model.addSkin("a\0b", Charge.PLUS));
      assertThrows(NullPointerException.class, () -> model.addSkin("a", null));
      Support.assertFails(Status.INVALID_ARGUMENT, "label is NULL", () -> model.addSkin(null, Charge.PLUS));
      assertThrows(NullPointerException.class, () -> PsSystem.start(null));
    }
  }

  @Test
  void aSecondClassLoaderHasItsOwnCopyAndAFailedLoadNamesTheCause() throws Exception {
    URL[] jar = {GpuAlgo.class.getProtectionDomain().getCodeSource().getLocation()};
    try (var loader = new URLClassLoader(jar, null)) {
      assertEquals(GpuAlgo.version(), loader.loadClass("gpualgo.GpuAlgo").getMethod("version").invoke(null));
    }
    System.setProperty("gpualgo.tmpdir", "no-such-folder");
    try (var loader = new URLClassLoader(jar, null)) {
      var failure = assertThrows(UnsatisfiedLinkError.class, () -> Class.forName("gpualgo.NativeJNI", true, loader));
      assertTrue(failure.getMessage().contains("no-such-folder: java.nio.file.NoSuchFileException"));
    } finally {
      System.clearProperty("gpualgo.tmpdir");
    }
  }
}
