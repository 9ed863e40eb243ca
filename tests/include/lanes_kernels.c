#include "include/lanes_kernels.h"

#include "shoal/lanes_math.h"

SHOAL_INLINE void evaluate_lanes(const shoal_data* data, shoal_rows env, shoal_rows row,
                                 void* const* outputs) {
  shoal_lanes x = shoal_load(data->state[0], env);
  shoal_store(outputs[SINE], row, shoal_sin(x));
  shoal_store(outputs[COSINE], row, shoal_cos(x));
  shoal_store(outputs[SMALL_SINE], row, shoal_sincos_small(x).sin);
  shoal_store(outputs[SMALL_COSINE], row, shoal_sincos_small(x).cos);
  shoal_store(outputs[WRAPPED], row, shoal_wrap_angle(x));
  shoal_store(outputs[ROUNDED], row, shoal_round_float32(x));
}

SHOAL_INLINE void store_lanes(const shoal_data* data, shoal_rows env, shoal_rows row,
                              void* const* outputs) {
  shoal_lanes x = shoal_load(data->state[0], env);
  shoal_lanes values[WIDEST] = {x, x + 1, x + 2, x + 3, x + 4, x + 5};
  shoal_store_flags(outputs[0], row, x > 0);
  for (size_t width = 1; width <= WIDEST; width++) {
    shoal_store_float32(outputs[width], row, values, width);
  }
}

SHOAL_SWEEP(evaluate, evaluate_lanes, void* const*)
SHOAL_SWEEP(store, store_lanes, void* const*)

const lanes_kernels SHOAL_VARIANT(lanes_kernels) = {evaluate, store};
