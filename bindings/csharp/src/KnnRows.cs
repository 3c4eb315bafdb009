namespace GpuAlgo;

/// <summary>
/// Rows of floating-point or byte features, with or without labels. A <see cref="KnnTable"/> has them from a file.
/// </summary>
public readonly unsafe ref struct KnnRows
{
    private readonly Values values;
    private readonly int width;
    private readonly KnnTable? table;

    /// <summary>Rows from flat values: row after row, each of <paramref name="width"/> values.</summary>
    public KnnRows(Values values, int width)
    {
        if (width <= 0 || values.Count % width != 0)
        {
            throw new ArgumentException($"{values.Count} values are not whole rows of {width}");
        }
        this.values = values;
        this.width = width;
    }

    internal KnnRows(KnnTable table) => this.table = table;

    /// <summary>As queries or test rows: the model's own rows, each searched among the others.</summary>
    public static KnnRows LeaveOneOut => default;

    /// <summary>A class, counted from 0, for each row.</summary>
    public ReadOnlySpan<int> Classes { get; init; }

    /// <summary>A number to predict for each row.</summary>
    public ReadOnlySpan<double> Targets { get; init; }

    /// <summary>
    /// Describes the rows to the library. The arrays are pinned only while <paramref name="use"/> runs.
    /// </summary>
    internal T Pin<T>(Call call, Func<knn_rows_t?, T> use)
    {
        fixed (byte* first = &values.First)
        fixed (int* classes = Classes)
        fixed (double* targets = Targets)
        {
            knn_rows_t? rows = width == 0 ? table?.NativeRows(call) : new(call)
            {
                Values = first,
                Count = values.Count / width,
                Width = width,
                Type = (int)values.Type,
                Memory = values.Memory,
            };
            if (classes != null) Expecting(rows, Classes.Length).Classes = classes;
            if (targets != null) Expecting(rows, Targets.Length).Targets = targets;
            return use(rows);
        }
    }

    private static knn_rows_t Expecting(knn_rows_t? rows, int labels) =>
        rows?.Count == labels
            ? rows
            : throw new ArgumentException($"there are {labels} labels, which is not one for each row");
}
