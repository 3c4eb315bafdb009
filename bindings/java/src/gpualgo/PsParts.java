package gpualgo;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** Turns the names, multisets, membranes and rules of native objects into Java's collections and records. */
final class PsParts {
  private PsParts() {}

  /** The texts of a C function that counts from 0, and gives NULL past the last. */
  static List<String> texts(IntFunction<Pointer> numbered) {
    return IntStream.iterate(0, number -> number + 1)
        .mapToObj(number -> numbered.apply(number).text())
        .takeWhile(Objects::nonNull)
        .toList();
  }

  private interface TermReader {
    void read(Pointer objects, Pointer counts, long capacity, Pointer size);
  }

  private static Map<String, Long> multiset(Call call, Pointer model, TermReader reader) {
    Pointer found = call.word();
    reader.read(Pointer.NULL, Pointer.NULL, 0, found);
    int size = Pointer.length(found.asLong());
    Pointer objects = call.output(size, Integer.BYTES);
    Pointer counts = call.output(size, Long.BYTES);
    reader.read(objects, counts, size, found);
    return named(objects.ints(size), counts.longs(size), 0, size, id -> Native.ps_model_object_name(model, id).text());
  }

  static Map<String, Long> named(int[] objects, long[] counts, int from, int to, IntFunction<String> nameOf) {
    Map<String, Long> multiset = new LinkedHashMap<>();
    for (int i = from; i < to; ++i) multiset.put(nameOf.apply(objects[i]), counts[i]);
    return Collections.unmodifiableMap(multiset);
  }

  private static Map<String, Long> single(Pointer model, int object) {
    return object == Native.PS_NONE ? Map.of() : Map.of(Native.ps_model_object_name(model, object).text(), 1L);
  }

  static PsMembrane membrane(Pointer model, int index) {
    try (Call call = new Call()) {
      var info = new ps_initial_membrane_t(call);
      Native.ps_model_get_membrane(model, index, info);
      TermReader contents =
          (ids, counts, room, size) -> Native.ps_model_get_objects(model, index, ids, counts, room, size);
      return new PsMembrane(index, info.getParent(), Native.ps_model_label_name(model, info.getLabel()).text(),
          Charge.of(info.getCharge()), multiset(call, model, contents));
    }
  }

  static PsRule rule(Pointer model, int index) {
    try (Call call = new Call()) {
      var rule = new ps_rule_t(call);
      Native.ps_model_get_rule(model, index, rule);
      String text = call.textFrom((out, room, size) -> Native.ps_model_get_rule_text(model, index, out, room, size));
      TermReader evolved =
          (ids, counts, room, size) -> Native.ps_model_get_products(model, index, ids, counts, room, size);
      PsRule.Kind kind = PsRule.Kind.of(rule.getKind());
      return new PsRule(kind, Native.ps_model_label_name(model, rule.getLabel()).text(), Charge.of(rule.getCharge()),
          Native.ps_model_object_name(model, rule.getTrigger()).text(), Charge.of(rule.getNewCharge()),
          kind == PsRule.Kind.EVOLUTION ? multiset(call, model, evolved) : single(model, rule.getProduct()),
          Charge.of(rule.getSecondCharge()), single(model, rule.getSecondProduct()), text, rule.getFile().text(),
          rule.getLine());
    }
  }
}
