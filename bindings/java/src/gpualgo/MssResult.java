package gpualgo;

import java.nio.file.Path;
import java.util.AbstractList;
import java.util.List;
import java.util.RandomAccess;

/**
 * The answers for one or more records. A record is one series of a batch or FASTA file; a single series is record 0.
 */
public final class MssResult extends NativeObject {
  /** The positions from {@code start} up to but not including {@code end}. */
  public record Range(long start, long end) {}

  public record Segment(long start, long end, long score) {}

  /** The names of the rows at which a segment begins and ends. Since 1.1. */
  public record Names(String first, String last) {}

  MssResult(Pointer slot, Context context) { super(slot.asPointer(), Native::mss_result_destroy, context); }

  public Info info() {
    try (Call call = new Call()) {
      var info = new mss_result_info_t(call);
      Native.mss_result_get_info(call.read(this), info);
      return Info.of(info);
    }
  }

  /** The answers for the first or only record. */
  public Answer answer() { return answer(0); }

  public Answer answer(long record) {
    try (Call call = new Call()) {
      var found = new mss_answer_t(call);
      Native.mss_result_get_answer(call.read(this), record, found);
      return Answer.of(found);
    }
  }

  /** One field of {@code count} records from {@code first} on. */
  public long[] field(Field field, long first, int count) {
    try (Call call = new Call()) {
      Pointer values = call.output(count, Long.BYTES);
      Native.mss_result_get_field(call.read(this), field.code(), first, count, values);
      return values.longs(count);
    }
  }

  /** The name of a sequence, chromosome or column, or "" for other input. */
  public String name(long record) {
    try (Call call = new Call()) {
      Pointer name = call.word();
      Native.mss_result_get_name(call.read(this), record, name);
      return name.asPointer().text();
    }
  }

  /** The names of a record's segment, if the options named a column for them. Since 1.1. */
  public Names segmentNames(long record, long start, long end) {
    try (Call call = new Call()) {
      Pointer first = call.word();
      Pointer last = call.word();
      Native.mss_result_get_segment_names(call.read(this), record, start, end, first, last);
      return new Names(first.asPointer().text(), last.asPointer().text());
    }
  }

  /** The E-values of a page of the maximal segments, if the options asked for a p-value. Since 1.1. */
  public double[] eValues(long first, int count) {
    try (Call call = new Call()) {
      Pointer values = call.output(count, Double.BYTES);
      Native.mss_result_get_e_values(call.read(this), first, count, values);
      return values.doubles(count);
    }
  }

  /** The length of a list, over all records. */
  public long countSegments(Listing listing) {
    try (Call call = new Call()) {
      Pointer count = call.word();
      Native.mss_result_count_segments(call.read(this), listing.code(), count);
      return count.asLong();
    }
  }

  /** One record's segments in a list, ordered by position. */
  public List<Segment> segments(Listing listing, long record) {
    long[] bounds = offsets(listing, record, 2);
    return segments(listing, bounds[0], Pointer.length(bounds[1] - bounds[0]));
  }

  /**
   * Entries of a list's offsets, from {@code first} on. Record r has the segments from offset r up to offset r + 1, so
   * a list has one more offset than there are records.
   */
  public long[] offsets(Listing listing, long first, int count) {
    try (Call call = new Call()) {
      Pointer offsets = call.output(count, Long.BYTES);
      Native.mss_result_get_offsets(call.read(this), listing.code(), first, count, offsets);
      return offsets.longs(count);
    }
  }

  /** A page of a list, which is ordered by record and then by position. */
  public List<Segment> segments(Listing listing, long first, int count) {
    try (Call call = new Call()) {
      Pointer starts = call.output(count, Long.BYTES);
      Pointer ends = call.output(count, Long.BYTES);
      Pointer scores = call.output(count, Long.BYTES);
      Native.mss_result_get_segments(call.read(this), listing.code(), first, count, starts, ends, scores);
      return new Segments(starts.longs(count), ends.longs(count), scores.longs(count));
    }
  }

  /**
   * As {@link #field}, but writes 8 bytes for each record to GPU memory. The addresses of this method and the next two
   * cannot be checked. Since 1.1.
   */
  public void fieldOnDevice(Field field, long first, long count, long values) {
    try (Call call = new Call()) {
      Native.mss_result_get_field_on_device(
          call.context(context()), call.read(this), field.code(), first, count, new Pointer(values));
    }
  }

  /** As {@link #offsets}, but writes 8 bytes for each entry to GPU memory. Since 1.1. */
  public void offsetsOnDevice(Listing listing, long first, long count, long offsets) {
    try (Call call = new Call()) {
      Native.mss_result_get_offsets_on_device(
          call.context(context()), call.read(this), listing.code(), first, count, new Pointer(offsets));
    }
  }

  /** Writes a page of a list to GPU memory, 8 bytes for each number. An address of 0 skips that output. Since 1.1. */
  public void segmentsOnDevice(Listing listing, long first, long count, long starts, long ends, long scores) {
    try (Call call = new Call()) {
      Native.mss_result_get_segments_on_device(call.context(context()), call.read(this), listing.code(), first, count,
          new Pointer(starts), new Pointer(ends), new Pointer(scores));
    }
  }

  /** Writes a list as a BED file. An old file is replaced only once the new one is complete. Since 1.1. */
  public void saveBed(Listing listing, Path file) {
    try (Call call = new Call()) {
      Native.mss_result_save_bed(call.context(context()), call.read(this), listing.code(), call.text(file));
    }
  }

  /** A list as lines of BED: the record's name, start, end, a label and the scores. Since 1.1. */
  public String toBed(Listing listing) { return toBed(listing, 0, countSegments(listing)); }

  /** A page of a list as lines of BED. Since 1.1. */
  public String toBed(Listing listing, long first, long count) {
    try (Call call = new Call()) {
      return call.textFrom((out, room, size) -> {
        // Only the second of the two calls warns, or the listener would get each warning twice.
        Pointer context = call.context(room == 0 ? context().withWarnings(null) : context());
        Native.mss_result_get_bed_text(context, call.read(this), listing.code(), first, count, out, room, size);
      });
    }
  }

  /** Writes a list as a GFF3 file. An old file is replaced only once the new one is complete. Since 1.1. */
  public void saveGff(Listing listing, Path file) {
    try (Call call = new Call()) {
      Native.mss_result_save_gff(call.context(context()), call.read(this), listing.code(), call.text(file));
    }
  }

  /** A list as GFF3. Since 1.1. */
  public String toGff(Listing listing) { return toGff(listing, 0, countSegments(listing)); }

  /** A page of a list as GFF3. Only the first page has the format's header. Since 1.1. */
  public String toGff(Listing listing, long first, long count) {
    try (Call call = new Call()) {
      return call.textFrom((out, room, size) -> {
        Native.mss_result_get_gff_text(
            call.context(context()), call.read(this), listing.code(), first, count, out, room, size);
      });
    }
  }

  /** A view of three arrays, so that millions of segments need no object each. */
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

  // Generated from the C headers: Listing, Field, Info and Answer.
}
