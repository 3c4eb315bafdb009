// The answers of many short records on a device.
#include <cstring>
#include <type_traits>

#include "mss/backends/cuda/device_values.hpp"
#include "mss/backends/cuda/for_each.cuh"
#include "mss/backends/cuda/kernels.hpp"

namespace gpualgo::mss::gpu {
namespace {

// Neighbouring threads read different cache lines, so each load should fetch as much as it can.
template <class Element, class Summary>
__device__ void append_by_words(const Values& record, Summary& summary) {
  using Sum = decltype(summary.sums.total);
  constexpr int kPerWord = sizeof(uint4) / sizeof(Element);
  const auto* next = static_cast<const Element*>(record.data);
  for (const Element* const end = next + record.length(); next < end;) {
    if (reinterpret_cast<uintptr_t>(next) % sizeof(uint4) != 0 || end - next < kPerWord) {
      summary.append(static_cast<Sum>(record.conversion.units(*next++)));
      continue;
    }
    const uint4 word = __ldg(reinterpret_cast<const uint4*>(next));
    Element elements[kPerWord];
    memcpy(elements, &word, sizeof word);
#pragma unroll
    for (const Element element : elements) summary.append(static_cast<Sum>(record.conversion.units(element)));
    next += kPerWord;
  }
}

// Mapping: a thread for each record. It adds in the narrowest sums that hold a value, and again in 128 bits if those
//          wrapped.
// Cost:    reads every value once, with about twenty integer operations.
struct RecordSolver {
  Values values;
  RecordRanges records;
  Answer* answers;
  unsigned long long* first_extremes;  // As the two numbers of RecordAnswers.

  __device__ void operator()(int64_t record) const {
    const int64_t start = records.layout.start(record);
    const Interval<int64_t> inside = records.of(record);
    const Values part = values.slice(inside.start, inside.length());
    Answer answer{records.layout.start(record + 1) - start};
    const auto fill = [&](const auto& summary) {
      const auto winners = shifted(summary.winners, inside.start - start);
      const double mean =
          static_cast<double>(summary.sums.total) / static_cast<double>(part.length()) / part.conversion.scale;
      answer = {answer.length,   static_cast<int64_t>(summary.sums.best),
                winners.longest, winners.shortest,
                winners.minimal, mean};
    };
    const auto solve_narrowly = [&]<class Element>(const Element* /*elements*/) {
      using Sum = std::conditional_t<std::is_integral_v<Element> && sizeof(Element) <= 4, int32_t, int64_t>;
      BasicPositionSummary<Sum, int32_t> summary;
      append_by_words<Element>(part, summary);
      if (summary.is_exact()) fill(summary);
      return summary.is_exact();
    };
    if (part.length() > 0 && !part.visit(solve_narrowly)) {
      BasicPositionSummary<Wide, int32_t> summary;
#pragma unroll 1
      for (int64_t i = 0; i < part.length(); ++i) summary.append(part[i]);
      fill(summary);
      if (summary.sums.best > kInt64Max) atomicMin(first_extremes, record);
      if (summary.sums.best < -kInt64Max) atomicMin(first_extremes + 1, record);
    }
    answers[record] = answer;
  }
};

struct Gatherer {
  const char* first;
  int64_t stride;
  int64_t* out;

  __device__ void operator()(int64_t i) const { out[i] = *reinterpret_cast<const int64_t*>(first + i * stride); }
};

}  // namespace

RecordAnswers answer_records(const Device& device, const Values& values, const RecordRanges& records) {
  const int64_t count = records.layout.records;
  require_device_memory(device.job(), count * int64_t{sizeof(Answer)}, "the result");
  DeviceBuffer<Answer> answers(device, count);
  const DeviceBuffer<unsigned long long> extremes(device, 2);
  device.fill_bytes(extremes.data(), 0xff, 2 * sizeof(unsigned long long));
  for_each_index(device, count, RecordSolver{values, records, answers.data(), extremes.data()});
  const auto firsts = download(device, extremes.data(), 2);
  return {std::move(answers), static_cast<int64_t>(firsts[0] & kInt64Max), static_cast<int64_t>(firsts[1] & kInt64Max)};
}

void gather(const Device& device, const char* first, int64_t stride, int64_t count, int64_t* out) {
  for_each_index(device, count, Gatherer{first, stride, out});
  device.wait();
}

}  // namespace gpualgo::mss::gpu
