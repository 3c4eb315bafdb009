using System.Numerics;

namespace GpuAlgo;

/// <summary>A model's computation, as far as it has gone.</summary>
/// <remarks>
/// A step happens whole or not at all: after any failure the last configuration can be read, saved and run on.
/// Counts can pass 2^63 - 1. A member that reads them as <c>long</c> then fails with <see cref="Status.Overflow"/>, and
/// its twin with <c>Exact</c> in the name gives them. What <see cref="Run"/> returns or traces has 2^63 - 1 in place of
/// a larger count.
/// </remarks>
public sealed unsafe class PsSystem : NativeObject
{
    /// <summary>A step limit that never stops a run.</summary>
    public const long UntilHalted = Native.PS_UNTIL_HALTED;

    private Names? names;

    private PsSystem(void* pointer, Context? context) : base(pointer, &Native.ps_system_destroy, context) { }

    private sealed record Names(
        IReadOnlyList<string> Objects, IReadOnlyList<string> Labels, IReadOnlyList<string> Outputs);

    // A membrane of a page, and where its objects lie among those of the page.
    private readonly record struct Listed(long Number, long Parent, string Label, Charge Charge, int Start, int End);

    public PsSummary Summary
    {
        get
        {
            using var call = new Call();
            var summary = new ps_summary_t(call);
            Native.ps_system_get_summary(call.Read(this), summary);
            return PsSummary.Of(summary);
        }
    }

    /// <summary>The summary of a system of any size. Since 1.1.</summary>
    public PsExactSummary ExactSummary
    {
        get
        {
            using var call = new Call();
            var summary = new ps_summary_t(call);
            var counts = new PsCounts(call, 2);
            Native.ps_system_get_exact_summary(call.Read(this), summary, counts.At(0), counts.At(1));
            return new PsExactSummary(PsSummary.Of(summary), counts[0], counts[1]);
        }
    }

    /// <summary>
    /// Starts at the initial configuration of a copy of the model, by default with its context. The back end and
    /// devices stay with the system.
    /// </summary>
    public static PsSystem Start(
        PsModel model, PsOptions options = default, Context? context = null, CancellationToken cancellation = default)
    {
        using var call = new Call();
        context ??= model.Context;
        void* system;
        Native.ps_system_create(
            call.Context(context, cancellation), call.Read(model), options.ToNative(call), &system);
        return new PsSystem(system, context);
    }

    /// <summary>Continues the computation in a checkpoint, on the context's back end.</summary>
    public static PsSystem Resume(string checkpoint, Context? context = null, CancellationToken cancellation = default)
    {
        using var call = new Call();
        void* system;
        Native.ps_system_load(call.Context(context, cancellation), call.Text(checkpoint), &system);
        return new PsSystem(system, context);
    }

    /// <summary>Writes a checkpoint. An old file is replaced only once the new one is complete.</summary>
    public void Save(string checkpoint, CancellationToken cancellation = default)
    {
        using var call = new Call();
        Native.ps_system_save(call.Context(Context, cancellation), call.Read(this), call.Text(checkpoint));
    }

    /// <summary>
    /// Makes later runs save a checkpoint between two steps, whenever the interval has passed since this call or the
    /// last such save. A save that fails is a warning. The end of a run is not saved for you. Since 1.1.
    /// </summary>
    public void Autosave(string checkpoint, TimeSpan interval)
    {
        ArgumentNullException.ThrowIfNull(checkpoint);
        using var call = new Call();
        Native.ps_system_set_autosave(
            call.Context(Context, default), call.Write(this), call.Text(checkpoint), interval.TotalSeconds);
    }

    /// <summary>Undoes <see cref="Autosave"/>. Since 1.1.</summary>
    public void StopAutosave()
    {
        using var call = new Call();
        Native.ps_system_set_autosave(call.Context(Context, default), call.Write(this), null, 0);
    }

    /// <summary>
    /// Runs to the halt, or for at most <paramref name="maxSteps"/> more steps. The trace receives each step. The trace
    /// cannot use this system, and an exception from the trace ends the run.
    /// </summary>
    public PsSummary Run(
        long maxSteps = UntilHalted, Action<PsStep>? trace = null, CancellationToken cancellation = default)
    {
        using var call = new Call();
        void* system = call.Write(this);
        void* context = call.Context(Context, cancellation);
        if (trace == null) Native.ps_system_run(context, system, maxSteps);
        else Native.ps_system_trace(context, system, maxSteps, call.Tracer(step => trace(StepOf(step))), null);
        return SummaryOf(call, system);
    }

    /// <summary>
    /// Runs as <see cref="Run"/> does, and takes the totals of this one run. With 0 steps they are those of the present
    /// configuration. Since 1.1.
    /// </summary>
    public PsTotals RunTotals(
        long maxSteps = UntilHalted, PsTotalsOptions? options = null, CancellationToken cancellation = default)
    {
        using var call = new Call();
        void* totals;
        Native.ps_system_run_totals(
            call.Context(Context, cancellation), call.Write(this), maxSteps, options?.ToNative(call), &totals);
        return new PsTotals(call, totals);
    }

    /// <summary>Takes one step. Returns false, having changed nothing, if no rule is applicable.</summary>
    public bool Step(CancellationToken cancellation = default) =>
        ExactSummary.Summary.Steps < Run(1, null, cancellation).Steps;

    /// <summary>
    /// Replaces all membranes with the membrane tree and multisets of another model, whose rules are ignored. This
    /// system's model must have every object and label, and the skin must keep its label. The environment and the count
    /// of steps stay, and a system that had halted may run on. Since 1.1.
    /// </summary>
    public void SetConfiguration(PsModel configuration, CancellationToken cancellation = default)
    {
        using var call = new Call();
        Native.ps_system_set_configuration(
            call.Context(Context, cancellation), call.Write(this), call.Read(configuration));
    }

    /// <summary>
    /// Puts more objects into one membrane of the current configuration. This system's model must have every object.
    /// Since 1.1.
    /// </summary>
    public void AddObjects(long membrane, IEnumerable<KeyValuePair<string, long>> objects)
    {
        using var call = new Call();
        int size = PsModel.CopyTerms(call, objects, out nint* objectNames, out long* counts);
        Native.ps_system_add_objects(call.Context(Context), call.Write(this), membrane, objectNames, counts, size);
    }

    /// <summary>
    /// Adds a multiset in P-Lingua's notation, such as "x{1,2}, fuel*30", to every membrane that has the label now.
    /// This system's model must have every object. Since 1.1.
    /// </summary>
    public void AddInput(string label, string multiset)
    {
        using var call = new Call();
        Native.ps_system_add_input(call.Context(Context), call.Write(this), call.Text(label), call.Text(multiset));
    }

    /// <summary>A new copy of the system's model.</summary>
    public PsModel GetModel()
    {
        using var call = new Call();
        void* model;
        Native.ps_system_get_model(call.Read(this), &model);
        return new PsModel(model, Context);
    }

    /// <summary>The objects that the skin has sent out.</summary>
    public IReadOnlyDictionary<string, long> GetEnvironment()
    {
        using var call = new Call();
        void* system = call.Read(this);
        long size = NativeSummary(call, system).EnvironmentSize;
        Native.ps_system_get_environment(
            system, call.Output(out int[] objects, size), call.Output(out long[] counts, size), size);
        return PsParts.Named(objects, counts, ObjectName);
    }

    /// <summary>As <see cref="GetEnvironment"/>, for counts of any size. Since 1.1.</summary>
    public IReadOnlyDictionary<string, BigInteger> GetExactEnvironment()
    {
        using var call = new Call();
        void* system = call.Read(this);
        long size = NativeSummary(call, system).EnvironmentSize;
        var counts = new PsCounts(call, size);
        Native.ps_system_get_exact_environment(system, call.Output(out int[] objects, size), counts.At(0), size);
        return counts.Named(objects, 0, objects.Length, ObjectName);
    }

    /// <summary>
    /// The train of each output neuron, by its label: for each step so far, '1' if it fired and '0' if not. Since 1.1.
    /// </summary>
    public IReadOnlyDictionary<string, string> GetTrains()
    {
        using var call = new Call();
        void* system = call.Read(this);
        string TrainOf(int output) =>
            call.TextFrom((bytes, room, size) => Native.ps_system_get_train(system, output, bytes, room, size));
        return KnownNames().Outputs.Select((label, output) => (label, TrainOf(output))).ToDictionary();
    }

    /// <summary>Every membrane, breadth first, read a page at a time as it is enumerated.</summary>
    public IEnumerable<PsMembrane> GetConfiguration() => Paging.All(first => GetMembranes(first, 1 << 14));

    /// <summary>
    /// Up to <paramref name="count"/> membranes from number <paramref name="first"/> on; fewer where the configuration
    /// ends.
    /// </summary>
    public IReadOnlyList<PsMembrane> GetMembranes(long first, int count, CancellationToken cancellation = default)
    {
        using var call = new Call();
        void* page = Read(call, first, count, out Listed[] membranes, out long entries, cancellation);
        Native.ps_page_get_entries(
            page, call.Output(out int[] objects, entries), call.Output(out long[] counts, entries), entries);
        return Array.ConvertAll(membranes, one => new PsMembrane(
            one.Number, one.Parent, one.Label, one.Charge,
            PsParts.Named(objects.AsSpan(one.Start..one.End), counts.AsSpan(one.Start..one.End), ObjectName)));
    }

    /// <summary>As <see cref="GetMembranes"/>, for counts of any size. Since 1.1.</summary>
    public IReadOnlyList<PsExactMembrane> GetExactMembranes(
        long first, int count, CancellationToken cancellation = default)
    {
        using var call = new Call();
        void* page = Read(call, first, count, out Listed[] membranes, out long entries, cancellation);
        var counts = new PsCounts(call, entries);
        Native.ps_page_get_exact_entries(page, call.Output(out int[] objects, entries), counts.At(0), entries);
        return Array.ConvertAll(membranes, one => new PsExactMembrane(
            one.Number, one.Parent, one.Label, one.Charge, counts.Named(objects, one.Start, one.End, ObjectName)));
    }

    private void* Read(
        Call call, long first, int count, out Listed[] membranes, out long entries, CancellationToken cancellation)
    {
        void* read;
        Native.ps_system_read(call.Context(Context, cancellation), call.Read(this), first, count, &read);
        void* page = read;
        call.AtEnd(() => Native.ps_page_destroy(page));
        long size, total;
        Native.ps_page_get_size(page, &size, &total);
        entries = total;
        Native.ps_page_get_membranes(
            page, call.Output(out int[] labels, size), call.Output(out int[] charges, size),
            call.Output(out long[] parents, size), call.Output(out long[] ends, size), size);
        membranes = new Listed[size];
        for (int i = 0; i < size; ++i)
        {
            int start = i == 0 ? 0 : (int)ends[i - 1];
            membranes[i] = new Listed(
                first + i, parents[i], KnownNames().Labels[labels[i]], (Charge)charges[i], start, (int)ends[i]);
        }
        return page;
    }

    private string ObjectName(int id) => KnownNames().Objects[id];

    private Names KnownNames()
    {
        if (names != null) return names;
        using PsModel model = GetModel();
        return names = new Names(model.GetObjects(), model.GetLabels(), model.Network.GetOutputNeurons());
    }

    private static ps_summary_t NativeSummary(Call call, void* system)
    {
        var summary = new ps_summary_t(call);
        Native.ps_system_get_exact_summary(system, summary, null, null);
        return summary;
    }

    private static PsSummary SummaryOf(Call call, void* system) => PsSummary.Of(NativeSummary(call, system));

    private static PsStep StepOf(ps_step_t step)
    {
        var applications = new Dictionary<int, long>();
        for (long i = 0; i < step.RuleCount; ++i) applications[step.Rules[i]] = step.Applications[i];
        var texts = (byte**)step.ExactApplications;
        Dictionary<int, BigInteger>? exact = texts == null ? null : [];
        for (long i = 0; exact != null && i < step.RuleCount; ++i) exact[step.Rules[i]] = PsCounts.Parse(texts[i]);
        return new PsStep(step.Step, applications, step.Membranes, step.Objects)
        {
            WideApplications = new(exact),
            WideMembranes = new(step.ExactMembranes == null ? null : PsCounts.Parse(step.ExactMembranes)),
        };
    }
}
