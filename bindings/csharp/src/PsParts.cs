namespace GpuAlgo;

/// <summary>Turns the names, multisets, membranes and rules of native objects into collections and records.</summary>
internal static unsafe class PsParts
{
    private delegate void TermReader(int* objects, long* counts, long capacity, long* size);

    /// <summary>The texts of a C function that counts from 0, and gives NULL past the last.</summary>
    public static List<string> Texts(Func<int, string?> numbered)
    {
        var texts = new List<string>();
        while (numbered(texts.Count) is { } text) texts.Add(text);
        return texts;
    }

    public static Dictionary<string, long> Named(
        ReadOnlySpan<int> objects, ReadOnlySpan<long> counts, Func<int, string> nameOf)
    {
        var multiset = new Dictionary<string, long>(objects.Length);
        for (int i = 0; i < objects.Length; ++i) multiset[nameOf(objects[i])] = counts[i];
        return multiset;
    }

    public static string ObjectName(void* model, int id) => Call.String(Native.ps_model_object_name(model, id))!;

    public static string LabelName(void* model, int id) => Call.String(Native.ps_model_label_name(model, id))!;

    private static Dictionary<string, long> Multiset(Call call, void* model, TermReader read)
    {
        long size;
        read(null, null, 0, &size);
        read(call.Output(out int[] objects, size), call.Output(out long[] counts, size), size, &size);
        return Named(objects, counts, id => ObjectName(model, id));
    }

    private static Dictionary<string, long> Single(void* model, int id) =>
        id == Native.PS_NONE ? [] : new() { [ObjectName(model, id)] = 1 };

    public static PsMembrane MembraneOf(void* model, int index)
    {
        using var call = new Call();
        var info = new ps_initial_membrane_t(call);
        Native.ps_model_get_membrane(model, index, info);
        var objects = Multiset(
            call, model,
            (ids, counts, room, size) => Native.ps_model_get_objects(model, index, ids, counts, room, size));
        return new PsMembrane(index, info.Parent, LabelName(model, info.Label), (Charge)info.Charge, objects);
    }

    public static PsRule RuleOf(void* model, int index)
    {
        using var call = new Call();
        var rule = new ps_rule_t(call);
        Native.ps_model_get_rule(model, index, rule);
        string text = call.TextFrom(
            (bytes, room, size) => Native.ps_model_get_rule_text(model, index, bytes, room, size));
        TermReader evolved = (ids, counts, capacity, size) =>
            Native.ps_model_get_products(model, index, ids, counts, capacity, size);
        var products = rule.Kind == Native.PS_RULE_EVOLUTION
            ? Multiset(call, model, evolved)
            : Single(model, rule.Product);
        return new PsRule(
            (PsRuleKind)rule.Kind, LabelName(model, rule.Label), (Charge)rule.Charge,
            rule.Trigger == Native.PS_NONE ? "" : ObjectName(model, rule.Trigger),
            (Charge)rule.NewCharge, products, (Charge)rule.SecondCharge, Single(model, rule.SecondProduct),
            text, Call.String(rule.File), rule.Line);
    }
}
