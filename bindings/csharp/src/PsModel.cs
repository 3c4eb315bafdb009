using System.Text;

namespace GpuAlgo;

/// <summary>
/// A P system before it runs. Read one from P-Lingua source or from pLinguaCore's XML or binary,
/// or build one by calls; <see cref="PsSystem"/> runs it.
/// </summary>
public sealed unsafe class PsModel : NativeObject
{
    internal PsModel(void* pointer, Context? context) : base(pointer, &Native.ps_model_destroy, context) { }

    /// <summary>Reads a file in any of the formats.</summary>
    public static PsModel Load(
        string path, PsLoadOptions? options = null, Context? context = null, CancellationToken cancellation = default)
    {
        using var call = new Call();
        void* model;
        Native.ps_model_load(call.Context(context, cancellation), call.Text(path), options?.ToNative(call), &model);
        return new PsModel(model, context);
    }

    /// <summary>Reads a file's contents, in any of the formats.</summary>
    public static PsModel Parse(
        ReadOnlySpan<byte> contents, PsLoadOptions? options = null, Context? context = null,
        CancellationToken cancellation = default)
    {
        using var call = new Call();
        void* model;
        fixed (byte* bytes = contents)
        {
            Native.ps_model_parse(
                call.Context(context, cancellation), bytes, contents.Length, options?.ToNative(call), &model);
        }
        return new PsModel(model, context);
    }

    /// <summary>Reads P-Lingua source or XML.</summary>
    public static PsModel Parse(
        string text, PsLoadOptions? options = null, Context? context = null,
        CancellationToken cancellation = default)
    {
        PsModel model = Parse(Encoding.UTF8.GetBytes(text), options, context?.ForStrings, cancellation);
        model.Context = context ?? Context.Default;
        return model;
    }

    /// <summary>Reads the rest of a stream, and leaves it open.</summary>
    public static PsModel Parse(
        Stream stream, PsLoadOptions? options = null, Context? context = null, CancellationToken cancellation = default)
    {
        long limit = (context ?? Context.Default).GetLimit(Limit.ParseBytes);
        // One byte past the limit is enough for the library to refuse it.
        int most = (int)Math.Min(limit, int.MaxValue - 1) + 1;
        using var call = new Call();
        // Pages that are never written cost nothing, whereas a growing array would be held twice.
        var room = new Span<byte>(call.Allocate(most), most);
        int size = 0;
        for (int count; size < most && (count = stream.Read(room.Slice(size, Math.Min(most - size, 1 << 16)))) > 0;)
        {
            size += count;
        }
        return Parse(room[..size], options, context, cancellation);
    }

    /// <summary>An empty model. Add the skin first, then other membranes, objects and rules.</summary>
    public static PsModel Create()
    {
        void* model;
        Native.ps_model_create(&model);
        return new PsModel(model, null);
    }

    /// <summary>
    /// An empty model of any kind. In a tissue or a spiking system, the first membrane is the environment. Since 1.1.
    /// </summary>
    public static PsModel Create(PsModelKind kind)
    {
        PsModel model = Create();
        using var call = new Call();
        Native.ps_model_set_kind(call.Write(model), (int)kind);
        return model;
    }

    /// <summary>An independent copy, for giving one model several inputs.</summary>
    public PsModel Copy()
    {
        using var call = new Call();
        void* model;
        Native.ps_model_copy(call.Read(this), &model);
        return new PsModel(model, Context);
    }

    // ---- Building ----

    /// <summary>Adds the outermost membrane, and returns its number, which is 0.</summary>
    public int AddSkin(string label, Charge charge = Charge.Neutral) => AddMembrane(Native.PS_NONE, label, charge);

    /// <summary>Adds the last child of a membrane, and returns its number.</summary>
    public int AddMembrane(int parent, string label, Charge charge = Charge.Neutral)
    {
        using var call = new Call();
        int number;
        Native.ps_model_add_membrane(call.Write(this), parent, call.Text(label), (int)charge, &number);
        return number;
    }

    /// <summary>Puts more objects into one membrane.</summary>
    public void AddObjects(int membrane, IEnumerable<KeyValuePair<string, long>> objects)
    {
        using var call = new Call();
        int size = CopyTerms(call, objects, out nint* names, out long* counts);
        Native.ps_model_add_objects(call.Write(this), membrane, names, counts, size);
    }

    /// <summary>
    /// Adds a multiset in P-Lingua's notation, such as "x{1,2}, fuel*30", to every membrane that has the label.
    /// </summary>
    public void AddInput(string label, string multiset)
    {
        using var call = new Call();
        Native.ps_model_add_input(call.Context(Context), call.Write(this), call.Text(label), call.Text(multiset));
    }

    /// <summary>Adds rules of the model's kind in P-Lingua's notation, separated by semicolons. Since 1.1.</summary>
    public void AddRules(string rules)
    {
        using var call = new Call();
        Native.ps_model_add_rules(call.Context(Context), call.Write(this), call.Text(rules));
    }

    /// <summary>The kind of P system. Since 1.1.</summary>
    public PsModelKind Kind
    {
        get
        {
            using var call = new Call();
            int kind;
            Native.ps_model_get_kind(call.Read(this), &kind);
            return (PsModelKind)kind;
        }
    }

    /// <summary>Adds <c>[trigger --> products]'label</c>. Rules are chosen in the order they were added.</summary>
    public void AddEvolution(
        string label, Charge charge, string trigger, IEnumerable<KeyValuePair<string, long>> products,
        Charge? newCharge = null)
    {
        using var call = new Call();
        int size = CopyTerms(call, products, out nint* names, out long* counts);
        Native.ps_model_add_evolution(
            call.Write(this), call.Text(label), (int)charge, call.Text(trigger), (int)(newCharge ?? charge), names,
            counts, size);
    }

    /// <summary>
    /// Adds <c>trigger []'label --> [product]</c>. In any kind of rule, a null product means no product.
    /// </summary>
    public void AddSendIn(string label, Charge charge, string trigger, Charge newCharge, string? product)
    {
        using var call = new Call();
        Native.ps_model_add_send_in(
            call.Write(this), call.Text(label), (int)charge, call.Text(trigger), (int)newCharge, call.Text(product));
    }

    /// <summary>Adds <c>[trigger]'label --> [] product</c>.</summary>
    public void AddSendOut(string label, Charge charge, string trigger, Charge newCharge, string? product)
    {
        using var call = new Call();
        Native.ps_model_add_send_out(
            call.Write(this), call.Text(label), (int)charge, call.Text(trigger), (int)newCharge, call.Text(product));
    }

    /// <summary>Adds <c>[trigger]'label --> product</c>.</summary>
    public void AddDissolution(string label, Charge charge, string trigger, string? product)
    {
        using var call = new Call();
        Native.ps_model_add_dissolution(
            call.Write(this), call.Text(label), (int)charge, call.Text(trigger), call.Text(product));
    }

    /// <summary>Adds <c>[trigger]'label --> [product] [secondProduct]</c>.</summary>
    public void AddDivision(
        string label, Charge charge, string trigger, Charge newCharge, string? product, Charge secondCharge,
        string? secondProduct)
    {
        using var call = new Call();
        Native.ps_model_add_division(
            call.Write(this), call.Text(label), (int)charge, call.Text(trigger), (int)newCharge, call.Text(product),
            (int)secondCharge, call.Text(secondProduct));
    }

    /// <summary>
    /// Which evolution rule decides a membrane's charge. The model's source implies the first value. Since 1.1.
    /// </summary>
    public PsChargeRule ChargeRule
    {
        get
        {
            using var call = new Call();
            int rule;
            Native.ps_model_get_charge_rule(call.Read(this), &rule);
            return (PsChargeRule)rule;
        }
        set
        {
            using var call = new Call();
            Native.ps_model_set_charge_rule(call.Write(this), (int)value);
        }
    }

    /// <summary>
    /// Sets the rounds in which DCBA shares objects out in a probabilistic model. A new model has 1. Since 1.1.
    /// </summary>
    public void SetRounds(int rounds)
    {
        using var call = new Call();
        Native.ps_model_set_rounds(call.Write(this), rounds);
    }

    /// <summary>
    /// The synapses, input and output of a spiking model. A change to them is a change to this model. Since 1.1.
    /// </summary>
    public PsNetwork Network => new(this);

    /// <summary>Copies a multiset into the arrays that C functions take, and returns their length.</summary>
    internal static int CopyTerms(
        Call call, IEnumerable<KeyValuePair<string, long>> multiset, out nint* names, out long* counts)
    {
        KeyValuePair<string, long>[] terms = [.. multiset];
        names = call.Copy<nint>([.. terms.Select(term => (nint)call.Text(term.Key))]);
        counts = call.Copy<long>([.. terms.Select(term => term.Value)]);
        return terms.Length;
    }

    // ---- Reading back ----

    /// <summary>The paths of the files that <c>@include</c> read. Since 1.1.</summary>
    public IReadOnlyList<string> GetIncludedFiles()
    {
        using var call = new Call();
        void* model = call.Read(this);
        return PsParts.Texts(file => Call.String(Native.ps_model_included_file(model, file)));
    }

    /// <summary>
    /// Whether the two models have the same initial membranes and the same rules, in the same order. Source lines and
    /// the charge rule are not compared. Since 1.1.
    /// </summary>
    public bool ContentEquals(PsModel other)
    {
        using var call = new Call();
        int equal;
        Native.ps_model_equals(call.Read(this), call.Read(other), &equal);
        return equal != 0;
    }

    /// <summary>The alphabet: the names of all objects.</summary>
    public IReadOnlyList<string> GetObjects() =>
        List(info => info.Objects, (model, id) => PsParts.ObjectName((void*)model, id));

    public IReadOnlyList<string> GetLabels() =>
        List(info => info.Labels, (model, id) => PsParts.LabelName((void*)model, id));

    /// <summary>The initial configuration.</summary>
    public IReadOnlyList<PsMembrane> GetMembranes() =>
        List(info => info.Membranes, (model, index) => PsParts.MembraneOf((void*)model, index));

    /// <summary>The rules, in the order in which a step tries them. A trace numbers the rules in this order.</summary>
    public IReadOnlyList<PsRule> GetRules() =>
        List(info => info.Rules, (model, index) => PsParts.RuleOf((void*)model, index));

    public PsRule GetRule(int index)
    {
        using var call = new Call();
        return PsParts.RuleOf(call.Read(this), index);
    }

    private T[] List<T>(Func<ps_model_info_t, long> size, Func<nint, int, T> item)
    {
        using var call = new Call();
        void* model = call.Read(this);
        var info = new ps_model_info_t(call);
        Native.ps_model_get_info(model, info);
        return [.. Enumerable.Range(0, checked((int)size(info))).Select(index => item((nint)model, index))];
    }

    // ---- Saving and testing ----

    /// <summary>Writes a .pli, .xml or .bin file. A model that the format cannot hold is refused.</summary>
    public void Save(string path, PsFormat format = PsFormat.Auto, CancellationToken cancellation = default)
    {
        using var call = new Call();
        Native.ps_model_save(call.Context(Context, cancellation), call.Read(this), call.Text(path), (int)format);
    }

    /// <summary>The contents that <see cref="Save"/> would write.</summary>
    public byte[] ToBytes(PsFormat format)
    {
        using var call = new Call();
        void* context = call.Context(Context);
        return call.BytesFrom(
            (bytes, room, size) => Native.ps_model_serialize(context, call.Read(this), (int)format, bytes, room, size));
    }

    /// <summary>
    /// Tests confluence: runs the model with random choices and rising seeds, and counts the answers.
    /// </summary>
    public PsTally Tally(
        long runs, long firstSeed = 0, long maxSteps = PsSystem.UntilHalted, CancellationToken cancellation = default)
    {
        using var call = new Call();
        var tally = new ps_tally_t(call);
        Native.ps_model_tally(call.Context(Context, cancellation), call.Read(this), firstSeed, runs, maxSteps, tally);
        return PsTally.Of(tally);
    }
}
