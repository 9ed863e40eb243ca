// The env that Minigrid's layouts and BabyAI's levels share. The reference is the minigrid package,
// version 3.4.
//
// A layout is one of the reference's env classes, such as DoorKey, and is defined in its family.
// Its `open` turns the options into a grid_plan: the grid's size, a function that generates the
// grid, the mission's text, and any rules of its own. GRID_ENV supplies the rest of its shoal_env.
//
// A reset clears the grid and calls the plan's `generate`, which builds with scene.h. A step
// applies the action (actions.h), and turns its outcome into a reward and flags. The observation is
// the agent's view (view.h), its direction, and the mission. Mission texts are written when the
// env opens, so the state holds only an index, unless the plan has an extension. observe.c has the
// other forms of observation, and fields.c the named state.

#ifndef SHOAL_GRID_CORE_H_
#define SHOAL_GRID_CORE_H_

#include <math.h>
#include <stdlib.h>

#include "grid/actions.h"
#include "grid/picture.h"
#include "shoal/env.h"

enum { GRID_MISSION_BYTES = 96 };  // the length of the mission output, padded with zeros

enum { GRID_MAX_OWN_COLUMNS = 3, GRID_NOWHERE = -1 };

// The further state and rules of a layout whose missions are too many to list, as BabyAI's are.
typedef struct grid_extension {
  // They follow the core's columns, in the place of moving obstacles; see grid_own_column.
  shoal_field columns[GRID_MAX_OWN_COLUMNS];

  // Writes the mission's text to `size` bytes. It is cut to end in a zero, and padded with zeros.
  void (*write_mission)(const grid_scene* scene, char* text, size_t size);

  // Optional: returns this episode's max_steps, at most the plan's. The option overrides it.
  int (*max_steps)(const grid_scene* scene);

  // Called when the named state has replaced the objects. A place is a cell's index, or the grid's
  // area for the agent's hand. `origins` has the place that each one's object came from, or
  // GRID_NOWHERE.
  void (*follow_edit)(grid_scene* scene, const int16_t* origins);

  // Constant data for the layout's functions. The env keeps a copy; see grid_own_model.
  const void* model;
  size_t model_bytes;
} grid_extension;

// The description of one layout, with its options applied.
typedef struct grid_plan {
  int width, height;                    // in cells, with the outer walls
  int max_steps;                        // the default of the option max_steps
  void (*generate)(grid_scene* scene);  // given an empty grid, with the agent off it

  // The mission's text. If it is NULL, `generate` picks an index below `num_missions`, and
  // `write_mission` gives the text of each index.
  const char* mission;
  int num_missions;
  void (*write_mission)(int mission, char text[GRID_MISSION_BYTES]);
  bool has_envpool_mission_id;  // EnvPool's mission_id is that index, and otherwise 0

  // The members below are optional.
  grid_outcome (*act)(grid_scene* scene, int action);  // replaces grid_act
  int num_actions;                                     // 0 for all seven
  int num_obstacles;  // moving obstacles, whose positions are then part of the state

  // The objects that the task knows by their identity, which edit.h follows when the grid is set.
  bool wants_one_object;  // `wanted` is one object, and its look-alikes do not count
  int num_task_doors;     // the episode's `target` is a door's position, and if 2 so is `other`

  grid_extension extension;  // if it has `write_mission`, the plan needs no mission
} grid_plan;

// The body of a layout's `open`; it copies the plan. The rest are shoal_env callbacks.
shoal_status shoal_grid_open(const grid_plan* plan, const shoal_option* options,
                             shoal_layout* layout, void** model, shoal_error* error);
void shoal_grid_close(void* model);
void shoal_grid_reset(const shoal_data* data, size_t row, const shoal_option* options);
void shoal_grid_step(const shoal_data* data, size_t first, size_t count,
                     const shoal_transition* io);
void shoal_grid_observe(const shoal_data* data, size_t first, size_t count, void* const* outputs);
void shoal_grid_render(const shoal_data* data, size_t row, uint8_t* rgb);
void shoal_grid_get(const shoal_data* data, size_t row, size_t field, void* value);
void shoal_grid_set(const shoal_data* data, size_t row, const void* const* values);
shoal_status shoal_grid_check_set(const shoal_data* data, size_t row, const void* const* values,
                                  shoal_error* error);

// The values of the option obs_type, and their words.
typedef enum grid_obs_type { OBS_PARTIAL, OBS_FULL, OBS_RGB_PARTIAL, OBS_RGB_FULL } grid_obs_type;
extern const char* const shoal_grid_obs_types[];

// The indices of the options that every layout has. A layout's own start at GRID_OWN_OPTIONS.
enum {
  GRID_MAX_STEPS,
  GRID_VIEW_SIZE,
  GRID_SEES_THROUGH,
  GRID_ENVPOOL,
  GRID_MISSION_SIZE,
  GRID_ACTION_MAX,
  GRID_OBS_TYPE,
  GRID_IMAGE_ONLY,
  GRID_TILE_SIZE,
  GRID_HIGHLIGHT,
  GRID_AGENT_POV,
  GRID_OWN_OPTIONS
};

// Option specs: an integer; a boolean; a number that sets the grid's size, such as a length in
// cells or an odd one; any integer or None; and a boolean that the first release lacked.
// clang-format off
#define GRID_NUMBER(name, preset, low, high) {name, preset, low, high, .whole = true}
#define GRID_FLAG(name, preset) GRID_NUMBER(name, preset, 0, 1)
#define GRID_EXTENT(name, preset, low, high) \
  {name, preset, low, high, .whole = true, .must_match = true}
#define GRID_SIDE(name, preset, least) GRID_EXTENT(name, preset, least, GRID_MAX_SIDE)
#define GRID_ODD_SIDE(name, preset, least) GRID_EXTENT(name, preset, least, GRID_MAX_SIDE - 1)
#define GRID_ANY_OR_NONE(name, preset) \
  {name, preset, -INT32_MAX, INT32_MAX, .whole = true, .takes_none = true}
#define GRID_ADDED_FLAG(name, preset) {name, preset, 0, 1, .whole = true, .is_added_ = true}
// clang-format on

enum { WALLS_OPAQUE, WALLS_TRANSPARENT };  // a layout's default for see_through_walls

// Initializes a layout's shoal_env. The arguments are its `open`, its default for
// see_through_walls, and then its own option specs, or {NULL} for none.
#define GRID_ENV(own_open, walls, ...) \
  GRID_ENV_WITH_MISSION(GRID_MISSION_BYTES, own_open, walls, __VA_ARGS__)

// The same, with another length of the mission output.
#define GRID_ENV_WITH_MISSION(mission_bytes, own_open, walls, ...)                              \
  .options = {GRID_ANY_OR_NONE("max_steps", NAN),                                               \
              GRID_NUMBER("agent_view_size", GRID_DEFAULT_VIEW, 3, GRID_MAX_VIEW),              \
              GRID_FLAG("see_through_walls", walls),                                            \
              GRID_FLAG("_envpool", 0),                                                         \
              {"_mission_bytes_", mission_bytes, 1, 65536, .whole = true, .is_added_ = true},   \
              {"_action_max_", NAN, 0, GRID_NUM_ACTIONS - 1, .whole = true, .takes_none = true, \
               .is_added_ = true},                                                              \
              {"obs_type", OBS_PARTIAL, .words = shoal_grid_obs_types, .is_added_ = true},      \
              GRID_ADDED_FLAG("image_only", 0),                                                 \
              {"tile_size", NAN, 1, INFINITY, .whole = true, .takes_none = true,                \
               .is_added_ = true},                                                              \
              GRID_ADDED_FLAG("highlight", 1),                                                  \
              GRID_ADDED_FLAG("agent_pov", 0),                                                  \
              __VA_ARGS__},                                                                     \
  .open = (own_open), .close = shoal_grid_close, .reset = shoal_grid_reset,                     \
  .step = shoal_grid_step, .observe = shoal_grid_observe, .render = shoal_grid_render,          \
  .get = shoal_grid_get, .set = shoal_grid_set, .check_set = shoal_grid_check_set,              \
  .can_fail = true, .step_nanos = 100

// Fails, naming the option, if its value is even.
shoal_status shoal_grid_check_odd(const shoal_option* option, shoal_error* error);

// Returns how many of `count` items Python's `items[:end]` keeps, where NaN stands for None.
static inline int grid_slice_length(int count, double end) {
  return (int)fmax(0, end < 0 ? count + end : fmin(count, end));
}

#endif  // SHOAL_GRID_CORE_H_
