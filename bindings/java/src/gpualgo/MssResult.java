package gpualgo;

import java.util.AbstractList;
import java.util.List;
import java.util.RandomAccess;

/** The answers for one or more records. A single series is record 0. */
public final class MssResult extends NativeObject {
  /** The lists of segments. One that was not asked for is empty. */
  public enum Listing {
    /** What the scan found. */
    SEGMENTS,
    /** The best segments that contain no other: a largest disjoint set. */
    WINNERS,
    /** Maximal runs of positions that lie in a best segment. */
    REGIONS,
    /** Equal windows that tile the record, for drawing. */
    WINDOWS
  }

  /** What can be had for many records at once. */
  public enum Field { LENGTH, SUM, LONGEST_START, LONGEST_END, SHORTEST_START, SHORTEST_END, DISJOINT }

  /** {@code rounded} says that text had more digits than 64 bits can sum. {@code seconds} leaves out reading. */
  public record Info(long records, double scale, boolean rounded, double seconds, Backend backend) {}

  /** The positions from {@code start} up to but not including {@code end}. */
  public record Range(long start, long end) {}

  public record Segment(long start, long end, long score) {}

  /**
   * One record's answers.
   *
   * @param length of the whole record
   * @param sum the greatest of any segment
   * @param longest the leftmost longest segment with that sum
   * @param shortest the leftmost shortest
   * @param disjoint the most such segments that do not overlap; 0 if the record has no answer
   * @param mean of the values; unless it is negative, segments tend to span the whole record
   * @param regions their number, if they were asked for
   * @param longestRegion the leftmost longest
   * @param shortestRegion the leftmost shortest
   * @param gcScore for islands, what G and C scored, in thousandths of a bit
   * @param atScore the same for A and T
   */
  public record Answer(long length, long sum, Range longest, Range shortest, long disjoint, double mean, long regions,
      Range longestRegion, Range shortestRegion, long gcScore, long atScore) {}

  MssResult(Pointer slot, Context context) { super(slot.asPointer(), Native::mss_result_destroy, context); }

  public Info info() {
    try (Call call = new Call()) {
      var info = new mss_result_info_t(call);
      Native.mss_result_get_info(call.read(this), info);
      return new Info(
          info.getRecords(), info.getScale(), info.getRounded() != 0, info.getSeconds(), Backend.of(info.getBackend()));
    }
  }

  /** Of the first or only record. */
  public Answer answer() { return answer(0); }

  public Answer answer(long record) {
    try (Call call = new Call()) {
      var found = new mss_answer_t(call);
      Native.mss_result_get_answer(call.read(this), record, found);
      return new Answer(found.getLength(), found.getSum(), new Range(found.getLongestStart(), found.getLongestEnd()),
          new Range(found.getShortestStart(), found.getShortestEnd()), found.getDisjoint(), found.getMean(),
          found.getRegions(), new Range(found.getLongestRegionStart(), found.getLongestRegionEnd()),
          new Range(found.getShortestRegionStart(), found.getShortestRegionEnd()), found.getGcScore(),
          found.getAtScore());
    }
  }

  /** One field of {@code count} records from {@code first} on. */
  public long[] field(Field field, long first, int count) {
    try (Call call = new Call()) {
      Pointer values = call.output(count, Long.BYTES);
      Native.mss_result_get_field(call.read(this), field.ordinal(), first, count, values);
      return values.longs(count);
    }
  }

  /** The first word of a FASTA record's header, or "" for other input. */
  public String name(long record) {
    try (Call call = new Call()) {
      Pointer name = call.word();
      Native.mss_result_get_name(call.read(this), record, name);
      return name.asPointer().text();
    }
  }

  /** The length of a list, over all records. */
  public long countSegments(Listing listing) {
    try (Call call = new Call()) {
      Pointer count = call.word();
      Native.mss_result_count_segments(call.read(this), listing.ordinal(), count);
      return count.asLong();
    }
  }

  /** One record's part of a list, by position. */
  public List<Segment> segments(Listing listing, long record) {
    long[] bounds = offsets(listing, record, 2);
    return segments(listing, bounds[0], Pointer.length(bounds[1] - bounds[0]));
  }

  /** Where in a list each of {@code count} records from {@code first} on begins. One more entry marks its end. */
  public long[] offsets(Listing listing, long first, int count) {
    try (Call call = new Call()) {
      Pointer offsets = call.output(count, Long.BYTES);
      Native.mss_result_get_offsets(call.read(this), listing.ordinal(), first, count, offsets);
      return offsets.longs(count);
    }
  }

  /** A page of a list, which is ordered by record and then by position. */
  public List<Segment> segments(Listing listing, long first, int count) {
    try (Call call = new Call()) {
      Pointer starts = call.output(count, Long.BYTES);
      Pointer ends = call.output(count, Long.BYTES);
      Pointer scores = call.output(count, Long.BYTES);
      Native.mss_result_get_segments(call.read(this), listing.ordinal(), first, count, starts, ends, scores);
      return new Segments(starts.longs(count), ends.longs(count), scores.longs(count));
    }
  }

  /** Millions of segments stay three arrays. */
  private static final class Segments extends AbstractList<Segment> implements RandomAccess {
    private final long[] starts;
    private final long[] ends;
    private final long[] scores;

    Segments(long[] starts, long[] ends, long[] scores) {
      this.starts = starts;
      this.ends = ends;
      this.scores = scores;
    }

    @Override
    public Segment get(int index) {
      return new Segment(starts[index], ends[index], scores[index]);
    }

    @Override
    public int size() {
      return starts.length;
    }
  }
}
