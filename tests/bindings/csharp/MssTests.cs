internal static class MssTests
{
    private static readonly int[] Series = [5, 10, -20, 15, -30, 4, 3, 6, 2];

    public static void EveryKindOfArrayGivesTheSameAnswer()
    {
        static void Check(Values values)
        {
            using var result = Mss.Solve(values, new() { Scale = 1, Winners = true }, Cpu);
            MssAnswer answer = result.GetAnswer();
            Equal(
                new object[] { 15, new MssRange(5, 9), new MssRange(3, 4), 3 },
                new object[] { answer.Sum, answer.Longest, answer.Shortest, answer.Disjoint });
            Equal(
                new MssSegment[] { new(0, 2, 15), new(3, 4, 15), new(5, 9, 15) }, result.GetSegments(MssList.Winners));
        }
        int[] padded = [1000, .. Series, 1000];
        Check(padded.AsSpan(1, 9));
        Check(Array.ConvertAll(Series, value => (sbyte)value));
        Check(Array.ConvertAll(Series, value => (short)value));
        Check(Array.ConvertAll(Series, value => (long)value));
        Check(Array.ConvertAll(Series, value => (float)value));
        Check(Array.ConvertAll(Series, value => (double)value));
    }

    public static void PositionsAndSumsPass32Bits()
    {
        var chunk = new sbyte[1 << 24];
        Array.Fill(chunk, (sbyte)1);
        using var stream = MssStream.Create(ElementType.Int8, context: Cpu);
        for (int i = 0; i < 257; ++i) stream.Feed(chunk);
        Throws<ArgumentException>(() => stream.Feed(Series));
        using var result = stream.Finish();
        Equal(257L << 24, result.GetAnswer().Sum);
        Equal(new MssRange(0, 257L << 24), result.GetAnswer().Longest);
    }

    public static void BatchesBlocksAndBestSums()
    {
        using var batch = Mss.SolveBatch(Series, [0, 1, 5, 9]);
        Equal(new[] { 5, 15, 15 }, batch.GetField(MssField.Sum, 0, 3));
        var sums = new long[9];
        Mss.BestThrough(Series, sums);
        Equal(new[] { 15, 15, 10, 15, 0, 15, 15, 15, 15 }, sums);
        Throws<ArgumentOutOfRangeException>(() => Mss.BestThrough(Series, new long[8]));
        MssBlock block = Mss.SolveBlock(Series, 1, 3, 3);
        Equal(new[] { 23, 0, 3, 0, 1 }, new[] { block.Sum, block.Top, block.Bottom, block.Left, block.Right });
        Throws<ArgumentException>(() => Mss.SolveBlock(Series, 1, 5, 2));
    }

    public static void RowsAndOutputsOnADevice()
    {
        using var rows = Mss.SolveRows(Series, 3, 3, new MssOptions { Scan = MssScan.Maximal });
        Equal(new[] { 15, 15, 11 }, rows.GetField(MssField.Sum, 0, 3));
        Throws<ArgumentException>(() => Mss.SolveRows(Series, 5, 2));
        Fails(Status.InvalidArgument, "out_values is NULL", () => rows.GetFieldOnDevice(MssField.Sum, 0, 3, 0));
        Fails(Status.InvalidArgument, "count is 5", () => rows.GetOffsetsOnDevice(MssList.Segments, 0, 5, 0));
        Fails(Status.InvalidArgument, "not aligned", () => rows.GetSegmentsOnDevice(MssList.Segments, 0, 4, 0, 0, 1));
    }

    public static void FilesAndScores()
    {
        var scores = MssScores.Read(Write("scores", "GC 1.5\ndefault -1\n"));
        using var records = Mss.SolveFasta(Write("g.fa", ">χ1 note\nATGCGA\n"), new() { Scores = scores });
        Equal("χ1", records.GetName(0));
        Equal(4.5, records.GetAnswer().Sum / records.Info.Scale);
        using var letters = Mss.Solve("GGAAAC"u8, new() { Scores = MssScores.Named("gc"), Scan = MssScan.Maximal });
        Equal(2, letters.CountSegments(MssList.Segments));
        string table = Write("m.txt", "1 -9\n2 3\n");
        Equal(5, Mss.SolveFile(table).GetAnswer().Sum);
        Equal(5, Mss.SolveBlockFile(table).Sum);
    }

    public static void SegmentsAreWrittenAsBed()
    {
        var scores = MssScores.Read(Write("bed-scores", "GC 1.5\ndefault -1\n"));
        using var result = Mss.SolveFasta(
            Write("bed.fa", ">χ1\nGGAAAAAC\n>track\nG\n"), new() { Scores = scores, Scan = MssScan.Maximal });
        List<string> warnings = [];
        result.Context = Cpu with { Warning = warnings.Add };
        const string bed = "χ1\t0\t2\tmaximal\t1000\t.\t3\nχ1\t7\t8\tmaximal\t500\t.\t1.5\ntrack\t0\t1\tmaximal\t500\t.\t1.5\n";
        Equal(bed, result.ToBed(MssList.Segments));
        Equal(1, warnings.Count);
        Equal("χ1\t7\t8\tmaximal\t500\t.\t1.5\n", result.ToBed(MssList.Segments, 1, 1));
        Equal("", result.ToBed(MssList.Winners));
        result.SaveBed(MssList.Segments, Path.Join(Folder, "out.bed"));
        Equal(bed, File.ReadAllText(Path.Join(Folder, "out.bed")));
        Equal("92233720368547758.07", Mss.UnitsToText(long.MaxValue, 100));
    }

    public static void ADrawdownHasDatesAndAnEValue()
    {
        using var result = Mss.SolveFile(
            Write("prices.csv", "day,price\nMon,5\nTue,9\nWed,7\nThu,12\n"),
            new() { NamesColumn = "day", Transform = MssTransform.Diff, Worst = true, Scan = MssScan.Maximal, PValue = true });
        Equal(("Tue", "Wed"), result.GetSegmentNames(result.GetAnswer().Shortest));
        Equal(true, result.GetEValues(0, 1)[0] is > 0.2 and < 1.2);
    }

    public static void ATrackIsWrittenAsGff()
    {
        using var result = Mss.SolveTrack(Write("track", "c 0 10 -1\nc 10 12 2\n"), new() { Scan = MssScan.Maximal });
        const string gff = "##gff-version 3\nc\tgpualgo\tregion\t11\t12\t4\t.\t.\tID=maximal_1;Name=maximal\n";
        Equal(gff, result.ToGff(MssList.Segments));
        result.SaveGff(MssList.Segments, Path.Join(Folder, "out.gff"));
        Equal(gff, File.ReadAllText(Path.Join(Folder, "out.gff")));
    }

    public static void DisjointBlocksComeBestFirst()
    {
        int[] values = [3, -9, -9, 5];
        MssBlock[] ofFile = Mss.SolveBlocksFile(Write("matrix", "3 -9\n-9 5\n"), new() { Top = 3 });
        Equal(new long[] { 5, 3 }, ofFile.Select(block => block.Sum).ToArray());
        Equal(new long[] { 5, 3 }, Mss.SolveBlocks(values, 1, 2, 2).Select(block => block.Sum).ToArray());
    }
}
