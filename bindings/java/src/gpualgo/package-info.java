/**
 * P systems, exact nearest neighbours and maximum subsequence sums, on CPUs and GPUs.
 *
 * <p>Start from {@link gpualgo.PsModel} and {@link gpualgo.PsSystem}, from {@link gpualgo.KnnModel}, or from {@link
 * gpualgo.Mss}. A {@link gpualgo.Context} chooses the back end and resources.
 *
 * <p>The library's failures are {@link gpualgo.GpuAlgoException}s. Interrupting a thread cancels its call. Objects that
 * hold native memory are {@link gpualgo.NativeObject}s, and should be closed.
 */
package gpualgo;
