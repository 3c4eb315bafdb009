import static org.junit.jupiter.api.Assertions.*;

import gpualgo.*;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class KnnTest {
  private static final String CSV = "x,größe,class\n0,0,猫\n1,0,猫\n?,1,猫\n0,2,猫\n9,9,犬\n8,9,犬\n1,1,犬\n";
  private static final KnnQueryOptions PLAIN = new KnnQueryOptions();

  private static KnnModel fit(KnnRows rows) {
    return KnnModel.fit(Support.CONTEXT, rows, KnnModel.Metric.MANHATTAN, KnnModel.Scaling.NONE);
  }

  @Test
  void neighborsAreThoseOfTheDefinition() {
    double[] points = new Random(1).doubles(2 * 500).toArray();
    double[] distances = new double[500];
    Arrays.setAll(distances, i -> Math.abs(points[2 * i] - 0.25) + Math.abs(points[2 * i + 1] - 0.5));
    long[] order = IntStream.range(0, 500)
                       .boxed()
                       .sorted(Comparator.comparingDouble(i -> distances[i]))
                       .limit(7)
                       .mapToLong(i -> i)
                       .toArray();
    try (KnnModel model = fit(KnnRows.of(Values.of(points), 2))) {
      KnnModel.Neighbors found = model.search(KnnRows.of(Values.of(new float[] {0.25f, 0.5f}), 2), 7);
      assertArrayEquals(order, found.rows());
      assertArrayEquals(Arrays.stream(order).mapToDouble(i -> distances[(int) i]).toArray(), found.distances());
      assertEquals(Support.BACKEND, found.report().backend());
      assertEquals(1000, model.search(KnnRows.LEAVE_ONE_OUT, 2).rows().length);
      Support.assertFails(Status.INVALID_ARGUMENT, "k", () -> model.search(KnnRows.LEAVE_ONE_OUT, -1));
    }
  }

  @Test
  void radiusSearchAmongChangedRows() {
    KnnRows origin = KnnRows.of(new double[] {0});
    BitSet allowed = new BitSet();
    allowed.set(1, 5);
    try (KnnModel first = fit(KnnRows.of(Values.of(new double[] {0, 3, 1, 9}), 1));
        KnnModel added = first.add(KnnRows.of(new double[] {2})); KnnModel removed = added.remove(2);
        KnnModel model = removed.select(allowed)) {
      assertArrayEquals(new long[] {1, 3, 4}, model.ids());
      KnnModel.Lists lists = model.searchRadius(origin, 3);
      assertArrayEquals(new long[] {0, 2}, lists.offsets());
      assertArrayEquals(new long[] {4, 1}, lists.rows());
      assertArrayEquals(new double[] {2, 3}, lists.distances());
      assertArrayEquals(new long[] {3}, first.countRadius(origin, 3));
    }
  }

  @Test
  void rowsKeepNamesAndAttributes(@TempDir Path folder) throws IOException {
    byte[] text = "sku,shop,x\nfig,north,0.5\nyam,south,1.5\n".getBytes(StandardCharsets.UTF_8);
    byte[] more = "x,shop,sku\n2.5,south,oat\n".getBytes(StandardCharsets.UTF_8);
    var options = new KnnReadOptions().labels(KnnTable.Labels.NONE).idColumn("sku").attributeColumns("shop");
    try (KnnTable table = KnnTable.parse(Support.CONTEXT, text, options); KnnModel first = KnnModel.fit(table);
        KnnTable oat =
            KnnTable.parse(Support.CONTEXT, more, new KnnReadOptions().labels(KnnTable.Labels.NONE).queriesFor(first));
        KnnModel added = first.add(oat); KnnModel south = added.selectWhere("shop", "south");
        KnnModel model = south.removeNamed("yam");
        KnnModel listed = south.removeListed(Files.writeString(folder.resolve("gone"), "oat\n"))) {
      assertArrayEquals(new long[] {1}, listed.ids());
      assertEquals(List.of("fig", "yam"), table.rowNames());
      assertEquals("oat", model.rowName(model.search(table.rows(), 1).rows()[0]));
    }
  }

  @Test
  void filesOfBytes(@TempDir Path folder) throws IOException {
    Path file = Files.write(folder.resolve("rows.bvecs"), new byte[] {1, 0, 0, 0, 7, 1, 0, 0, 0, (byte) 200});
    try (KnnTable table = KnnTable.read(file)) {
      assertArrayEquals(new double[] {7, 200}, table.values());
      var found = KnnModel.searchFile(
          Support.CONTEXT, file, KnnReadOptions.Format.DETECT, KnnModel.Metric.MANHATTAN, table.rows(), 2);
      assertArrayEquals(new long[] {0, 1, 1, 0}, found.rows());
      assertArrayEquals(new double[] {0, 193, 0, 193}, found.distances());
    }
  }

  @Test
  void readOptionsSettleWhatAFileLeavesOpen() {
    byte[] text =
        "id;day;km;note;target\n1;01/02/1970;1.200;a;0,5\n2;02/02/1970;x;b;1\n".getBytes(StandardCharsets.UTF_8);
    var options = new KnnReadOptions().labels(KnnTable.Labels.DETECT).missing(KnnReadOptions.Missing.IMPUTE);
    options.keptColumns("id").skippedColumns("note").missingWords("x").decimalMark(',');
    try (
        KnnTable table = KnnTable.parse(Support.CONTEXT, text, options.dateOrder(KnnReadOptions.DateOrder.DAY_FIRST))) {
      assertArrayEquals(new double[] {1, 31, 1200, 2, 32, Double.NaN}, table.values());
      assertArrayEquals(new double[] {0.5, 1}, table.targets());
      assertEquals("target", table.labelName());
      assertEquals(List.of("note"), table.skippedNames());
    }
  }

  @Test
  void equalRecordsKeepTheirOwnLaterFields() {
    byte[] text = "x,y,kind\n1.5,4,a\n".getBytes(StandardCharsets.UTF_8);
    byte[] narrow = "x,kind\n1.5,a\n".getBytes(StandardCharsets.UTF_8);
    try (KnnTable skipping = KnnTable.parse(Support.CONTEXT, text, new KnnReadOptions().skippedColumns("y"));
        KnnTable whole = KnnTable.parse(Support.CONTEXT, narrow, new KnnReadOptions())) {
      KnnTable.Info first = skipping.info();
      KnnTable.Info second = whole.info();
      System.gc();
      assertEquals(first, second);
      assertEquals(List.of(1L, 0L), List.of(first.skippedColumns(), second.skippedColumns()));
      var made = new KnnTable.Info(1, 1, 0, 1, 0, 0, ElementType.FLOAT64, KnnTable.Labels.CLASSES);
      assertThrows(IllegalStateException.class, made::skippedColumns);
    }
  }

  @Test
  void tablesKeepTheirNamesThroughModelsAndFiles(@TempDir Path folder) throws IOException {
    Path file = Files.writeString(folder.resolve("données.csv"), CSV);
    KnnTable table = KnnTable.read(Support.CONTEXT, file, new KnnReadOptions().missing(KnnReadOptions.Missing.DROP));
    assertArrayEquals(new long[] {2}, table.droppedRows());
    assertArrayEquals(new long[] {0, 1, 3, 4, 5, 6}, table.fileRows());
    assertArrayEquals(new double[] {0, 0, 1, 0, 0, 2, 9, 9, 8, 9, 1, 1}, table.values());
    assertArrayEquals(new int[] {1, 1, 1, 0, 0, 0}, table.classes());
    assertEquals(List.of("x", "größe"), table.featureNames());
    try (KnnModel model = KnnModel.fit(table)) {
      KnnRows rows = table.rows();
      table.close();
      assertThrows(IllegalStateException.class, () -> model.classify(rows, 1));
      model.save(folder.resolve("modèle"));
      assertArrayEquals(Files.readAllBytes(folder.resolve("modèle")), model.toBytes());
      try (KnnModel copy = KnnModel.parse(Support.CONTEXT, model.toBytes())) {
        assertEquals(model.info(), copy.info());
      }
    }
    byte[] queries = "x,größe\n7,7\n0,0.1\n".getBytes(StandardCharsets.UTF_8);
    try (KnnModel model = KnnModel.load(Support.CONTEXT, folder.resolve("modèle"));
        KnnTable asked = KnnTable.parse(
            Support.CONTEXT, queries, new KnnReadOptions().queriesFor(model).labels(KnnTable.Labels.NONE))) {
      assertEquals(List.of("犬", "猫"), model.classNames());
      KnnModel.Classification votes = model.classify(asked.rows(), 4, PLAIN, true);
      assertArrayEquals(new int[] {0, 1}, votes.classes());
      assertArrayEquals(new double[] {0.75, 0.25, 0.25, 0.75}, votes.probabilities());
    }
  }

  @Test
  void halvesAreStoredAsTheyAre() {
    for (Values values :
        List.of(Values.float16(new short[] {0x3c00, 0x4100}), Values.bfloat16(new short[] {0x3f80, 0x4020}))) {
      try (KnnModel model = fit(KnnRows.of(values, 1))) {
        assertEquals(values.type(), model.info().type());
        assertArrayEquals(new double[] {1, 2.5}, model.search(KnnRows.of(new double[] {0}), 2).distances());
      }
    }
    String header = "{'descr': '<f2', 'fortran_order': False, 'shape': (2, 1)}";
    byte[] file =
        ("\223NUMPY\1\0" + (char) header.length() + "\0" + header + "\1\0\0\301").getBytes(StandardCharsets.ISO_8859_1);
    try (KnnTable table = KnnTable.parse(Support.CONTEXT, file, new KnnReadOptions().keepType(true))) {
      assertEquals(ElementType.FLOAT16, table.info().type());
      assertArrayEquals(new double[] {0x1p-24, -2.5}, table.values());
    }
  }

  @Test
  void evaluationsScoreSeveralK() {
    KnnRows line = KnnRows.of(Values.of(new double[] {0, 1, 3, 10, 11, 4.5}), 1);
    try (KnnModel model = fit(line.withClasses(0, 0, 0, 1, 1, 1));
        KnnEvaluation left = model.evaluate(KnnRows.LEAVE_ONE_OUT, PLAIN, 1, 3);
        KnnEvaluation folded = model.crossValidate(3, 7, PLAIN, 1)) {
      assertEquals(4, left.score(0).correct());
      assertArrayEquals(new int[] {0, 0, 0, 1, 1, 0}, left.classes(1));
      assertArrayEquals(new long[][] {{3, 0}, {1, 2}}, left.confusion(1));
      assertArrayEquals(new double[] {0.75, 1}, left.classScores(1).precision());
      assertArrayEquals(new long[] {0, 0, 1, 1, 2, 2}, Arrays.stream(folded.folds()).sorted().toArray());
    }
    try (KnnModel model = fit(line.withTargets(0, 2, 6, 20, 22, 9));
        KnnEvaluation left = model.evaluate(KnnRows.LEAVE_ONE_OUT, PLAIN, 1)) {
      assertArrayEquals(new double[] {21}, model.regress(KnnRows.of(new double[] {12}), 2));
      assertArrayEquals(new double[] {2, 0, 9, 22, 20, 6}, left.values(0));
    }
    assertThrows(IllegalArgumentException.class, () -> fit(line.withClasses(0, 1)));
    assertThrows(IllegalArgumentException.class, () -> KnnRows.of(Values.of(new double[5]), 2));
  }
}
