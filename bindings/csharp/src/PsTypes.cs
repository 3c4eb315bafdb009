using System.Globalization;
using System.Numerics;

namespace GpuAlgo;

/// <summary>
/// One membrane of a configuration. The skin has the number 0 and the parent -1; parents precede their children.
/// </summary>
public sealed record PsMembrane(
    long Number, long Parent, string Label, Charge Charge, IReadOnlyDictionary<string, long> Objects);

/// <summary>A <see cref="PsMembrane"/> whose counts may be of any size. Since 1.1.</summary>
public sealed record PsExactMembrane(
    long Number, long Parent, string Label, Charge Charge, IReadOnlyDictionary<string, BigInteger> Objects);

/// <summary>A summary, whose numbers of membranes stop at 2^63 - 1, and those numbers in full. Since 1.1.</summary>
public sealed record PsExactSummary(PsSummary Summary, BigInteger Membranes, BigInteger PeakMembranes);

/// <summary>
/// A rule of a model. For division, the new charge and the products are the first daughter's. An exchange, and the
/// kinds from transition on, have an empty trigger and no products: their objects are only in the text.
/// </summary>
public sealed record PsRule(
    PsRuleKind Kind, string Label, Charge Charge, string Trigger, Charge NewCharge,
    IReadOnlyDictionary<string, long> Products, Charge SecondCharge, IReadOnlyDictionary<string, long> SecondProducts,
    string Text, string? File, long Line);

/// <summary>
/// The first step that had more than one maximal choice, and two rules that competed in that step, by their positions
/// among the model's rules.
/// </summary>
public readonly record struct PsCompetition(long Step, int Rule, int Rival);

// The fields are generated from the C headers.
public sealed partial record PsSummary
{
    public bool Halted => Stop == PsStop.Halted;
}

/// <summary>
/// What a step did: how often each rule was applied, by its position in the model, and the numbers of membranes and of
/// objects afterwards.
/// </summary>
public sealed record PsStep(long Number, IReadOnlyDictionary<int, long> Applications, long Membranes, double Objects)
{
    /// <summary>As <see cref="Applications"/>, which stop at 2^63 - 1. Since 1.1.</summary>
    public IReadOnlyDictionary<int, BigInteger> ExactApplications =>
        WideApplications.Value ?? Applications.ToDictionary(entry => entry.Key, entry => (BigInteger)entry.Value);

    /// <summary>As <see cref="Membranes"/>, which stops at 2^63 - 1. Since 1.1.</summary>
    public BigInteger ExactMembranes => WideMembranes.Value ?? Membranes;

    internal LaterField<Dictionary<int, BigInteger>?> WideApplications { get; init; }

    internal LaterField<BigInteger?> WideMembranes { get; init; }
}

/// <summary>How many runs ended one way, and if any did, a seed that reproduces one.</summary>
public readonly record struct PsOutcome(long Runs, long Seed);

// The other options are generated from the C headers.
public sealed unsafe partial record PsLoadOptions
{
    /// <summary>Whether P-Lingua may include files. By default, only source loaded from a file may.</summary>
    public bool? Includes { get; init; }

    /// <summary>Overrides for global variables of P-Lingua source, such as "n" or "w{1}".</summary>
    public Dictionary<string, decimal> Definitions { get; init; } = [];

    private int NativeIncludes(Call call) => Includes switch
    {
        true => Native.PS_INCLUDES_ON,
        false => Native.PS_INCLUDES_OFF,
        null => Native.PS_INCLUDES_DEFAULT,
    };

    private byte* NativeDefinitions(Call call) => call.Text(
        string.Join(";\n", Definitions.Select(d => $"{d.Key} = {d.Value.ToString(CultureInfo.InvariantCulture)}")));
}
