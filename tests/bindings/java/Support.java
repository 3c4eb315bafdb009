import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import gpualgo.Backend;
import gpualgo.Context;
import gpualgo.GpuAlgoException;
import gpualgo.PsLoadOptions;
import gpualgo.PsModel;
import gpualgo.Status;
import java.nio.charset.StandardCharsets;
import java.util.Locale;
import org.junit.jupiter.api.function.Executable;

final class Support {
  static final Backend BACKEND = Backend.valueOf(System.getProperty("backend").toUpperCase(Locale.ROOT));
  static final Context CONTEXT = Context.DEFAULT.withBackend(BACKEND);

  private Support() {}

  static PsModel program(String statements) {
    String text = "@model<membrane_division> def main() { " + statements + " }";
    return PsModel.parse(CONTEXT, text.getBytes(StandardCharsets.UTF_8), new PsLoadOptions());
  }

  static void assertFails(Status status, String text, Executable call) {
    GpuAlgoException failure = assertThrows(GpuAlgoException.class, call);
    assertEquals(status, failure.status(), failure.getMessage());
    assertTrue(failure.getMessage().contains(text), failure.getMessage());
  }
}
