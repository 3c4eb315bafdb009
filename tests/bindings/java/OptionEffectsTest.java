import static org.junit.jupiter.api.Assertions.*;

import com.google.gson.*;
import gpualgo.*;
import java.io.IOException;
import java.lang.reflect.Method;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

/** Runs the rows of option_effects.json, which the README beside it describes. */
class OptionEffectsTest {
  private static final Context CPU = Context.DEFAULT.withBackend(Backend.CPU);
  private static final Gson GSON = new GsonBuilder().serializeSpecialFloatingPointValues().create();
  private static final Map<String, String> SETTERS = Map.of("labels_path", "labelsFile", "model", "queriesFor");

  @TestFactory
  Stream<DynamicTest> eachOptionHasItsEffect(@TempDir Path root) throws IOException {
    JsonArray rows = JsonParser.parseString(Files.readString(Path.of("bindings/option_effects.json"))).getAsJsonArray();
    return rows.asList().stream().map(
        row -> DynamicTest.dynamicTest(row.getAsJsonObject().get("option").getAsString(), () -> check(row, root)));
  }

  @Test
  void shorthandsSetTwoOptions() {
    MssOptions options = new MssOptions().range(1, 3).windows(1, 1);
    try (MssResult result = Mss.solveBatch(CPU, Values.of(9, 1, 2, 9, 5, 5), new long[] {0, 4, 6}, options)) {
      assertEquals(3, result.answer().sum());
      assertEquals(1, result.countSegments(MssResult.Listing.WINDOWS));
    }
  }

  private static void check(JsonElement template, Path root) throws Exception {
    Path folder = Files.createTempDirectory(root, "row");
    var row = JsonParser.parseString(template.toString().replace("{folder}", folder.toString())).getAsJsonObject();
    for (var file : row.getAsJsonObject("files").entrySet()) {
      String text = file.getValue().getAsString();
      Files.writeString(folder.resolve(file.getKey()), text,
          text.startsWith("\223") ? StandardCharsets.ISO_8859_1 : StandardCharsets.UTF_8);
    }
    var work = new Work(row, folder);
    if (row.has("given")) {
      for (var given : row.getAsJsonObject("given").entrySet()) work.set(given.getKey(), given.getValue());
    }
    work.expect("without");
    work.set(row.get("option").getAsString(), row.get("value"));
    work.expect("with");
  }

  private static String camelCase(String name) {
    return Pattern.compile("_(.)").matcher(name).replaceAll(match -> match.group(1).toUpperCase(Locale.ROOT));
  }

  private static Object argument(Class<?> type, JsonElement value) {
    if (type == Path.class) return Path.of(value.getAsString());
    if (type.isEnum()) return GSON.fromJson(value.getAsString().toUpperCase(Locale.ROOT), type);
    if (type != KnnModel.class) return GSON.fromJson(value, type);
    try (KnnTable table = KnnTable.read(Path.of(value.getAsString()))) {
      return KnnModel.fit(table);
    }
  }

  private static final class Work {
    private final JsonObject row;
    private final Path folder;
    private final Path input;
    private final String observed;
    private final PsLoadOptions load = new PsLoadOptions();
    private final PsOptions run = new PsOptions();
    private final PsTotalsOptions totals = new PsTotalsOptions();
    private final PsEnsembleOptions ensemble = new PsEnsembleOptions();
    private final KnnReadOptions read = new KnnReadOptions();
    private final KnnFitOptions fit = new KnnFitOptions();
    private final KnnQueryOptions query = new KnnQueryOptions();
    private final MssOptions mss = new MssOptions();

    Work(JsonObject row, Path folder) {
      this.row = row;
      this.folder = folder;
      input = folder.resolve("input");
      observed = row.get("observe").getAsString();
    }

    void set(String option, JsonElement value) throws ReflectiveOperationException {
      String[] words = option.split("\\.");
      if (words[1].equals("definitions")) {
        value.getAsJsonObject().asMap().forEach((variable, number) -> load.define(variable, number.getAsNumber()));
        return;
      }
      Object options = Map.of("ps_load_options", load, "ps_options", run, "ps_totals_options", totals,
                              "ps_ensemble_options", ensemble, "knn_read_options", read, "knn_fit_options", fit,
                              "knn_query_options", query, "mss_options", mss, "mss_file_options", mss)
                           .get(words[0]);
      String name = SETTERS.getOrDefault(words[1], camelCase(words[1]));
      Method setter = Arrays.stream(options.getClass().getMethods())
                          .filter(method -> method.getName().equals(name) && method.getParameterCount() == 1)
                          .findFirst()
                          .orElseThrow(() -> new NoSuchMethodException(name));
      Class<?> type = setter.getParameterTypes()[0];
      assertEquals(value.isJsonPrimitive() && value.getAsJsonPrimitive().isBoolean(), type == boolean.class, "a flag");
      setter.invoke(options, argument(type, value));
    }

    void expect(String key) throws Exception {
      JsonElement expected = row.get(key);
      if (expected instanceof JsonObject failure && failure.has("status")) {
        Status status = (Status) argument(Status.class, failure.get("status"));
        Support.assertFails(status, failure.has("message") ? failure.get("message").getAsString() : "", this::outcome);
      } else {
        Object outcome = outcome();
        if (outcome instanceof Enum<?> constant) outcome = constant.name().toLowerCase(Locale.ROOT);
        assertEquals(expected, JsonParser.parseString(GSON.toJson(outcome)), key);
      }
    }

    private Object outcome() throws Exception {
      String option = row.get("option").getAsString();
      return option.startsWith("ps_") ? psOutcome() : option.startsWith("knn_") ? knnOutcome() : mssOutcome();
    }

    private Object fieldOf(Record result) throws ReflectiveOperationException {
      return result.getClass().getMethod(camelCase(observed.split("\\.")[1])).invoke(result);
    }

    private Object psOutcome() throws Exception {
      try (PsModel model = PsModel.parse(CPU, Files.readAllBytes(input), load);
          PsSystem system = PsSystem.start(CPU, model, run)) {
        if (observed.equals("means") || observed.equals("objects")) {
          PsTotals table = PsEnsemble.run(model, 1, PsSystem.UNTIL_HALTED, totals, ensemble);
          return observed.equals("means") ? table.means() : table.objects();
        }
        PsSystem.Summary summary = system.run();
        return observed.equals("environment") ? system.environment() : fieldOf(summary);
      }
    }

    private Object knnOutcome() throws Exception {
      try (KnnTable table = KnnTable.read(CPU, input, read)) {
        if (observed.equals("values")) return table.values();
        if (observed.equals("feature_names")) return table.featureNames();
        if (observed.equals("class_names")) return table.classNames();
        if (observed.startsWith("table.")) return fieldOf(table.info());
        try (KnnModel model = KnnModel.fit(CPU, table, fit)) {
          return observed.startsWith("model.") ? fieldOf(model.info()) : queryOutcome(model);
        }
      }
    }

    private Object queryOutcome(KnnModel model) {
      int k = row.has("k") ? row.get("k").getAsInt() : 1;
      var unlabelled = new KnnReadOptions().queriesFor(model).labels(KnnTable.Labels.NONE);
      try (KnnTable queries = KnnTable.read(CPU, folder.resolve("queries"), unlabelled)) {
        return observed.equals("distances") ? model.search(queries.rows(), k, query).distances()
                                            : model.classify(queries.rows(), k, query, false).classes();
      }
    }

    private Object mssOutcome() throws Exception {
      boolean isFasta = Files.readString(input).startsWith(">");
      try (MssResult result = isFasta ? Mss.solveFasta(CPU, input, mss) : Mss.solveFile(CPU, input, mss)) {
        if (observed.startsWith("answer.")) return fieldOf(result.answer());
        if (observed.startsWith("info.")) return fieldOf(result.info());
        var listing = MssResult.Listing.valueOf(observed.toUpperCase(Locale.ROOT));
        return result.segments(listing, 0, (int) result.countSegments(listing))
            .stream()
            .flatMapToLong(segment -> LongStream.of(segment.start(), segment.end(), segment.score()))
            .toArray();
      }
    }
  }
}
