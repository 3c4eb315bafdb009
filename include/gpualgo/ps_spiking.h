/** @file
 * The synapses, input and output of spiking neural P systems. Since 1.1.
 *
 * In a model of PS_MODEL_KIND_SPIKING, membrane 0 is the environment and its children are the neurons, each with a
 * label of its own. A spike is the object "a". Add neurons with ps_model_add_membrane(), spikes with
 * ps_model_add_input() and rules with ps_model_add_rules().
 *
 * On a model of another kind, the functions that change a model fail with GPUALGO_INVALID_ARGUMENT. A call that fails
 * changes nothing. */
#ifndef GPUALGO_PS_SPIKING_H
#define GPUALGO_PS_SPIKING_H

#include "gpualgo.h"
#include "ps.h"

#ifdef __cplusplus
extern "C" {
#endif

/** Adds a synapse from each neuron `sources[i]` to the neuron `targets[i]`, by their numbers as membranes.
 * A model in which a synapse is repeated cannot be run. */
GPUALGO_API gpualgo_status_t ps_model_add_synapses(ps_model_t* model, const int32_t* sources, const int32_t* targets,
                                                   int64_t size);

/** Makes the neuron with this label the one that gets the input train. NULL means none. */
GPUALGO_API gpualgo_status_t ps_model_set_input_neuron(ps_model_t* model, const char* label);

/** Replaces the input train: the input neuron gets `spikes[i]` spikes at the end of step `steps[i]`, counted from 1.
 * Of two entries for one step, the later counts. */
GPUALGO_API gpualgo_status_t ps_model_set_input_train(ps_model_t* model, const int64_t* steps, const int64_t* spikes,
                                                      int64_t size);

/** Replaces the input train with that of a file: a table of steps and spikes, a list with a count for each step, or a
 * line with a 0 or 1 for each step. Fails with GPUALGO_BAD_INPUT and the line. */
GPUALGO_API gpualgo_status_t ps_model_load_input_train(const gpualgo_context_t* context, ps_model_t* model,
                                                       const char* path);

/** Replaces the output neurons with those whose labels match some patterns, separated by commas. "out" and "out{*}"
 * both match out{3}. An empty text means none, and a pattern that matches no neuron is GPUALGO_INVALID_ARGUMENT. */
GPUALGO_API gpualgo_status_t ps_model_set_output_neurons(ps_model_t* model, const char* patterns);

/** The label of an output neuron, counted from 0; NULL past the last. */
GPUALGO_API const char* ps_model_output_neuron(const ps_model_t* model, int32_t output);

/** The train of an output neuron, counted from 0: for each step so far, the digit '1' if it fired and '0' if not.
 * Like snprintf(), the function ends what fits with a zero byte that `out_size` leaves out. */
GPUALGO_API gpualgo_status_t ps_system_get_train(const ps_system_t* system, int32_t output, char* out_text,
                                                 int64_t capacity, int64_t* out_size);

#ifdef __cplusplus
}
#endif
#endif
