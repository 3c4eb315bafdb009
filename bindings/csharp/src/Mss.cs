namespace GpuAlgo;

/// <summary>
/// Maximum subsequence sums: the best segments of a series, a genome or a protein, and the best block of an array.
/// </summary>
/// <remarks>
/// Positions count from 0 and ranges are half-open. Sums are exact whole numbers of units: divide by the reported scale
/// to get the values' own terms.
/// </remarks>
public static unsafe class Mss
{
    /// <summary>Solves one series, which must not be empty.</summary>
    public static MssResult Solve(
        Values values, MssOptions? options = null, Context? context = null, CancellationToken cancellation = default)
    {
        using var call = new Call();
        options ??= MssOptions.Default;
        void* result;
        fixed (byte* first = &values.First)
        {
            Native.mss_solve(
                call.Context(context, cancellation), first, values.Count, (int)values.Type, options.NativeScores(call),
                options.ToNative(call, values.Memory), &result);
        }
        return new MssResult(result, context);
    }

    /// <summary>
    /// Solves many series that share the values: record r runs from <c>offsets[r]</c> to <c>offsets[r + 1]</c>.
    /// </summary>
    public static MssResult SolveBatch(
        Values values, ReadOnlySpan<long> offsets, MssOptions? options = null, Context? context = null,
        CancellationToken cancellation = default)
    {
        using var call = new Call();
        options ??= MssOptions.Default;
        void* result;
        fixed (byte* first = &values.First)
        {
            Native.mss_solve_batch(
                call.Context(context, cancellation), first, values.Count, (int)values.Type, options.NativeScores(call),
                call.Copy(offsets), offsets.Length - 1, options.ToNative(call, values.Memory), &result);
        }
        return new MssResult(result, context);
    }

    /// <summary>Solves each row of a row-major matrix as a record. Since 1.1.</summary>
    public static MssResult SolveRows(
        Values values, long rows, long columns, MssOptions? options = null, Context? context = null,
        CancellationToken cancellation = default)
    {
        RequireShape(values.Count, 1, rows, columns);
        using var call = new Call();
        options ??= MssOptions.Default;
        void* result;
        fixed (byte* first = &values.First)
        {
            Native.mss_solve_rows(
                call.Context(context, cancellation), first, rows, columns, (int)values.Type,
                options.NativeScores(call), options.ToNative(call, values.Memory), &result);
        }
        return new MssResult(result, context);
    }

    /// <summary>Solves the series in a text, .npy or raw file.</summary>
    public static MssResult SolveFile(
        string path, MssOptions? options = null, Context? context = null, CancellationToken cancellation = default)
    {
        using var call = new Call();
        void* result;
        Native.mss_solve_file(
            call.Context(context, cancellation), call.Text(path), options?.ToFileOptions(call), options?.ToNative(call),
            &result);
        return new MssResult(result, context);
    }

    /// <summary>Solves each chromosome of a bedGraph, WIG or <c>samtools depth</c> file. Since 1.1.</summary>
    public static MssResult SolveTrack(
        string path, MssOptions? options = null, Context? context = null, CancellationToken cancellation = default)
    {
        using var call = new Call();
        void* result;
        Native.mss_solve_track(
            call.Context(context, cancellation), call.Text(path), options?.ToFileOptions(call), options?.ToNative(call),
            &result);
        return new MssResult(result, context);
    }

    /// <summary>Solves each record of a FASTA, GenBank or EMBL file.</summary>
    public static MssResult SolveFasta(
        string path, MssOptions options, Context? context = null, CancellationToken cancellation = default)
    {
        using var call = new Call();
        void* result;
        Native.mss_solve_fasta(
            call.Context(context, cancellation), call.Text(path), options.NativeScores(call), options.ToNative(call),
            &result);
        return new MssResult(result, context);
    }

    /// <summary>Writes, for each position, the best sum of a segment through it. Returns the scale.</summary>
    public static double BestThrough(
        Values values, Span<long> sums, MssOptions? options = null, Context? context = null,
        CancellationToken cancellation = default)
    {
        if (values.Memory != Native.GPUALGO_MEMORY_HOST)
        {
            throw new ArgumentException("sums of device values need a device address");
        }
        ArgumentOutOfRangeException.ThrowIfLessThan(sums.Length, values.Count);
        fixed (long* first = sums) return BestThrough(values, (nint)first, options, context, cancellation);
    }

    /// <summary>
    /// Writes the best sum through each position, 8 bytes each, and returns the scale. The address is in GPU memory if
    /// the values are, and cannot be checked.
    /// </summary>
    public static double BestThrough(
        Values values, nint sums, MssOptions? options = null, Context? context = null,
        CancellationToken cancellation = default)
    {
        using var call = new Call();
        options ??= MssOptions.Default;
        double scale;
        fixed (byte* first = &values.First)
        {
            Native.mss_best_through(
                call.Context(context, cancellation), first, values.Count, (int)values.Type, options.NativeScores(call),
                options.ToNative(call, values.Memory), (long*)sums, &scale);
        }
        return scale;
    }

    /// <summary>The best block of row-major values, layer after layer. A matrix has one layer.</summary>
    public static MssBlock SolveBlock(
        Values values, long layers, long rows, long columns, MssOptions? options = null, Context? context = null,
        CancellationToken cancellation = default)
    {
        RequireShape(values.Count, layers, rows, columns);
        using var call = new Call();
        var block = new mss_block_t(call);
        fixed (byte* first = &values.First)
        {
            Native.mss_solve_block(
                call.Context(context, cancellation), first, layers, rows, columns, (int)values.Type,
                (options ?? MssOptions.Default).ToNative(call, values.Memory), block);
        }
        return MssBlock.Of(block);
    }

    /// <summary>The best block of a text matrix, or of a .npy file of two or three dimensions.</summary>
    public static MssBlock SolveBlockFile(
        string path, MssOptions? options = null, Context? context = null, CancellationToken cancellation = default)
    {
        using var call = new Call();
        var block = new mss_block_t(call);
        Native.mss_solve_block_file(
            call.Context(context, cancellation), call.Text(path), options?.ToFileOptions(call), options?.ToNative(call),
            block);
        return MssBlock.Of(block);
    }

    /// <summary>
    /// The best block, and then each best block of positive sum that overlaps no earlier one, up to the options'
    /// <c>Top</c>. Since 1.1.
    /// </summary>
    public static MssBlock[] SolveBlocks(
        Values values, long layers, long rows, long columns, MssOptions? options = null, Context? context = null,
        CancellationToken cancellation = default)
    {
        RequireShape(values.Count, layers, rows, columns);
        using var call = new Call();
        void* blocks;
        fixed (byte* first = &values.First)
        {
            Native.mss_solve_blocks(
                call.Context(context, cancellation), first, layers, rows, columns, (int)values.Type,
                (options ?? MssOptions.Default).ToNative(call, values.Memory), &blocks);
        }
        return TakeBlocks(call, blocks);
    }

    /// <summary>As <see cref="SolveBlocks"/>, for a text matrix or a .npy file. Since 1.1.</summary>
    public static MssBlock[] SolveBlocksFile(
        string path, MssOptions? options = null, Context? context = null, CancellationToken cancellation = default)
    {
        using var call = new Call();
        void* blocks;
        Native.mss_solve_blocks_file(
            call.Context(context, cancellation), call.Text(path), options?.ToFileOptions(call), options?.ToNative(call),
            &blocks);
        return TakeBlocks(call, blocks);
    }

    private static MssBlock[] TakeBlocks(Call call, void* handle)
    {
        try
        {
            long count;
            Native.mss_blocks_count(handle, &count);
            var block = new mss_block_t(call);
            var blocks = new MssBlock[count];
            for (long index = 0; index < count; ++index)
            {
                Native.mss_blocks_get(handle, index, block);
                blocks[index] = MssBlock.Of(block);
            }
            return blocks;
        }
        finally
        {
            Native.mss_blocks_destroy(handle);
        }
    }

    private static void RequireShape(long count, long layers, long rows, long columns)
    {
        if (checked(layers * rows * columns) != count)
        {
            throw new ArgumentException($"{count} values are not {layers} x {rows} x {columns}");
        }
    }

    /// <summary>
    /// A sum or score as text in the values' own terms: 1550 units at the scale 100 are "15.5". The text is exact if
    /// the scale is a power of ten. Since 1.1.
    /// </summary>
    public static string UnitsToText(long units, double scale)
    {
        using var call = new Call();
        return call.TextFrom((bytes, room, size) => Native.mss_units_to_text(units, scale, bytes, room, size));
    }
}
