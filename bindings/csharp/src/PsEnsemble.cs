namespace GpuAlgo;

/// <summary>
/// Runs a model many times, and takes the mean and deviation of its totals. The runs go side by side on the threads and
/// devices of the model's context, which never change a digit of the result. Since 1.1.
/// </summary>
public static unsafe class PsEnsemble
{
    /// <summary>
    /// Each run goes to its halt or to the step limit, which may be <see cref="PsSystem.UntilHalted"/>.
    /// </summary>
    public static PsTotals Run(
        PsModel model, long runs, long maxSteps, PsTotalsOptions? totals = null, PsEnsembleOptions? options = null,
        CancellationToken cancellation = default)
    {
        using var call = new Call();
        void* table;
        Native.ps_model_run_ensemble(
            call.Context(model.Context, cancellation), call.Read(model), runs, maxSteps, options?.ToNative(call),
            totals?.ToNative(call), &table);
        return new PsTotals(call, table);
    }

    /// <summary>
    /// Runs an ensemble, with the same seeds, for each setting in turn. <paramref name="load"/> makes a new model for a
    /// setting, and the sweep disposes of that model. One checkpoint holds all the settings; the sweep sets
    /// <see cref="PsEnsembleOptions.SweepPosition"/> itself.
    /// </summary>
    public static IReadOnlyList<PsTotals> Sweep<TSetting>(
        IEnumerable<TSetting> settings, Func<TSetting, PsModel> load, long runs, long maxSteps,
        PsTotalsOptions? totals = null, PsEnsembleOptions? options = null, CancellationToken cancellation = default)
    {
        options ??= new();
        var ensembles = new List<PsTotals>();
        foreach (TSetting setting in settings)
        {
            using PsModel model = load(setting);
            options = options with { SweepPosition = ensembles.Count };
            ensembles.Add(Run(model, runs, maxSteps, totals, options, cancellation));
            // The checkpoint now holds this setting, and all that was resumed.
            options = options with { ResumePath = options.CheckpointPath ?? options.ResumePath };
        }
        return ensembles;
    }
}
