// The env that every layout shares. A layout's file has its options, and an `open` that turns them
// into a plan. The reference is the minigrid package, version 3.

#ifndef SHOAL_ENVS_MINIGRID_CORE_H_
#define SHOAL_ENVS_MINIGRID_CORE_H_

#include <math.h>
#include <stdlib.h>

#include "envs/minigrid/actions.h"
#include "envs/minigrid/view.h"
#include "shoal/env.h"

enum { GRID_MISSION_BYTES = 96 };

typedef struct grid_plan {
  int width, height;
  int max_steps;                        // unless the option says otherwise
  void (*generate)(grid_scene* scene);  // finds the grid empty, and the agent off it

  // One mission, or else the text of each that `generate` may choose by number.
  const char* mission;
  int num_missions;
  void (*phrase)(int mission, char text[GRID_MISSION_BYTES]);
  bool envpool_tells_mission;  // its number is EnvPool's mission_id, which is otherwise 0

  // All that follows is optional.
  grid_outcome (*act)(grid_scene* scene, int action);  // in place of grid_act
  int num_actions;
  int num_obstacles;
} grid_plan;

shoal_status shoal_grid_open(const grid_plan* plan, const shoal_option* options,
                             shoal_layout* layout, void** model, shoal_error* error);
void shoal_grid_reset(const shoal_data* data, size_t row, const shoal_option* options);
void shoal_grid_step(const shoal_data* data, size_t first, size_t count,
                     const shoal_transition* io);
void shoal_grid_observe(const shoal_data* data, size_t first, size_t count, void* const* outputs);

// The options that every layout has. Its own follow.
enum { GRID_MAX_STEPS, GRID_VIEW_SIZE, GRID_SEES_THROUGH, GRID_ENVPOOL, GRID_OWN_OPTIONS };

// clang-format off
#define GRID_NUMBER(name, preset, low, high) {name, preset, low, high, .whole = true}
#define GRID_FLAG(name, preset) GRID_NUMBER(name, preset, 0, 1)
#define GRID_SIDE(name, preset, least) GRID_NUMBER(name, preset, least, GRID_MOST_SIDE)
// clang-format on

enum { WALLS_HIDE, WALLS_ARE_CLEAR };

// The members of a layout's shoal_env. After its `open` and its preset for see_through_walls come
// its own options, or {NULL}.
#define GRID_ENV(own_open, walls, ...)                                                   \
  .options = {{"max_steps", NAN, 1, INT32_MAX, .whole = true, .takes_none = true},       \
              GRID_NUMBER("agent_view_size", GRID_USUAL_VIEW, 3, GRID_MOST_VIEW),        \
              GRID_FLAG("see_through_walls", walls),                                     \
              GRID_FLAG("_envpool", 0),                                                  \
              __VA_ARGS__},                                                              \
  .open = (own_open), .close = free, .reset = shoal_grid_reset, .step = shoal_grid_step, \
  .observe = shoal_grid_observe, .can_fail = true, .step_nanos = 100

// Refuses an even value.
shoal_status shoal_grid_check_odd(const shoal_option* option, shoal_error* error);

#endif  // SHOAL_ENVS_MINIGRID_CORE_H_
