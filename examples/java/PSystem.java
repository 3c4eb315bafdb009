import gpualgo.PsModel;
import gpualgo.PsSystem;
import java.nio.file.Path;

/** Runs a P system and prints what it sent out: java -cp gpualgo.jar PSystem.java ../models/queens.pli */
class PSystem {
  public static void main(String[] args) {
    try (PsModel model = PsModel.load(Path.of(args[0])); PsSystem system = PsSystem.start(model)) {
      PsSystem.Summary summary = system.run();
      System.out.println(summary.steps() + " steps, " + summary.peakMembranes() + " membranes at the peak, "
          + summary.membranes() + " left");
      system.environment().forEach((object, count) -> System.out.println(object + ": " + count));
    }
  }
}
