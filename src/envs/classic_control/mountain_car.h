// The valley that both mountain cars drive in.

#ifndef SHOAL_ENVS_MOUNTAIN_CAR_H_
#define SHOAL_ENVS_MOUNTAIN_CAR_H_

#include "envs/classic_control/classic_control.h"

#define GRAVITY 0.0025
#define MIN_POSITION (-1.2)
#define MAX_POSITION 0.6
#define MAX_SPEED 0.07

enum { POSITION, VELOCITY };
enum { GOAL_VELOCITY };

static void park(const shoal_data* data, size_t row, const shoal_option* options) {
  set_state(data, POSITION, row, draw_start(&data->random[row], options));
  set_state(data, VELOCITY, row, 0);
}

SHOAL_INLINE void observe_lanes(const shoal_data* data, shoal_rows env, shoal_rows row,
                                void* const* outputs) {
  shoal_lanes obs[] = {shoal_load(data->state[POSITION], env),
                       shoal_load(data->state[VELOCITY], env)};
  shoal_store_float32(outputs[0], row, obs, 2);
}

SHOAL_SWEEP(observe, observe_lanes, void* const*)

static const double obs_low[] = {MIN_POSITION, -MAX_SPEED};
static const double obs_high[] = {MAX_POSITION, MAX_SPEED};

#endif  // SHOAL_ENVS_MOUNTAIN_CAR_H_
