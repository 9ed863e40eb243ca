// The state, options, reset and observation that MountainCar and MountainCarContinuous share.

#ifndef SHOAL_ENVS_CLASSIC_CONTROL_MOUNTAIN_CAR_H_
#define SHOAL_ENVS_CLASSIC_CONTROL_MOUNTAIN_CAR_H_

#include "envs/classic_control/classic_control.h"

// The state columns, and the shared options.
enum { POSITION, VELOCITY };
enum { GOAL_VELOCITY, GOAL_POSITION, MIN_POSITION, MAX_POSITION, MAX_SPEED, GRAVITY, OWN_OPTIONS };

#define CAR_OPTIONS(goal_position)                                           \
  PARAM("goal_velocity", 0), PARAM("goal_position", goal_position),          \
      LOWER("min_position", -1.2, MAX_POSITION), PARAM("max_position", 0.6), \
      LIMIT("max_speed", 0.07), PARAM("gravity", 0.0025)

#ifndef __CUDACC__
// Returns the observation's bounds. Of a per-env param, `number` is the least value and `second`
// the greatest.
static bounds car_bounds(const shoal_option* options) {
  double speed = options[MAX_SPEED].second;
  return (bounds){{options[MIN_POSITION].number, -speed}, {options[MAX_POSITION].second, speed}};
}
#endif

static void reset_car(const shoal_data* data, size_t row, const shoal_option* options) {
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

#endif  // SHOAL_ENVS_CLASSIC_CONTROL_MOUNTAIN_CAR_H_
