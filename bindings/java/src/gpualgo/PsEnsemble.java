package gpualgo;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/**
 * Runs a model many times, and takes the mean and deviation of its totals. The runs go side by side on the threads and
 * devices of the model's context, which never change a digit of the result. Since 1.1.
 */
public final class PsEnsemble {
  private PsEnsemble() {}

  /** Each run goes to its halt or for {@code maxSteps}, which may be {@link PsSystem#UNTIL_HALTED}. */
  public static PsTotals run(PsModel model, long runs, long maxSteps, PsTotalsOptions totals) {
    return run(model, runs, maxSteps, totals, new PsEnsembleOptions());
  }

  public static PsTotals run(
      PsModel model, long runs, long maxSteps, PsTotalsOptions totals, PsEnsembleOptions options) {
    try (Call call = new Call()) {
      return run(call, model, runs, maxSteps, totals, options.toNative(call));
    }
  }

  /**
   * Runs an ensemble, with the same seeds, for each setting in turn. {@code load} makes a new model for a setting, and
   * the sweep closes that model. One checkpoint holds all the settings; the sweep sets {@code sweepPosition} itself.
   */
  public static <S> List<PsTotals> sweep(List<S> settings, Function<? super S, PsModel> load, long runs, long maxSteps,
      PsTotalsOptions totals, PsEnsembleOptions options) {
    List<PsTotals> ensembles = new ArrayList<>();
    for (S setting : settings) {
      try (PsModel model = load.apply(setting); Call call = new Call()) {
        ps_ensemble_options_t own = options.toNative(call);
        own.setSweepPosition(ensembles.size());
        // The checkpoint holds the earlier settings by now, and all that was resumed.
        Pointer checkpoint = own.getCheckpointPath();
        if (!ensembles.isEmpty() && !checkpoint.equals(Pointer.NULL)) own.setResumePath(checkpoint);
        ensembles.add(run(call, model, runs, maxSteps, totals, own));
      }
    }
    return List.copyOf(ensembles);
  }

  private static PsTotals run(
      Call call, PsModel model, long runs, long maxSteps, PsTotalsOptions totals, ps_ensemble_options_t options) {
    Pointer slot = call.word();
    Native.ps_model_run_ensemble(
        call.context(model.context()), call.read(model), runs, maxSteps, options, totals.toNative(call), slot);
    return new PsTotals(call, slot.asPointer());
  }
}
