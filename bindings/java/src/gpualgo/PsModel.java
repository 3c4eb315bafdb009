package gpualgo;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;

/**
 * A P system before it runs. Read one from P-Lingua source or from pLinguaCore's XML or binary,
 * or build one by calls; {@link PsSystem} runs it.
 */
public final class PsModel extends NativeObject {
  /** How many runs ended one way, and if any did, a seed that reproduces one. */
  public record Outcome(long runs, long seed) {}

  PsModel(Pointer slot, Context context) { super(slot.asPointer(), Native::ps_model_destroy, context); }

  /** Reads a file in any of the formats. */
  public static PsModel load(Path file) { return load(Context.DEFAULT, file, new PsLoadOptions()); }

  public static PsModel load(Context context, Path file, PsLoadOptions options) {
    try (Call call = new Call()) {
      Pointer slot = call.word();
      Native.ps_model_load(call.context(context), call.text(file), options.toNative(call), slot);
      return new PsModel(slot, context);
    }
  }

  /** Reads P-Lingua source or XML. */
  public static PsModel parse(String text) { return parse(text.getBytes(StandardCharsets.UTF_8)); }

  /** Reads a file's contents, in any of the formats. */
  public static PsModel parse(byte[] contents) { return parse(Context.DEFAULT, contents, new PsLoadOptions()); }

  /** Reads the rest of a stream, and leaves it open. */
  public static PsModel parse(InputStream stream) throws IOException {
    return parse(Context.DEFAULT, stream, new PsLoadOptions());
  }

  public static PsModel parse(Context context, InputStream stream, PsLoadOptions options) throws IOException {
    // One byte past the limit is enough for the library to refuse it.
    long most = Math.min(context.limit(Limit.PARSE_BYTES), Integer.MAX_VALUE - 1) + 1;
    try (Call call = new Call()) {
      // Pages that are never written cost nothing, whereas a growing array would be held twice.
      Pointer contents = call.allocate(most, 1);
      byte[] chunk = new byte[1 << 16];
      long size = 0;
      for (int count; (count = stream.readNBytes(chunk, 0, (int) Math.min(chunk.length, most - size))) > 0;) {
        Native.copy_from_array(chunk, ElementType.INT8.code(), count, contents.plus(size));
        size += count;
      }
      return parse(call, context, contents, size, options);
    }
  }

  public static PsModel parse(Context context, byte[] contents, PsLoadOptions options) {
    try (Call call = new Call()) {
      return parse(call, context, call.copy(contents), contents.length, options);
    }
  }

  private static PsModel parse(Call call, Context context, Pointer contents, long size, PsLoadOptions options) {
    Pointer slot = call.word();
    Native.ps_model_parse(call.context(context), contents, size, options.toNative(call), slot);
    return new PsModel(slot, context);
  }

  /** An empty model. Add the skin first, then other membranes, objects and rules. */
  public static PsModel create() {
    try (Call call = new Call()) {
      Pointer slot = call.word();
      Native.ps_model_create(slot);
      return new PsModel(slot, Context.DEFAULT);
    }
  }

  /** An empty model of any kind. In a tissue or a spiking system, the first membrane is the environment. Since 1.1. */
  public static PsModel create(Kind kind) {
    int code = kind.code();
    PsModel model = create();
    try (Call call = new Call()) {
      Native.ps_model_set_kind(call.write(model), code);
    }
    return model;
  }

  /** An independent copy, for giving one model several inputs. */
  public PsModel copy() {
    try (Call call = new Call()) {
      Pointer slot = call.word();
      Native.ps_model_copy(call.read(this), slot);
      return new PsModel(slot, context());
    }
  }

  // ---- Building ----

  /** Adds the outermost membrane, and returns its number, which is 0. */
  public int addSkin(String label, Charge charge) { return addMembrane(Native.PS_NONE, label, charge); }

  /** Adds the last child of {@code parent}, and returns its number. */
  public int addMembrane(int parent, String label, Charge charge) {
    try (Call call = new Call()) {
      Pointer number = call.word();
      Native.ps_model_add_membrane(call.write(this), parent, call.text(label), charge.code(), number);
      return number.ints(1)[0];
    }
  }

  /** Puts more objects into one membrane. */
  public void addObjects(int membrane, Map<String, ? extends Number> objects) {
    try (Call call = new Call()) {
      Terms terms = Terms.of(call, objects);
      Native.ps_model_add_objects(call.write(this), membrane, terms.objects, terms.counts, terms.size);
    }
  }

  /** Adds a multiset in P-Lingua's notation, such as "x{1,2}, fuel*30", to every membrane that has the label. */
  public void addInput(String label, String multiset) {
    try (Call call = new Call()) {
      Native.ps_model_add_input(call.context(context()), call.write(this), call.text(label), call.text(multiset));
    }
  }

  /** Adds {@code [trigger --> products]'label}. Rules are chosen in the order they were added. */
  public void addEvolution(String label, Charge charge, String trigger, Map<String, ? extends Number> products) {
    addEvolution(label, charge, trigger, charge, products);
  }

  /** Adds an evolution rule that can change the charge. */
  public void addEvolution(
      String label, Charge charge, String trigger, Charge newCharge, Map<String, ? extends Number> products) {
    try (Call call = new Call()) {
      Terms terms = Terms.of(call, products);
      Native.ps_model_add_evolution(call.write(this), call.text(label), charge.code(), call.text(trigger),
          newCharge.code(), terms.objects, terms.counts, terms.size);
    }
  }

  /** Adds {@code trigger []'label --> [product]}. In any kind of rule, a null product means no product. */
  public void addSendIn(String label, Charge charge, String trigger, Charge newCharge, String product) {
    try (Call call = new Call()) {
      Native.ps_model_add_send_in(
          call.write(this), call.text(label), charge.code(), call.text(trigger), newCharge.code(), call.text(product));
    }
  }

  /** Adds {@code [trigger]'label --> [] product}. */
  public void addSendOut(String label, Charge charge, String trigger, Charge newCharge, String product) {
    try (Call call = new Call()) {
      Native.ps_model_add_send_out(
          call.write(this), call.text(label), charge.code(), call.text(trigger), newCharge.code(), call.text(product));
    }
  }

  /** Adds {@code [trigger]'label --> product}. */
  public void addDissolution(String label, Charge charge, String trigger, String product) {
    try (Call call = new Call()) {
      Native.ps_model_add_dissolution(
          call.write(this), call.text(label), charge.code(), call.text(trigger), call.text(product));
    }
  }

  /** Adds {@code [trigger]'label --> [product] [secondProduct]}. */
  public void addDivision(String label, Charge charge, String trigger, Charge newCharge, String product,
      Charge secondCharge, String secondProduct) {
    try (Call call = new Call()) {
      Native.ps_model_add_division(call.write(this), call.text(label), charge.code(), call.text(trigger),
          newCharge.code(), call.text(product), secondCharge.code(), call.text(secondProduct));
    }
  }

  /** Adds rules of the model's kind in P-Lingua's notation, separated by semicolons. Since 1.1. */
  public void addRules(String rules) {
    try (Call call = new Call()) {
      Native.ps_model_add_rules(call.context(context()), call.write(this), call.text(rules));
    }
  }

  /** Sets which evolution rule decides a membrane's charge, in place of what the model's source implies. Since 1.1. */
  public void setChargeRule(ChargeRule rule) {
    try (Call call = new Call()) {
      Native.ps_model_set_charge_rule(call.write(this), rule.code());
    }
  }

  /** Sets the rounds in which DCBA shares objects out in a probabilistic model. A new model has 1. Since 1.1. */
  public void setRounds(int rounds) {
    try (Call call = new Call()) {
      Native.ps_model_set_rounds(call.write(this), rounds);
    }
  }

  /** The synapses, input and output of a spiking model. A change to them is a change to this model. Since 1.1. */
  public PsNetwork network() { return new PsNetwork(this); }

  /** A multiset as the arrays that C functions take. */
  record Terms(Pointer objects, Pointer counts, int size) {
    static Terms of(Call call, Map<String, ? extends Number> multiset) {
      Map<String, Number> fixed = new LinkedHashMap<>(multiset);
      long[] counts = fixed.values().stream().mapToLong(Number::longValue).toArray();
      return new Terms(call.texts(fixed.keySet()), call.copy(counts), counts.length);
    }
  }

  // ---- Reading back ----

  /** The kind of P system. Since 1.1. */
  public Kind kind() {
    try (Call call = new Call()) {
      Pointer kind = call.word();
      Native.ps_model_get_kind(call.read(this), kind);
      return Kind.of(kind.ints(1)[0]);
    }
  }

  /** Which evolution rule decides a membrane's charge. Since 1.1. */
  public ChargeRule chargeRule() {
    try (Call call = new Call()) {
      Pointer rule = call.word();
      Native.ps_model_get_charge_rule(call.read(this), rule);
      return ChargeRule.of(rule.ints(1)[0]);
    }
  }

  /** The paths of the files that {@code @include} read. Since 1.1. */
  public List<String> includedFiles() {
    try (Call call = new Call()) {
      Pointer model = call.read(this);
      return PsParts.texts(file -> Native.ps_model_included_file(model, file));
    }
  }

  /**
   * Whether the two models have the same initial membranes and the same rules, in the same order. Source lines and the
   * charge rule are not compared. Since 1.1.
   */
  public boolean contentEquals(PsModel other) {
    try (Call call = new Call()) {
      Pointer equal = call.word();
      Native.ps_model_equals(call.read(this), call.read(other), equal);
      return equal.ints(1)[0] != 0;
    }
  }

  /** The alphabet: the names of all objects. */
  public List<String> objects() {
    return list(ps_model_info_t::getObjects, model -> index -> Native.ps_model_object_name(model, index).text());
  }

  public List<String> labels() {
    return list(ps_model_info_t::getLabels, model -> index -> Native.ps_model_label_name(model, index).text());
  }

  /** The initial configuration. */
  public List<PsMembrane> membranes() {
    return list(ps_model_info_t::getMembranes, model -> index -> PsParts.membrane(model, index));
  }

  /** The rules, in the order in which a step tries them. A trace numbers the rules in this order. */
  public List<PsRule> rules() { return list(ps_model_info_t::getRules, model -> index -> PsParts.rule(model, index)); }

  /** One of {@link #rules()}. */
  public PsRule rule(int index) {
    try (Call call = new Call()) {
      return PsParts.rule(call.read(this), index);
    }
  }

  private <T> List<T> list(ToLongFunction<ps_model_info_t> size, Function<Pointer, IntFunction<T>> items) {
    try (Call call = new Call()) {
      Pointer model = call.read(this);
      var info = new ps_model_info_t(call);
      Native.ps_model_get_info(model, info);
      return IntStream.range(0, Pointer.length(size.applyAsLong(info))).mapToObj(items.apply(model)).toList();
    }
  }

  // ---- Saving and testing ----

  /** Writes the format that the extension names: .pli, .xml or .bin. A model that the format cannot hold is refused. */
  public void save(Path file) { save(file, Format.AUTO); }

  public void save(Path file, Format format) {
    try (Call call = new Call()) {
      Native.ps_model_save(call.context(context()), call.read(this), call.text(file), format.code());
    }
  }

  /** The contents that {@link #save} would write. */
  public byte[] toBytes(Format format) {
    try (Call call = new Call()) {
      Pointer context = call.context(context());
      Pointer model = call.read(this);
      return call.bytesFrom(
          (out, room, size) -> Native.ps_model_serialize(context, model, format.code(), out, room, size));
    }
  }

  /**
   * Tests confluence: runs the model with random choices and seeds from {@code firstSeed} up, and counts the answers.
   * {@code maxSteps} may be {@link PsSystem#UNTIL_HALTED}.
   */
  public Tally tally(long firstSeed, long runs, long maxSteps) {
    try (Call call = new Call()) {
      var tally = new ps_tally_t(call);
      Native.ps_model_tally(call.context(context()), call.read(this), firstSeed, runs, maxSteps, tally);
      return Tally.of(tally);
    }
  }

  // Generated from the C headers: Format, Kind, ChargeRule and Tally.
}
