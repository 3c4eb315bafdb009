// The one matrix instruction that the filter uses.
#pragma once

#include <cuda_runtime.h>

#include <cstdint>

namespace gpualgo::knn {

// Adds the product of 16 rows and 8 queries over 16 columns, for a whole warp. Lane l holds the sums of rows l / 4
// (in 0 and 1) and l / 4 + 8 (in 2 and 3), with queries 2 (l % 4) (in 0 and 2) and 2 (l % 4) + 1 (in 1 and 3).
__device__ inline void multiply_add(float (&sums)[4], const uint4& rows, uint32_t queries_low, uint32_t queries_high) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
               : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
               : "r"(rows.x), "r"(rows.y), "r"(rows.z), "r"(rows.w), "r"(queries_low), "r"(queries_high));
#elif defined(__CUDA_ARCH__)
  // Turing takes 8 columns at a time, from the same registers.
  asm volatile(
      "mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5}, {%8}, {%0,%1,%2,%3};\n\t"
      "mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%6,%7}, {%9}, {%0,%1,%2,%3};"
      : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
      : "r"(rows.x), "r"(rows.y), "r"(rows.z), "r"(rows.w), "r"(queries_low), "r"(queries_high));
#endif
}

}  // namespace gpualgo::knn
