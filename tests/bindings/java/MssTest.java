import static org.junit.jupiter.api.Assertions.*;

import gpualgo.*;
import gpualgo.MssResult.Listing;
import gpualgo.MssResult.Range;
import gpualgo.MssResult.Segment;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MssTest {
  private static final int[] SERIES = {5, 10, -20, 15, -30, 4, 3, 6, 2};
  private static final MssOptions PLAIN = new MssOptions();

  @Test
  void everyKindOfArrayGivesTheSameAnswer() {
    IntBuffer direct = ByteBuffer.allocateDirect(44).order(ByteOrder.nativeOrder()).asIntBuffer();
    direct.put(1000).put(SERIES).put(1000).position(1).limit(10);
    for (Values values :
        List.of(Values.of(SERIES), Values.of(direct), Values.of(new byte[] {5, 10, -20, 15, -30, 4, 3, 6, 2}),
            Values.of(new short[] {5, 10, -20, 15, -30, 4, 3, 6, 2}),
            Values.of(new float[] {5, 10, -20, 15, -30, 4, 3, 6, 2}),
            Values.of(Arrays.stream(SERIES).asLongStream().toArray()),
            Values.of(Arrays.stream(SERIES).asDoubleStream().toArray()))) {
      try (MssResult result = Mss.solve(Support.CONTEXT, values, new MssOptions().scale(1).winners(true))) {
        MssResult.Answer answer = result.answer();
        assertEquals(List.of(15L, new Range(5, 9), new Range(3, 4), 3L),
            List.of(answer.sum(), answer.longest(), answer.shortest(), answer.disjoint()));
        assertEquals(List.of(new Segment(0, 2, 15), new Segment(3, 4, 15), new Segment(5, 9, 15)),
            result.segments(Listing.WINNERS, 0));
        assertEquals(Support.BACKEND, result.info().backend());
      }
    }
  }

  @Test
  void buffersThatWouldBeMisreadAreRefused() {
    ByteBuffer bytes = ByteBuffer.allocateDirect(16);
    assertThrows(IllegalArgumentException.class, () -> Values.of(bytes.asIntBuffer()));
    assertThrows(IllegalArgumentException.class, () -> Values.of(IntBuffer.wrap(SERIES)));
    bytes.order(ByteOrder.nativeOrder()).position(1).limit(9);
    assertThrows(IllegalArgumentException.class, () -> Values.of(bytes, ElementType.INT32));
    assertThrows(
        IllegalArgumentException.class, () -> Mss.solveBlock(Support.CONTEXT, Values.of(SERIES), 1, 5, 2, PLAIN));
  }

  @Test
  void positionsAndSumsPass32Bits() {
    ByteBuffer chunk = ByteBuffer.allocateDirect(1 << 24);
    while (chunk.hasRemaining()) chunk.put((byte) 1);
    try (MssStream stream = MssStream.create(Support.CONTEXT, ElementType.INT8, PLAIN)) {
      for (int i = 0; i < 257; ++i) stream.feed(Values.of(chunk.rewind(), ElementType.INT8));
      assertThrows(IllegalArgumentException.class, () -> stream.feed(Values.of(SERIES)));
      try (MssResult result = stream.finish()) {
        assertEquals(257L << 24, result.answer().sum());
        assertEquals(new Range(0, 257L << 24), result.answer().longest());
      }
    }
  }

  @Test
  void batchesBlocksAndBestSums() {
    try (MssResult result = Mss.solveBatch(Support.CONTEXT, Values.of(SERIES), new long[] {0, 1, 5, 9}, PLAIN)) {
      assertArrayEquals(new long[] {5, 15, 15}, result.field(MssResult.Field.SUM, 0, 3));
      Support.assertFails(Status.INVALID_ARGUMENT, "record", () -> result.answer(3));
    }
    assertArrayEquals(new long[] {15, 15, 10, 15, 0, 15, 15, 15, 15},
        Mss.bestThrough(Support.CONTEXT, Values.of(SERIES), PLAIN).sums());
    Mss.Block block = Mss.solveBlock(Support.CONTEXT, Values.of(SERIES), 1, 3, 3, PLAIN);
    assertEquals(
        List.of(23L, 0L, 3L, 0L, 1L), List.of(block.sum(), block.top(), block.bottom(), block.left(), block.right()));
  }

  @Test
  void rowsAndOutputsOnADevice() {
    MssOptions maximal = new MssOptions().scan(MssOptions.Scan.MAXIMAL);
    try (MssResult rows = Mss.solveRows(Support.CONTEXT, Values.of(SERIES), 3, 3, maximal)) {
      assertArrayEquals(new long[] {15, 15, 11}, rows.field(MssResult.Field.SUM, 0, 3));
      MssResult.Listing listing = MssResult.Listing.SEGMENTS;
      Support.assertFails(
          Status.INVALID_ARGUMENT, "out_values is NULL", () -> rows.fieldOnDevice(MssResult.Field.SUM, 0, 3, 0));
      Support.assertFails(Status.INVALID_ARGUMENT, "count is 5", () -> rows.offsetsOnDevice(listing, 0, 5, 0));
      Support.assertFails(Status.INVALID_ARGUMENT, "not aligned", () -> rows.segmentsOnDevice(listing, 0, 4, 0, 0, 1));
    }
  }

  @Test
  void filesAndScores(@TempDir Path folder) throws IOException {
    Path fasta = Files.writeString(folder.resolve("génome.fa"), ">χ1 note\nATGCGA\n");
    MssScores scores = MssScores.read(Support.CONTEXT, Files.writeString(folder.resolve("t"), "GC 1.5\ndefault -1\n"));
    try (MssResult result = Mss.solveFasta(Support.CONTEXT, fasta, new MssOptions().scores(scores))) {
      assertEquals("χ1", result.name(0));
      assertEquals(4.5, result.answer().sum() / result.info().scale());
    }
    MssOptions maximal = new MssOptions().scores(MssScores.named("gc")).scan(MssOptions.Scan.MAXIMAL);
    try (MssResult result = Mss.solve(Support.CONTEXT, Values.letters("GGAAAC"), maximal)) {
      assertEquals(2, result.countSegments(Listing.SEGMENTS));
    }
    Path table = Files.writeString(folder.resolve("m.txt"), "1 -9\n2 3\n");
    try (MssResult result = Mss.solveFile(Support.CONTEXT, table, PLAIN)) {
      assertEquals(5, result.answer().sum());
    }
    assertEquals(5, Mss.solveBlockFile(Support.CONTEXT, table, PLAIN).sum());
  }

  @Test
  void segmentsAreWrittenAsBed(@TempDir Path folder) throws IOException {
    Path fasta = Files.writeString(folder.resolve("g.fa"), ">χ1\nGGAAAAAC\n>track\nG\n");
    MssScores scores = MssScores.read(Support.CONTEXT, Files.writeString(folder.resolve("t"), "GC 1.5\ndefault -1\n"));
    List<String> warnings = new ArrayList<>();
    MssOptions maximal = new MssOptions().scores(scores).scan(MssOptions.Scan.MAXIMAL);
    try (MssResult result = Mss.solveFasta(Support.CONTEXT, fasta, maximal)) {
      result.setContext(Support.CONTEXT.withWarnings(warnings::add));
      String bed = "χ1\t0\t2\tmaximal\t1000\t.\t3\nχ1\t7\t8\tmaximal\t500\t.\t1.5\ntrack\t0\t1\tmaximal\t500\t.\t1.5\n";
      assertEquals(bed, result.toBed(Listing.SEGMENTS));
      assertEquals(1, warnings.size());
      assertEquals("χ1\t7\t8\tmaximal\t500\t.\t1.5\n", result.toBed(Listing.SEGMENTS, 1, 1));
      assertEquals("", result.toBed(Listing.WINNERS));
      result.saveBed(Listing.SEGMENTS, folder.resolve("out.bed"));
      assertEquals(bed, Files.readString(folder.resolve("out.bed")));
    }
    assertEquals("92233720368547758.07", Mss.unitsToText(Long.MAX_VALUE, 100));
  }

  @Test
  void aDrawdownHasDatesAndAnEValue(@TempDir Path folder) throws IOException {
    Path prices = Files.writeString(folder.resolve("p.csv"), "day,price\nMon,5\nTue,9\nWed,7\nThu,12\n");
    MssOptions options = new MssOptions().namesColumn("day").transform(MssOptions.Transform.DIFF).worst(true);
    try (
        MssResult result = Mss.solveFile(Support.CONTEXT, prices, options.scan(MssOptions.Scan.MAXIMAL).pValue(true))) {
      assertEquals(-2, result.answer().sum());
      assertEquals(new MssResult.Names("Tue", "Wed"), result.segmentNames(0, 1, 2));
      assertEquals(0.7, result.eValues(0, 1)[0], 0.5);
    }
  }

  @Test
  void aTrackIsWrittenAsGff(@TempDir Path folder) throws IOException {
    Path track = Files.writeString(folder.resolve("t"), "c 0 10 -1\nc 10 12 2\n");
    try (MssResult result = Mss.solveTrack(Support.CONTEXT, track, new MssOptions().scan(MssOptions.Scan.MAXIMAL))) {
      String gff = "##gff-version 3\nc\tgpualgo\tregion\t11\t12\t4\t.\t.\tID=maximal_1;Name=maximal\n";
      assertEquals(gff, result.toGff(Listing.SEGMENTS));
      result.saveGff(Listing.SEGMENTS, folder.resolve("out.gff"));
      assertEquals(gff, Files.readString(folder.resolve("out.gff")));
    }
  }

  @Test
  void disjointBlocksComeBestFirst(@TempDir Path folder) throws IOException {
    Path matrix = Files.writeString(folder.resolve("m"), "3 -9\n-9 5\n");
    MssOptions options = new MssOptions().top(3);
    for (List<Mss.Block> blocks : List.of(Mss.solveBlocksFile(Support.CONTEXT, matrix, options),
             Mss.solveBlocks(Support.CONTEXT, Values.of(new int[] {3, -9, -9, 5}), 1, 2, 2, options))) {
      assertEquals(List.of(5L, 3L), blocks.stream().map(Mss.Block::sum).toList());
    }
  }
}
