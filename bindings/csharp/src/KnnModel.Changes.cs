using System.Collections;

namespace GpuAlgo;

// Adding, removing and selecting rows.
public sealed unsafe partial class KnnModel
{
    private delegate void Change(Call call, void* context, void* model, void** changed);

    /// <summary>The id of each row, in rising order. Since 1.1.</summary>
    public long[] GetIds()
    {
        using var call = new Call();
        Native.knn_model_get_ids(call.Read(this), call.Output(out long[] ids, Info.Rows));
        return ids;
    }

    /// <summary>The name of the row with this id, or null. Names come from a table's id column. Since 1.1.</summary>
    public string? GetRowName(long id)
    {
        using var call = new Call();
        return Call.String(Native.knn_model_row_name(call.Read(this), id));
    }

    /// <summary>
    /// A new model with these rows too, which get the ids from <c>Info.NextId</c> on. This model stays as it is, and
    /// the two share rows and indexes. Scaling is not learnt again. Since 1.1.
    /// </summary>
    public KnnModel Add(KnnRows rows, CancellationToken cancellation = default)
    {
        using var pinning = new Call();
        return rows.Pin(pinning, pinned => Changed(
            cancellation, (_, context, model, changed) => Native.knn_model_add(context, model, pinned, changed)));
    }

    /// <summary>A new model with the rows of a table that was read for this model. Since 1.1.</summary>
    public KnnModel Add(KnnTable table, CancellationToken cancellation = default) =>
        Changed(cancellation, (call, context, model, changed) =>
            Native.knn_model_add_table(context, model, call.Read(table), changed));

    /// <summary>A new model without the rows that have these ids. Since 1.1.</summary>
    public KnnModel Remove(long[] ids, CancellationToken cancellation = default) =>
        Changed(cancellation, (call, context, model, changed) =>
            Native.knn_model_remove(context, model, call.Copy<long>(ids), ids.Length, changed));

    /// <summary>A new model without the rows that have these names. Since 1.1.</summary>
    public KnnModel RemoveNamed(IEnumerable<string> names, CancellationToken cancellation = default) =>
        Changed(cancellation, (call, context, model, changed) =>
        {
            nint[] texts = [.. names.Select(name => (nint)call.Text(name))];
            Native.knn_model_remove_named(context, model, call.Copy<nint>(texts), texts.Length, changed);
        });

    /// <summary>A new model without the rows that a text file lists, by name or else by id. Since 1.1.</summary>
    public KnnModel RemoveListed(string path, CancellationToken cancellation = default) =>
        Changed(cancellation, (call, context, model, changed) =>
            Native.knn_model_remove_listed(context, model, call.Text(path), changed));

    /// <summary>
    /// A new model of only the rows whose bits are set. There is a bit for each id below <c>Info.NextId</c>. Since 1.1.
    /// </summary>
    public KnnModel Select(BitArray allowed, CancellationToken cancellation = default) =>
        Changed(cancellation, (call, context, model, changed) =>
        {
            byte* bitmap = call.Output(out byte[] bytes, (allowed.Length + 7L) / 8);
            allowed.CopyTo(bytes, 0);
            Native.knn_model_select(context, model, bitmap, allowed.Length, changed);
        });

    /// <summary>
    /// A new model of only the rows with this text in an attribute column, the id column or the classes. Since 1.1.
    /// </summary>
    public KnnModel SelectWhere(string column, string value, CancellationToken cancellation = default) =>
        Changed(cancellation, (call, context, model, changed) =>
            Native.knn_model_select_where(context, model, call.Text(column), call.Text(value), changed));

    private KnnModel Changed(CancellationToken cancellation, Change change)
    {
        using var call = new Call();
        void* changed;
        change(call, call.Context(Context, cancellation), call.Read(this), &changed);
        return new KnnModel(changed, Context);
    }
}
