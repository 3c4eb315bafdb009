namespace GpuAlgo;

/// <summary>
/// One total at one step. The environment is null outside a probabilistic system's environments. The label is null for
/// a sum, and for the objects that the skin has sent out. The deviation is the sample's, and 0 for one run. Since 1.1.
/// </summary>
public readonly record struct PsTotal(
    long Step, string? Environment, string? Label, string Object, double Mean, double Deviation);

/// <summary>A table of totals, in the order of step, environment, label and object. Since 1.1.</summary>
/// <remarks>
/// A total is the count of an object, summed over the membranes that share a label and an environment. A total that is
/// 0 in every run has no row, except that under <c>Watch</c> or <c>Sums</c> a total with a row at any step has one at
/// every step. The table holds no native memory.
/// </remarks>
public sealed unsafe class PsTotals
{
    /// <summary>Copies native totals, which are freed when the call ends.</summary>
    internal PsTotals(Call call, void* totals)
    {
        call.AtEnd(() => Native.ps_totals_destroy(totals));
        var info = new ps_totals_info_t(call);
        Native.ps_totals_get_info(totals, info);
        Info = PsTotalsInfo.Of(info);
        var tally = new ps_tally_t(call);
        Native.ps_totals_get_tally(totals, tally);
        Tally = PsTally.Of(tally);

        long rows = Info.Rows;
        Native.ps_totals_get_rows(
            totals, call.Output(out long[] steps, rows), call.Output(out int[] labels, rows),
            call.Output(out int[] environments, rows), call.Output(out int[] objects, rows),
            call.Output(out double[] means, rows), call.Output(out double[] deviations, rows), rows);
        List<string> names = PsParts.Texts(name => Call.String(Native.ps_totals_name(totals, name)));
        string? NameOf(int name) => name == Native.PS_NONE ? null : names[name];
        (Steps, Means, Deviations) = (steps, means, deviations);
        Environments = Array.ConvertAll(environments, NameOf);
        Labels = Array.ConvertAll(labels, NameOf);
        Objects = Array.ConvertAll(objects, name => names[name]);
    }

    public PsTotalsInfo Info { get; }

    /// <summary>The outcomes of the runs.</summary>
    public PsTally Tally { get; }

    public long[] Steps { get; }

    public string?[] Environments { get; }

    public string?[] Labels { get; }

    public string[] Objects { get; }

    public double[] Means { get; }

    public double[] Deviations { get; }

    /// <summary>A new list of the rows.</summary>
    public IReadOnlyList<PsTotal> GetRows() =>
        [.. Steps.Select(
            (step, i) => new PsTotal(step, Environments[i], Labels[i], Objects[i], Means[i], Deviations[i]))];
}
