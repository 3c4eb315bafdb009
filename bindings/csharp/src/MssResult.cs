namespace GpuAlgo;

/// <summary>The lists of segments. One that was not asked for is empty.</summary>
public enum MssList
{
    /// <summary>What the scan found.</summary>
    Segments,
    /// <summary>The best segments that contain no other: a largest disjoint set.</summary>
    Winners,
    /// <summary>Maximal runs of positions that lie in a best segment.</summary>
    Regions,
    /// <summary>Equal windows that tile the record, for drawing.</summary>
    Windows,
}

/// <summary>What can be had for many records at once.</summary>
public enum MssField { Length, Sum, LongestStart, LongestEnd, ShortestStart, ShortestEnd, Disjoint }

/// <summary>The positions from the start up to but not including the end.</summary>
public readonly record struct MssRange(long Start, long End);

public readonly record struct MssSegment(long Start, long End, long Score);

/// <summary>Rounded says that text had more digits than 64 bits can sum. The seconds leave out reading.</summary>
public sealed record MssInfo(long Records, double Scale, bool Rounded, double Seconds, Backend Backend);

/// <summary>One record's answers.</summary>
/// <param name="Length">Of the whole record.</param>
/// <param name="Sum">The greatest of any segment.</param>
/// <param name="Longest">The leftmost longest segment with that sum.</param>
/// <param name="Shortest">The leftmost shortest.</param>
/// <param name="Disjoint">The most such segments that do not overlap; 0 if the record has no answer.</param>
/// <param name="Mean">Of the values; unless it is negative, segments tend to span the whole record.</param>
/// <param name="Regions">Their number, if they were asked for.</param>
/// <param name="LongestRegion">The leftmost longest.</param>
/// <param name="ShortestRegion">The leftmost shortest.</param>
/// <param name="GcScore">For islands, what G and C scored, in thousandths of a bit.</param>
/// <param name="AtScore">The same for A and T.</param>
public sealed record MssAnswer(
    long Length, long Sum, MssRange Longest, MssRange Shortest, long Disjoint, double Mean, long Regions,
    MssRange LongestRegion, MssRange ShortestRegion, long GcScore, long AtScore);

/// <summary>The answers for one or more records. A single series is record 0.</summary>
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
            return new MssInfo(info.Records, info.Scale, info.Rounded != 0, info.Seconds, (Backend)info.Backend);
        }
    }

    public MssAnswer GetAnswer(long record = 0)
    {
        using var call = new Call();
        var found = new mss_answer_t(call);
        Native.mss_result_get_answer(call.Read(this), record, found);
        return new MssAnswer(
            found.Length, found.Sum, new(found.LongestStart, found.LongestEnd),
            new(found.ShortestStart, found.ShortestEnd), found.Disjoint, found.Mean, found.Regions,
            new(found.LongestRegionStart, found.LongestRegionEnd),
            new(found.ShortestRegionStart, found.ShortestRegionEnd), found.GcScore, found.AtScore);
    }

    /// <summary>One field of consecutive records.</summary>
    public long[] GetField(MssField field, long first, int count)
    {
        using var call = new Call();
        Native.mss_result_get_field(call.Read(this), (int)field, first, count, call.Output(out long[] values, count));
        return values;
    }

    /// <summary>The first word of a FASTA record's header, or "" for other input.</summary>
    public string GetName(long record)
    {
        using var call = new Call();
        byte* name;
        Native.mss_result_get_name(call.Read(this), record, &name);
        return Call.String(name)!;
    }

    /// <summary>The length of a list, over all records.</summary>
    public long CountSegments(MssList list)
    {
        using var call = new Call();
        long count;
        Native.mss_result_count_segments(call.Read(this), (int)list, &count);
        return count;
    }

    /// <summary>Where in a list each of some consecutive records begins. One more entry marks the list's end.</summary>
    public long[] GetOffsets(MssList list, long first, int count)
    {
        using var call = new Call();
        Native.mss_result_get_offsets(call.Read(this), (int)list, first, count, call.Output(out long[] offsets, count));
        return offsets;
    }

    /// <summary>One record's part of a list, by position.</summary>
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
}
