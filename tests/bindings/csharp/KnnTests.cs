internal static class KnnTests
{
    private const string Csv = "x,größe,class\n0,0,猫\n1,0,猫\n?,1,猫\n0,2,猫\n9,9,犬\n8,9,犬\n1,1,犬\n";
    private static readonly double[] Line = [0, 1, 3, 10, 11, 4.5];

    public static void NeighborsAreThoseOfTheDefinition()
    {
        var random = new Random(1);
        double[] points = [.. Enumerable.Range(0, 1000).Select(_ => random.NextDouble())];
        double Distance(int row) => Math.Abs(points[2 * row] - 0.25) + Math.Abs(points[2 * row + 1] - 0.5);
        int[] order = [.. Enumerable.Range(0, 500).OrderBy(Distance).Take(7)];
        using var model = KnnModel.Fit(new KnnRows(points, 2), KnnMetric.Manhattan, context: Cpu);
        KnnNeighbors found = model.Search(new KnnRows(stackalloc float[] { 0.25f, 0.5f }, 2), 7);
        Equal(order, found.Rows);
        Equal(order.Select(Distance), found.Distances);
        Equal(1000, model.Search(KnnRows.LeaveOneOut, 2).Rows.Length);
        Fails(Status.InvalidArgument, "k", () => model.Search(KnnRows.LeaveOneOut, -1));
    }

    public static void ReadOptionsSettleWhatAFileLeavesOpen()
    {
        using var table = KnnTable.Parse(
            "id;day;km;note;target\n1;01/02/1970;1.200;a;0,5\n2;02/02/1970;x;b;1\n"u8,
            new()
            {
                Labels = KnnLabels.Detect, Missing = KnnMissing.Impute, KeptColumns = ["id"], SkippedColumns = ["note"],
                MissingWords = ["x"], DecimalMark = ',', DateOrder = KnnDateOrder.DayFirst,
            });
        Equal(new[] { 1, 31, 1200, 2, 32, -1 }, table.GetValues().Select(value => double.IsNaN(value) ? -1 : value));
        Equal(new[] { 0.5, 1 }, table.GetTargets());
        Equal(new[] { "target", "note" }, table.GetSkippedNames().Prepend(table.LabelName));
    }

    public static void RadiusSearchAmongChangedRows()
    {
        double[] origin = [0];
        using var first = KnnModel.Fit(new KnnRows(new double[] { 0, 3, 1, 9 }, 1));
        using var added = first.Add(new KnnRows(new double[] { 2 }, 1));
        using var removed = added.Remove([2]);
        using var model = removed.Select(new System.Collections.BitArray(5, true) { [0] = false });
        Equal(new[] { 1, 3, 4 }, model.GetIds());
        KnnLists lists = model.SearchRadius(new KnnRows(origin, 1), 3);
        Equal(new[] { 0, 2 }, lists.Offsets);
        Equal(new[] { 4, 1 }, lists.Rows);
        Equal(new[] { 2, 3 }, lists.Distances);
        Equal(new[] { 3 }, first.CountRadius(new KnnRows(origin, 1), 3));
    }

    public static void RowsKeepNamesAndAttributes()
    {
        using var table = KnnTable.Parse(
            "sku,shop,x\nfig,north,0.5\nyam,south,1.5\n"u8,
            new() { Labels = KnnLabels.None, IdColumn = "sku", AttributeColumns = ["shop"] });
        using var first = KnnModel.Fit(table);
        using var oat = KnnTable.Parse(
            "x,shop,sku\n2.5,south,oat\n"u8, new() { Labels = KnnLabels.None, QueriesFor = first });
        using var added = first.Add(oat);
        using var south = added.SelectWhere("shop", "south");
        using var model = south.RemoveNamed(["yam"]);
        Equal(new[] { "fig", "yam" }, table.GetRowNames());
        Equal("oat", model.GetRowName(model.Search(table.Rows, 1).Rows[0]));
        using var listed = south.RemoveListed(Write("gone", "oat\n"));
        Equal("yam", listed.GetRowName(listed.Search(table.Rows, 1).Rows[0]));
    }

    public static void FilesOfBytes()
    {
        string path = Write("rows.i8bin", "");
        File.WriteAllBytes(path, [2, 0, 0, 0, 1, 0, 0, 0, 7, 200]);
        using var table = KnnTable.Read(path);
        Equal(new[] { 7, -56 }, table.GetValues());
        KnnNeighbors found = KnnModel.SearchFile(path, table.Rows, 2, KnnMetric.Manhattan);
        Equal(new[] { 0, 1, 1, 0 }, found.Rows);
        Equal(new[] { 0, 63, 0, 63 }, found.Distances);
    }

    public static void EveryTiedRowMayVote()
    {
        using var table = KnnTable.Parse("0,a\n0,b\n0,b\n"u8);
        using var model = KnnModel.Fit(table);
        Equal(new[] { 0, 0, 0 }, model.Classify(table.Rows, 1).Classes);
        Equal(new[] { 1, 1, 1 }, model.Classify(table.Rows, 1, options: new() { AllTies = true }).Classes);
    }

    public static void TablesKeepTheirNamesThroughModelsAndFiles()
    {
        var table = KnnTable.Read(Write("rows.csv", Csv), new() { Missing = KnnMissing.Drop });
        Equal(new[] { 2 }, table.GetDroppedRows());
        Equal(new[] { 0, 0, 1, 0, 0, 2, 9, 9, 8, 9, 1, 1 }, table.GetValues());
        Equal(new[] { 1, 1, 1, 0, 0, 0 }, table.GetClasses());
        using var fitted = KnnModel.Fit(table);
        table.Dispose();
        Throws<ObjectDisposedException>(() => fitted.Classify(table.Rows, 1));
        fitted.Save(Path.Join(Folder, "model"));

        using var model = KnnModel.Parse(File.ReadAllBytes(Path.Join(Folder, "model")));
        using var asked = KnnTable.Parse(
            "x,größe\n7,7\n0,0.1\n"u8, new() { QueriesFor = model, Labels = KnnLabels.None });
        Equal(new[] { "犬", "猫", "x", "größe" }, model.GetClassNames().Concat(model.GetFeatureNames()));
        KnnClassification votes = model.Classify(asked.Rows, 4, withProbabilities: true);
        Equal(new[] { 0, 1 }, votes.Classes);
        Equal(new[] { 0.75, 0.25, 0.25, 0.75 }, votes.Probabilities);
    }

    public static void HalvesAreStoredAsTheyAre()
    {
        using var halves = KnnModel.Fit(new KnnRows(new[] { (Half)1, (Half)2.5 }, 1));
        using var upper = KnnModel.Fit(new KnnRows(Values.BFloat16([0x3f80, 0x4020]), 1));
        Equal(true, halves.Info.Type == ElementType.Float16 && upper.Info.Type == ElementType.BFloat16);
        Equal(new[] { 1, 2.5 }, halves.Search(new KnnRows(new[] { 0.0 }, 1), 2).Distances);
        Equal(new[] { 1, 2.5 }, upper.Search(new KnnRows(new[] { 0.0 }, 1), 2).Distances);
        var header = "{'descr': '<f2', 'fortran_order': False, 'shape': (1, 1)}"u8;
        byte[] file = [0x93, .. "NUMPY"u8, 1, 0, (byte)header.Length, 0, .. header, 0, 0xc1];
        using var table = KnnTable.Parse(file, new() { KeepType = true });
        Equal(new[] { -2.5 }, table.GetValues());
    }

    public static void EvaluationsScoreSeveralK()
    {
        using var classifier = KnnModel.Fit(new KnnRows(Line, 1) { Classes = [0, 0, 0, 1, 1, 1] });
        using var left = classifier.Evaluate(KnnRows.LeaveOneOut, [1, 3]);
        Equal(4, left.GetScore().Correct);
        Equal(new[] { 0, 0, 0, 1, 1, 0 }, left.GetClasses(1));
        Equal(new[] { 3, 0, 1, 2 }, left.GetConfusion(1).Cast<long>());
        Equal(new[] { 0.75, 1 }, left.GetClassScores(1).Precision);
        Equal(new[] { 0, 0, 1, 1, 2, 2 }, classifier.CrossValidate(3, [1]).GetFolds().Order());

        using var regressor = KnnModel.Fit(new KnnRows(Line, 1) { Targets = [0, 2, 6, 20, 22, 9] });
        Equal(new[] { 21 }, regressor.Regress(new KnnRows(new[] { 12.0 }, 1), 2).Values);
        Equal(new[] { 2, 0, 9, 22, 20, 6 }, regressor.Evaluate(KnnRows.LeaveOneOut, [1]).GetValues());
        Throws<ArgumentException>(() => KnnModel.Fit(new KnnRows(Line, 1) { Classes = [0, 1] }));
        Throws<ArgumentException>(() => KnnModel.Fit(new KnnRows(Line, 4)));
    }

    public static void RowsKeepTheirNumbersAndModelsGoThroughMemory()
    {
        using var table = KnnTable.Parse("x,kind\n1.5,a\n?,b\n7.5,b\n"u8, new() { Missing = KnnMissing.Drop });
        Equal(new[] { 0, 2 }, table.GetFileRows());
        using var model = KnnModel.Fit(table, KnnMetric.Manhattan, KnnScaling.MinMax);
        model.Save(Path.Join(Folder, "in-memory"));
        Equal(File.ReadAllBytes(Path.Join(Folder, "in-memory")), model.ToBytes());
        using var copy = KnnModel.Parse(model.ToBytes());
        var info = new KnnModelInfo(
            2, 1, 2, ElementType.Float64, KnnLabels.Classes, KnnMetric.Manhattan, KnnScaling.MinMax);
        Equal(true, info == copy.Info);
        Equal(2L, copy.Info.NextId);
    }
}
