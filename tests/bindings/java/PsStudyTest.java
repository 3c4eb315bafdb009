import static org.junit.jupiter.api.Assertions.*;

import gpualgo.*;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PsStudyTest {
  private static final PsTotalsOptions SURVIVORS = new PsTotalsOptions().watch("b{1,*}");

  private static PsModel survival(double chance) {
    String text = "@model<probabilistic> p = 1; def main() { @mu = [[[a*1000]'den]'hill,hill]'world;"
        + "[a --> b{1,2}]'den :: p; [a --> #]'den :: 1 - p; }";
    return PsModel.parse(
        Support.CONTEXT, text.getBytes(StandardCharsets.UTF_8), new PsLoadOptions().define("p", chance));
  }

  private static double survivorsOf(PsModel model, long seed) {
    try (PsSystem system = PsSystem.start(Support.CONTEXT, model, PsSystem.Options.random(seed))) {
      return system.runTotals(1, SURVIVORS).means()[0];
    }
  }

  private static Map<String, String> trainsOf(PsModel model) {
    try (PsSystem system = PsSystem.start(model)) {
      system.run();
      return system.trains();
    }
  }

  @Test
  void anEnsembleIsTheMeanAndDeviationOfItsRuns() {
    try (PsModel model = survival(0.5)) {
      model.setRounds(2);
      PsTotals totals = PsEnsemble.run(model, 2, 1, SURVIVORS, new PsEnsembleOptions().firstSeed(7));
      double one = survivorsOf(model, 7);
      double other = survivorsOf(model, 8);
      assertEquals(Math.abs(one - other) / Math.sqrt(2), totals.deviations()[0], 1e-9);
      assertEquals(List.of(new PsTotals.Row(1, "hill", "den", "b{1,2}", (one + other) / 2, totals.deviations()[0])),
          totals.rows());
      assertEquals(new PsTotals.Info(1, 2, 1), totals.info());
      assertEquals(2, totals.tally().competed());
      assertArrayEquals(new String[] {null}, PsEnsemble.run(model, 1, 1, new PsTotalsOptions().sums("b")).labels());
      assertEquals(PsRule.Kind.SKELETON, model.rule(0).kind());
      Support.assertFails(Status.INVALID_ARGUMENT, "rounds", () -> model.setRounds(-1));
    }
  }

  @Test
  void oneCheckpointHoldsAWholeSweep(@TempDir Path folder) {
    Path file = folder.resolve("saved");
    List<Double> chances = List.of(1.0, 0.25);
    PsEnsemble.sweep(chances, PsStudyTest::survival, 5, 1, SURVIVORS, new PsEnsembleOptions().checkpointPath(file));
    var resuming = new PsEnsembleOptions().resumePath(file);
    List<PsTotals> resumed = PsEnsemble.sweep(chances, PsStudyTest::survival, 9, 1, SURVIVORS, resuming);
    assertEquals(1000, resumed.get(0).means()[0]);
    for (int position = 0; position < chances.size(); ++position) {
      resuming.sweepPosition(position);
      try (PsModel model = survival(chances.get(position))) {
        assertEquals(PsEnsemble.run(model, 9, 1, SURVIVORS).rows(), resumed.get(position).rows());
        Support.assertFails(
            Status.INVALID_ARGUMENT, "holds 5 runs", () -> PsEnsemble.run(model, 4, 1, SURVIVORS, resuming));
      }
    }
  }

  @Test
  void buildsANetworkAndReadsItsTrains(@TempDir Path folder) throws IOException {
    try (PsModel model = PsModel.create(PsModel.Kind.SPIKING)) {
      model.setContext(Support.CONTEXT);
      int outside = model.addSkin("environment", Charge.NEUTRAL);
      for (String label : List.of("door", "out{1,1}", "out{1,2}")) {
        model.addMembrane(outside, label, Charge.NEUTRAL);
        model.addRules("[a --> a]'" + label);
      }
      PsNetwork network = model.network();
      network.addSynapses(new int[] {1, 2}, new int[] {2, 3});
      network.setInputNeuron("door");
      network.setOutputNeurons("out{1,*}");
      assertEquals(List.of("out{1,1}", "out{1,2}"), network.outputNeurons());
      network.setInputTrain(1, 0, 1);
      assertEquals(Map.of("out{1,1}", "001010", "out{1,2}", "000101"), trainsOf(model));
      network.setInputTrain(new long[] {2}, new long[] {1});
      assertEquals("00010", trainsOf(model).get("out{1,1}"));
      network.loadInputTrain(Files.writeString(folder.resolve("train"), "11\n"));
      assertEquals("00110", trainsOf(model).get("out{1,1}"));
      assertThrows(IllegalArgumentException.class, () -> network.addSynapses(new int[] {1}, new int[0]));
      assertThrows(IllegalArgumentException.class, () -> network.setInputTrain(new long[] {1}, new long[0]));
    }
  }
}
