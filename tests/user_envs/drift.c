// An env in the full form, with columns, lanes, a model and a renderer.

#include <stdlib.h>

#include "shoal/lanes_math.h"

static void reset(const shoal_data* data, size_t row, const shoal_option* options) {
  double start = shoal_random_uniform(&data->random[row], -1, 1);
  ((double*)data->state[0])[row] = options[0].number + start;
}

SHOAL_INLINE void step_lanes(const shoal_data* data, shoal_rows env, shoal_rows row,
                             const shoal_transition* io) {
  shoal_lanes x = shoal_load(data->state[0], env);
  x += shoal_load(io->action, row) * shoal_load_param(data, 0, env) + 0.1 * shoal_sincos(x).sin;
  shoal_store(data->state[0], env, x);
  shoal_store(io->reward, row, x * *(const double*)data->model);
  shoal_store_flags(io->terminated, row, shoal_abs(x) > 3);
}

SHOAL_SWEEP(step, step_lanes, const shoal_transition*)

static void observe(const shoal_data* data, size_t first, size_t count, void* const* outputs) {
  const double* x = (const double*)data->state[0] + first;
  for (size_t i = 0; i < count; i++) ((double*)outputs[0])[i] = x[i];
  for (size_t i = 0; i < count; i++) ((int32_t*)outputs[1])[i] = SHOAL_LANES;
}

static void render(const shoal_data* data, size_t row, uint8_t* rgb) {
  memset(rgb, ((const double*)data->state[0])[row] > 0 ? 255 : 0, 6);
}

static shoal_status open_model(const shoal_option* options, shoal_layout* layout, void** model,
                               shoal_error* error) {
  (void)layout;
  double* prize = calloc(2, sizeof *prize);
  if (!prize) return shoal_fail(error, SHOAL_NO_MEMORY, "out of memory for the prize");
  *prize = options[1].text ? (double)strlen(options[1].text) : 1;
  *model = prize;
  return SHOAL_OK;
}

// clang-format off
SHOAL_ENV(
    .name = "Drift-v0",
    .max_episode_steps = 20,
    .reward_threshold = 7,
    .layout.state = {{"x", SHOAL_FLOAT64}},
    .layout.outputs = {{"obs", SHOAL_FLOAT64}, {"lanes", SHOAL_INT32, .is_info = true}},
    .layout.action = {"action", SHOAL_FLOAT64, .range = {-1, 1}},
    .layout.frame = {"frame", SHOAL_UINT8, {1, 2, 3}},
    .options = {{"gain", 0.5, .is_param = true}, {"prize", .is_text = true}},
    .reset_options = {{"start", 0}},
    .reset = reset, .step = step, .observe = observe, .render = render,
    .open = open_model, .close = free,
);
// clang-format on
