/// <summary>What would crash the runtime if the binding let it through.</summary>
internal static class LifetimeTests
{
    public static void UseAfterDisposalThrowsAndDisposingTwiceDoesNothing()
    {
        var system = Endless();
        Equal(1, system.GetConfiguration().Single().Objects["a"]);
        system.Dispose();
        system.Dispose();
        Throws<ObjectDisposedException>(() => system.Step());
    }

    public static void ACallOutlivesDisposalOnAnotherThread()
    {
        var system = Endless();
        Equal(100, system.Run(100, _ => Task.Run(system.Dispose).Wait()).Steps);
        Throws<ObjectDisposedException>(() => system.Step());
    }

    public static void DisposalRacesReaders()
    {
        for (int round = 0; round < 200; ++round)
        {
            var result = Mss.Solve(new[] { 1, 2 });
            using var reading = new ManualResetEventSlim();
            var reader = Task.Run(() => Throws<ObjectDisposedException>(() =>
            {
                for (; ; reading.Set()) Equal(3, result.GetAnswer().Sum);
            }));
            reading.Wait();
            result.Dispose();
            reader.Wait();
        }
    }

    public static void TheCollectorSparesWhatACallUses()
    {
        static void Collect()
        {
            for (int i = 0; i < 50; ++i) Endless();
            GC.Collect(2, GCCollectionMode.Forced, blocking: true, compacting: true);
            GC.WaitForPendingFinalizers();
        }
        // Nothing but the call refers to the system, or to the array.
        Equal(20, Endless().Run(20, _ => Collect()).Steps);
        var collecting = new Context { Progress = _ => Collect() };
        Equal(1000, Mss.Solve(Enumerable.Repeat(1, 1000).ToArray(), context: collecting).GetAnswer().Sum);
    }

    public static void AnExceptionInACallbackEndsTheCallAndReachesTheCaller()
    {
        using var system = Endless();
        Equal(
            "mine",
            Throws<ArithmeticException>(() => system.Run(trace: _ => throw new ArithmeticException("mine"))).Message);
        Equal(1, system.Summary.Steps);
        Equal(
            "the PsSystem is in use",
            Throws<InvalidOperationException>(() => system.Run(trace: _ => system.Step())).Message);
        system.Context = Cpu with { Progress = _ => throw new ArithmeticException() };
        Throws<ArithmeticException>(() => system.Run());
        system.Context = Cpu;
        Equal(true, system.Step());
    }

    public static void ATokenCancels()
    {
        using var system = Endless();
        using var source = new CancellationTokenSource();
        system.Context = Cpu with { Progress = _ => Task.Run(source.Cancel) };
        var cancelled = Throws<OperationCanceledException>(() => system.Run(cancellation: source.Token));
        Equal(true, cancelled.CancellationToken == source.Token);
        Equal(PsStop.Failed, system.Summary.Stop);
    }

    public static void EachThreadGetsItsOwnMessage() => Parallel.For(5000, 7000, threads =>
        Fails(
            Status.InvalidArgument, $"threads is {threads}",
            () => new Context { Threads = threads }.GetLimit(Limit.Rules)));

    public static void WrongArgumentsThrow()
    {
        using var model = PsModel.Create();
        Throws<ArgumentException>(() => model.AddSkin("a\0b"));
        Fails(Status.InvalidArgument, "label is NULL", () => model.AddSkin(null!));
        Fails(Status.InvalidArgument, "charge is 7", () => model.AddSkin("a", (Charge)7));
    }

    public static void NothingGeneratedIsPublic() =>
        Equal(
            Array.Empty<string>(),
            typeof(Mss).Assembly.GetExportedTypes().Select(type => type.Name).Where(name => name.Contains('_')));

    /// <summary>Its model is disposed of already.</summary>
    private static PsSystem Endless()
    {
        using var model = Program("@mu = [a]'1; [a --> a]'1;");
        return PsSystem.Start(model);
    }
}
