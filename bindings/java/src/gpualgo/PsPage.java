package gpualgo;

import java.util.List;
import java.util.stream.IntStream;

/** Turns a native page of membranes into records. It lasts as long as its call. */
final class PsPage {
  private final Call call;
  private final Pointer page;
  private final long first;
  private final List<String> objectNames;
  private final List<String> labelNames;
  private final long entries;
  private final int[] labels;
  private final int[] charges;
  private final long[] parents;
  private final long[] ends;

  PsPage(Call call, Pointer page, long first, List<String> objectNames, List<String> labelNames) {
    this.call = call;
    this.page = page;
    this.first = first;
    this.objectNames = objectNames;
    this.labelNames = labelNames;
    Pointer sizes = call.output(2, Long.BYTES);
    Native.ps_page_get_size(page, sizes, sizes.plus(Long.BYTES));
    long count = sizes.asLong();
    entries = sizes.plus(Long.BYTES).asLong();
    Pointer outLabels = call.output(count, Integer.BYTES);
    Pointer outCharges = call.output(count, Integer.BYTES);
    Pointer outParents = call.output(count, Long.BYTES);
    Pointer outEnds = call.output(count, Long.BYTES);
    Native.ps_page_get_membranes(page, outLabels, outCharges, outParents, outEnds, count);
    labels = outLabels.ints(count);
    charges = outCharges.ints(count);
    parents = outParents.longs(count);
    ends = outEnds.longs(count);
  }

  List<PsMembrane> membranes() {
    Pointer outObjects = call.output(entries, Integer.BYTES);
    Pointer outCounts = call.output(entries, Long.BYTES);
    Native.ps_page_get_entries(page, outObjects, outCounts, entries);
    int[] objects = outObjects.ints(entries);
    long[] counts = outCounts.longs(entries);
    return IntStream.range(0, labels.length).mapToObj(i -> membrane(i, objects, counts)).toList();
  }

  List<PsSystem.ExactMembrane> exactMembranes() {
    Pointer outObjects = call.output(entries, Integer.BYTES);
    var counts = new PsCounts(call, entries);
    Native.ps_page_get_exact_entries(page, outObjects, counts.texts(), entries);
    int[] objects = outObjects.ints(entries);
    return IntStream.range(0, labels.length).mapToObj(i -> membrane(i, objects, counts)).toList();
  }

  private PsMembrane membrane(int i, int[] objects, long[] counts) {
    var contents = PsParts.named(objects, counts, start(i), start(i + 1), objectNames::get);
    return new PsMembrane(first + i, parents[i], labelNames.get(labels[i]), Charge.of(charges[i]), contents);
  }

  private PsSystem.ExactMembrane membrane(int i, int[] objects, PsCounts counts) {
    var contents = counts.named(objects, start(i), start(i + 1), objectNames::get);
    return new PsSystem.ExactMembrane(
        first + i, parents[i], labelNames.get(labels[i]), Charge.of(charges[i]), contents);
  }

  private int start(int membrane) { return membrane == 0 ? 0 : (int) ends[membrane - 1]; }
}
