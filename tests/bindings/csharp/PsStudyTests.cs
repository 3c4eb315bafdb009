internal static class PsStudyTests
{
    private static readonly PsTotalsOptions Survivors = new() { Watch = ["b{1,*}"] };

    public static void AnEnsembleIsTheMeanAndDeviationOfItsRuns()
    {
        using var model = Survival(0.5m);
        model.SetRounds(2);
        PsTotals totals = PsEnsemble.Run(model, 2, 1, Survivors, new() { FirstSeed = 7 });
        var (one, other) = (SurvivorsOf(model, 7), SurvivorsOf(model, 8));
        Equal(Math.Round(Math.Abs(one - other) / Math.Sqrt(2), 9), Math.Round(totals.Deviations[0], 9));
        var row = new PsTotal(1, "hill", "den", "b{1,2}", (one + other) / 2, totals.Deviations[0]);
        Equal(new[] { row }, totals.GetRows());
        Equal(new PsTotalsInfo(1, 2, 1), totals.Info);
        Equal(2, totals.Tally.Competed);
        Equal(new string?[] { null }, PsEnsemble.Run(model, 1, 1, new() { Sums = ["b"] }).Labels);
        Equal(PsRuleKind.Skeleton, model.GetRule(0).Kind);
        Fails(Status.InvalidArgument, "rounds", () => model.SetRounds(-1));
    }

    public static void OneCheckpointHoldsAWholeSweep()
    {
        string file = Path.Join(Folder, "sweep");
        decimal[] chances = [1, 0.25m];
        PsEnsemble.Sweep(chances, Survival, 5, 1, Survivors, new() { CheckpointPath = file });
        var resumed = PsEnsemble.Sweep(chances, Survival, 9, 1, Survivors, new() { ResumePath = file });
        Equal(1000, resumed[0].Means[0]);
        for (int position = 0; position < chances.Length; ++position)
        {
            using var model = Survival(chances[position]);
            Equal(PsEnsemble.Run(model, 9, 1, Survivors).GetRows(), resumed[position].GetRows());
            var resuming = new PsEnsembleOptions { ResumePath = file, SweepPosition = position };
            Fails(Status.InvalidArgument, "holds 5 runs", () => PsEnsemble.Run(model, 4, 1, Survivors, resuming));
        }
    }

    public static void ATokenCancelsAnEnsemble()
    {
        using var source = new CancellationTokenSource();
        using var model = Survival(0.5m);
        model.Context = Cpu with { Progress = _ => source.Cancel() };
        Throws<OperationCanceledException>(() => PsEnsemble.Run(model, 1L << 50, 1, cancellation: source.Token));
    }

    public static void BuildsANetworkAndReadsItsTrains()
    {
        using var model = PsModel.Create(PsModelKind.Spiking);
        int outside = model.AddSkin("environment");
        foreach (string label in new[] { "door", "out{1,1}", "out{1,2}" })
        {
            model.AddMembrane(outside, label);
            model.AddRules($"[a --> a]'{label}");
        }
        PsNetwork network = model.Network;
        network.AddSynapses([1, 2], [2, 3]);
        network.SetInputNeuron("door");
        network.SetOutputNeurons("out{1,*}");
        Equal(new[] { "out{1,1}", "out{1,2}" }, network.GetOutputNeurons());
        network.SetInputTrain([1, 0, 1]);
        Equal(new Dictionary<string, string> { ["out{1,1}"] = "001010", ["out{1,2}"] = "000101" }, TrainsOf(model));
        network.SetInputTrain([2], [1]);
        Equal("00010", TrainsOf(model)["out{1,1}"]);
        network.LoadInputTrain(Write("train", "11\n"));
        Equal("00110", TrainsOf(model)["out{1,1}"]);
        Throws<ArgumentException>(() => network.AddSynapses([1], []));
        Throws<ArgumentException>(() => network.SetInputTrain([1], []));
    }

    private static PsModel Survival(decimal chance) => PsModel.Parse(
        "@model<probabilistic> p = 1; def main() { @mu = [[[a*1000]'den]'hill,hill]'world;"
        + "[a --> b{1,2}]'den :: p; [a --> #]'den :: 1 - p; }",
        new() { Definitions = { ["p"] = chance } }, Cpu);

    private static double SurvivorsOf(PsModel model, long seed)
    {
        using var system = PsSystem.Start(model, new(PsPolicy.Random, seed));
        return system.RunTotals(1, Survivors).Means[0];
    }

    private static IReadOnlyDictionary<string, string> TrainsOf(PsModel model)
    {
        using var system = PsSystem.Start(model);
        system.Run();
        return system.GetTrains();
    }
}
