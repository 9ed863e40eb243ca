// The lane functions applied to plain arrays, compiled once per instruction set.

#ifndef SHOAL_TESTS_LANES_KERNELS_H_
#define SHOAL_TESTS_LANES_KERNELS_H_

#include "base/isa.h"
#include "shoal/env.h"

enum { SINE, COSINE, SMALL_SINE, SMALL_COSINE, WRAPPED, ROUNDED, NUM_RESULTS };
enum { WIDEST = 6 };

// Each reads the first state column, and has the signature of an env's observe.
typedef struct lanes_kernels {
  // Fills NUM_RESULTS float64 arrays.
  void (*evaluate)(const shoal_data* data, size_t first, size_t count, void* const* outputs);

  // Fills an array of flags for x > 0, and then float32 arrays of widths 1 to WIDEST with x + i.
  void (*store)(const shoal_data* data, size_t first, size_t count, void* const* outputs);
} lanes_kernels;

SHOAL_DECLARE_VARIANTS(lanes_kernels, lanes_kernels);

#endif  // SHOAL_TESTS_LANES_KERNELS_H_
