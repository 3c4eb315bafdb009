namespace GpuAlgo;

/// <summary>The synapses, input and output of a spiking model, from <see cref="PsModel.Network"/>. Since 1.1.</summary>
/// <remarks>
/// Membrane 0 is the environment, and its children are the neurons. A spike is the object "a". Add neurons, spikes and
/// rules through the model.
/// </remarks>
public sealed unsafe class PsNetwork
{
    private readonly PsModel model;

    internal PsNetwork(PsModel model) => this.model = model;

    /// <summary>Adds a synapse from each source to its target, by their numbers as membranes.</summary>
    public void AddSynapses(ReadOnlySpan<int> sources, ReadOnlySpan<int> targets)
    {
        ArgumentOutOfRangeException.ThrowIfNotEqual(targets.Length, sources.Length);
        using var call = new Call();
        fixed (int* from = sources, to = targets)
        {
            Native.ps_model_add_synapses(call.Write(model), from, to, sources.Length);
        }
    }

    /// <summary>Chooses the neuron that gets the input train; null means none.</summary>
    public void SetInputNeuron(string? label)
    {
        using var call = new Call();
        Native.ps_model_set_input_neuron(call.Write(model), call.Text(label));
    }

    /// <summary>Replaces the input train with a count of spikes for each step, from step 1 on.</summary>
    public void SetInputTrain(ReadOnlySpan<long> spikes) =>
        SetInputTrain([.. Enumerable.Range(1, spikes.Length)], spikes);

    /// <summary>
    /// Replaces the input train: each count of spikes arrives at the end of its step, counted from 1.
    /// </summary>
    public void SetInputTrain(ReadOnlySpan<long> steps, ReadOnlySpan<long> spikes)
    {
        ArgumentOutOfRangeException.ThrowIfNotEqual(spikes.Length, steps.Length);
        using var call = new Call();
        fixed (long* times = steps, counts = spikes)
        {
            Native.ps_model_set_input_train(call.Write(model), times, counts, steps.Length);
        }
    }

    /// <summary>Replaces the input train with that of a file.</summary>
    public void LoadInputTrain(string path, CancellationToken cancellation = default)
    {
        using var call = new Call();
        Native.ps_model_load_input_train(call.Context(model.Context, cancellation), call.Write(model), call.Text(path));
    }

    /// <summary>
    /// Replaces the output neurons with those whose labels match. "out" and "out{*}" both match out{3}.
    /// </summary>
    public void SetOutputNeurons(params string[] patterns)
    {
        using var call = new Call();
        Native.ps_model_set_output_neurons(call.Write(model), call.Text(string.Join(',', patterns)));
    }

    /// <summary>The labels of the neurons that <see cref="PsSystem.GetTrains"/> records.</summary>
    public IReadOnlyList<string> GetOutputNeurons()
    {
        using var call = new Call();
        void* handle = call.Read(model);
        return PsParts.Texts(output => Call.String(Native.ps_model_output_neuron(handle, output)));
    }
}
