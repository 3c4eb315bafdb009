namespace GpuAlgo;

/// <summary>The positions from the start up to but not including the end.</summary>
public readonly record struct MssRange(long Start, long End);

public readonly record struct MssSegment(long Start, long End, long Score);

/// <summary>
/// The answers for one or more records. A record is one series of a batch or FASTA file; a single series is record 0.
/// </summary>
public sealed unsafe class MssResult : NativeObject
{
    internal MssResult(void* pointer, Context? context) : base(pointer, &Native.mss_result_destroy, context) { }

    public MssInfo Info
    {
        get
        {
            using var call = new Call();
            var info = new mss_result_info_t(call);
            Native.mss_result_get_info(call.Read(this), info);
            return MssInfo.Of(info);
        }
    }

    public MssAnswer GetAnswer(long record = 0)
    {
        using var call = new Call();
        var found = new mss_answer_t(call);
        Native.mss_result_get_answer(call.Read(this), record, found);
        return MssAnswer.Of(found);
    }

    /// <summary>One field of consecutive records.</summary>
    public long[] GetField(MssField field, long first, int count)
    {
        using var call = new Call();
        Native.mss_result_get_field(call.Read(this), (int)field, first, count, call.Output(out long[] values, count));
        return values;
    }

    /// <summary>The name of a sequence, chromosome or column, or "" for other input.</summary>
    public string GetName(long record)
    {
        using var call = new Call();
        byte* name;
        Native.mss_result_get_name(call.Read(this), record, &name);
        return Call.String(name)!;
    }

    /// <summary>
    /// The names of the rows at which a segment begins and ends, if the options named a column for them. Since 1.1.
    /// </summary>
    public (string First, string Last) GetSegmentNames(MssRange segment, long record = 0)
    {
        using var call = new Call();
        byte* first;
        byte* last;
        Native.mss_result_get_segment_names(call.Read(this), record, segment.Start, segment.End, &first, &last);
        return (Call.String(first)!, Call.String(last)!);
    }

    /// <summary>The E-values of a page of the maximal segments, if the options asked for a p-value. Since 1.1.</summary>
    public double[] GetEValues(long first, long count)
    {
        using var call = new Call();
        Native.mss_result_get_e_values(call.Read(this), first, count, call.Output(out double[] values, count));
        return values;
    }

    /// <summary>The length of a list, over all records.</summary>
    public long CountSegments(MssList list)
    {
        using var call = new Call();
        long count;
        Native.mss_result_count_segments(call.Read(this), (int)list, &count);
        return count;
    }

    /// <summary>
    /// Consecutive entries of a list's offsets. Record r has the segments from offset r up to offset r + 1, so a list
    /// has one more offset than there are records.
    /// </summary>
    public long[] GetOffsets(MssList list, long first, int count)
    {
        using var call = new Call();
        Native.mss_result_get_offsets(call.Read(this), (int)list, first, count, call.Output(out long[] offsets, count));
        return offsets;
    }

    /// <summary>One record's segments in a list, ordered by position.</summary>
    public MssSegment[] GetSegments(MssList list, long record = 0)
    {
        long[] bounds = GetOffsets(list, record, 2);
        return GetSegments(list, bounds[0], bounds[1] - bounds[0]);
    }

    /// <summary>A page of a list, which is ordered by record and then by position.</summary>
    public MssSegment[] GetSegments(MssList list, long first, long count)
    {
        using var call = new Call();
        Native.mss_result_get_segments(
            call.Read(this), (int)list, first, count, call.Output(out long[] starts, count),
            call.Output(out long[] ends, count), call.Output(out long[] scores, count));
        return [.. starts.Select((start, i) => new MssSegment(start, ends[i], scores[i]))];
    }

    /// <summary>
    /// As <see cref="GetField"/>, but writes 8 bytes for each record to GPU memory. The addresses of this method and
    /// the next two cannot be checked. Since 1.1.
    /// </summary>
    public void GetFieldOnDevice(MssField field, long first, long count, nint values)
    {
        using var call = new Call();
        Native.mss_result_get_field_on_device(
            call.Context(Context), call.Read(this), (int)field, first, count, (long*)values);
    }

    /// <summary>As <see cref="GetOffsets"/>, but writes 8 bytes for each entry to GPU memory. Since 1.1.</summary>
    public void GetOffsetsOnDevice(MssList list, long first, long count, nint offsets)
    {
        using var call = new Call();
        Native.mss_result_get_offsets_on_device(
            call.Context(Context), call.Read(this), (int)list, first, count, (long*)offsets);
    }

    /// <summary>
    /// Writes a page of a list to GPU memory, 8 bytes for each number. An address of 0 skips that output. Since 1.1.
    /// </summary>
    public void GetSegmentsOnDevice(MssList list, long first, long count, nint starts, nint ends, nint scores)
    {
        using var call = new Call();
        Native.mss_result_get_segments_on_device(
            call.Context(Context), call.Read(this), (int)list, first, count, (long*)starts, (long*)ends, (long*)scores);
    }

    /// <summary>
    /// Writes a list as a BED file. An old file is replaced only once the new one is complete. Since 1.1.
    /// </summary>
    public void SaveBed(MssList list, string path, CancellationToken cancellation = default)
    {
        using var call = new Call();
        Native.mss_result_save_bed(call.Context(Context, cancellation), call.Read(this), (int)list, call.Text(path));
    }

    /// <summary>A list as lines of BED: the record's name, start, end, a label and the scores. Since 1.1.</summary>
    public string ToBed(MssList list) => ToBed(list, 0, CountSegments(list));

    /// <summary>A page of a list as lines of BED. Since 1.1.</summary>
    public string ToBed(MssList list, long first, long count)
    {
        using var call = new Call();
        return call.TextFrom((bytes, room, size) =>
        {
            // Only the second of the two calls warns, or the listener would get each warning twice.
            void* context = call.Context(room == 0 ? Context with { Warning = null } : Context);
            Native.mss_result_get_bed_text(context, call.Read(this), (int)list, first, count, bytes, room, size);
        });
    }

    /// <summary>
    /// Writes a list as a GFF3 file. An old file is replaced only once the new one is complete. Since 1.1.
    /// </summary>
    public void SaveGff(MssList list, string path, CancellationToken cancellation = default)
    {
        using var call = new Call();
        Native.mss_result_save_gff(call.Context(Context, cancellation), call.Read(this), (int)list, call.Text(path));
    }

    /// <summary>A list as GFF3. Since 1.1.</summary>
    public string ToGff(MssList list) => ToGff(list, 0, CountSegments(list));

    /// <summary>A page of a list as GFF3. Only the first page has the format's header. Since 1.1.</summary>
    public string ToGff(MssList list, long first, long count)
    {
        using var call = new Call();
        return call.TextFrom((bytes, room, size) => Native.mss_result_get_gff_text(
            call.Context(Context), call.Read(this), (int)list, first, count, bytes, room, size));
    }
}
