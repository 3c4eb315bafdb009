namespace GpuAlgo;

/// <summary>Rows read from a CSV, ARFF or .npy file or a file of vectors, with their labels and names.</summary>
public sealed unsafe class KnnTable : NativeObject
{
    private KnnTable(void* pointer, Context? context) : base(pointer, &Native.knn_table_destroy, context) { }

    public KnnTableInfo Info
    {
        get
        {
            using var call = new Call();
            var info = new knn_table_info_t(call);
            Native.knn_table_get_info(call.Read(this), info);
            return KnnTableInfo.Of(info);
        }
    }

    /// <summary>
    /// The rows as queries or test rows, without a copy. They can be used until this table is disposed of.
    /// </summary>
    public KnnRows Rows => new(this);

    /// <summary>Reads a table from a file. By default the labels are classes.</summary>
    public static KnnTable Read(
        string path, KnnReadOptions? options = null, Context? context = null, CancellationToken cancellation = default)
    {
        using var call = new Call();
        void* table;
        Native.knn_table_read(call.Context(context, cancellation), call.Text(path), options?.ToNative(call), &table);
        return new KnnTable(table, context);
    }

    /// <summary>Reads a table from a file's contents in memory.</summary>
    public static KnnTable Parse(
        ReadOnlySpan<byte> contents, KnnReadOptions? options = null, Context? context = null,
        CancellationToken cancellation = default)
    {
        using var call = new Call();
        void* table;
        fixed (byte* bytes = contents)
        {
            Native.knn_table_parse(
                call.Context(context, cancellation), bytes, contents.Length, options?.ToNative(call), &table);
        }
        return new KnnTable(table, context);
    }

    /// <summary>
    /// A copy of the features, row after row. Nominal values are whole numbers, and those to be imputed are NaN.
    /// </summary>
    public double[] GetValues()
    {
        using var call = new Call();
        knn_rows_t rows = NativeRows(call);
        long count = rows.Count * rows.Width;
        return rows.Type switch
        {
            Native.GPUALGO_FLOAT64 => CopyOf((double*)rows.Values, count),
            Native.GPUALGO_FLOAT32 => Array.ConvertAll(CopyOf((float*)rows.Values, count), value => (double)value),
            Native.GPUALGO_FLOAT16 => Array.ConvertAll(CopyOf((Half*)rows.Values, count), value => (double)value),
            Native.GPUALGO_UINT8 => Array.ConvertAll(CopyOf((byte*)rows.Values, count), value => (double)value),
            _ => Array.ConvertAll(CopyOf((sbyte*)rows.Values, count), value => (double)value),
        };
    }

    /// <summary>Each row's position among the class names; empty if the labels are not classes.</summary>
    public int[] GetClasses()
    {
        using var call = new Call();
        knn_rows_t rows = NativeRows(call);
        return CopyOf(rows.Classes, rows.Count);
    }

    /// <summary>Each row's target; empty if the labels are not targets.</summary>
    public double[] GetTargets()
    {
        using var call = new Call();
        knn_rows_t rows = NativeRows(call);
        return CopyOf(rows.Targets, rows.Count);
    }

    /// <summary>The file's row number, counted from 0, of each row that was dropped for a missing value.</summary>
    public long[] GetDroppedRows()
    {
        using var call = new Call();
        Native.knn_table_get_dropped_rows(call.Read(this), call.Output(out long[] rows, Info.DroppedRows));
        return rows;
    }

    /// <summary>
    /// The file's row number, counted from 0, of each row that was kept. Row i of a search's results is row
    /// <c>GetFileRows()[i]</c> of the file. Since 1.1.
    /// </summary>
    public long[] GetFileRows()
    {
        using var call = new Call();
        Native.knn_table_get_file_rows(call.Read(this), call.Output(out long[] rows, Info.Rows));
        return rows;
    }

    public IReadOnlyList<string?> GetClassNames() => Names(this, Info.Classes, &Native.knn_table_class_name);

    /// <summary>The name of each feature, or null for a feature without a name.</summary>
    public IReadOnlyList<string?> GetFeatureNames() => Names(this, Info.Features, &Native.knn_table_feature_name);

    /// <summary>The name of each row from the id column, or nulls if there is none. Since 1.1.</summary>
    public IReadOnlyList<string?> GetRowNames() => Names(this, Info.Rows, &Native.knn_table_row_name);

    /// <summary>The title of the label's column, or null.</summary>
    public string? LabelName
    {
        get
        {
            using var call = new Call();
            return Call.String(Native.knn_table_label_name(call.Read(this)));
        }
    }

    /// <summary>The titles of the columns that were left out. A column without a title gives null.</summary>
    public IReadOnlyList<string?> GetSkippedNames() =>
        Names(this, Info.SkippedColumns, &Native.knn_table_skipped_name);

    internal static string?[] Names(NativeObject owner, long count, delegate*<void*, long, byte*> nameOf)
    {
        using var call = new Call();
        void* handle = call.Read(owner);
        var names = new string?[count];
        for (long i = 0; i < count; ++i) names[i] = Call.String(nameOf(handle, i));
        return names;
    }

    internal knn_rows_t NativeRows(Call call)
    {
        var rows = new knn_rows_t(call);
        Native.knn_table_get_rows(call.Read(this), rows);
        return rows;
    }

    private static T[] CopyOf<T>(T* items, long count) where T : unmanaged =>
        items == null ? [] : new ReadOnlySpan<T>(items, checked((int)count)).ToArray();
}
