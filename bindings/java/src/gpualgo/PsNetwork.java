package gpualgo;

import java.nio.file.Path;
import java.util.List;
import java.util.stream.LongStream;

/**
 * The synapses, input and output of a spiking model, from {@link PsModel#network()}. Since 1.1.
 *
 * <p>Membrane 0 is the environment, and its children are the neurons. A spike is the object "a". Add neurons, spikes
 * and rules through the model.
 */
public final class PsNetwork {
  private final PsModel model;

  PsNetwork(PsModel model) { this.model = model; }

  /** Adds a synapse from each neuron {@code sources[i]} to {@code targets[i]}, by their numbers as membranes. */
  public void addSynapses(int[] sources, int[] targets) {
    requireSameLength("sources", sources.length, "targets", targets.length);
    try (Call call = new Call()) {
      Native.ps_model_add_synapses(call.write(model), call.copy(sources), call.copy(targets), sources.length);
    }
  }

  /** Chooses the neuron that gets the input train; null means none. */
  public void setInputNeuron(String label) {
    try (Call call = new Call()) {
      Native.ps_model_set_input_neuron(call.write(model), call.text(label));
    }
  }

  /** Replaces the input train with a count of spikes for each step, from step 1 on. */
  public void setInputTrain(long... spikes) {
    setInputTrain(LongStream.rangeClosed(1, spikes.length).toArray(), spikes);
  }

  /** Replaces the input train: {@code spikes[i]} spikes arrive at the end of step {@code steps[i]}, counted from 1. */
  public void setInputTrain(long[] steps, long[] spikes) {
    requireSameLength("steps", steps.length, "spikes", spikes.length);
    try (Call call = new Call()) {
      Native.ps_model_set_input_train(call.write(model), call.copy(steps), call.copy(spikes), steps.length);
    }
  }

  /** Replaces the input train with that of a file. */
  public void loadInputTrain(Path file) {
    try (Call call = new Call()) {
      Native.ps_model_load_input_train(call.context(model.context()), call.write(model), call.text(file));
    }
  }

  /** Replaces the output neurons with those whose labels match. "out" and "out{*}" both match out{3}. */
  public void setOutputNeurons(String... patterns) {
    try (Call call = new Call()) {
      Native.ps_model_set_output_neurons(call.write(model), call.text(String.join(",", patterns)));
    }
  }

  /** The labels of the neurons that {@link PsSystem#trains()} records. */
  public List<String> outputNeurons() {
    try (Call call = new Call()) {
      Pointer handle = call.read(model);
      return PsParts.texts(output -> Native.ps_model_output_neuron(handle, output));
    }
  }

  private static void requireSameLength(String one, int length, String other, int otherLength) {
    if (length != otherLength) {
      throw new IllegalArgumentException("there are " + length + " " + one + ", but " + otherLength + " " + other);
    }
  }
}
