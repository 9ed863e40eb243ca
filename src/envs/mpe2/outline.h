// The outline of every MPE2 task. A file in scenarios/ has these functions, and then its env:
//
//   static void build(mpe2_model* model, const shoal_option* options) { ... }
//   static void reset(const mpe2_world* world, shoal_random* random) { ... }
//   static bool reward(const mpe2_world* world, double* rewards) { ... }
//   static float* observe(const mpe2_world* world, int agent, float* out) { ... }
//
//   static const mpe2_scenario scenario = {build, reset, reward, observe};
//   MPE2_ENV(scenario, MPE2_COUNT("N", 3, 1), MPE2_COMMON_OPTIONS);
//
// The outline reads the options, derives the spaces, runs the physics and pads each agent's row.

#ifndef SHOAL_ENVS_MPE2_OUTLINE_H_
#define SHOAL_ENVS_MPE2_OUTLINE_H_

#include "envs/mpe2/sight.h"
#include "envs/mpe2/world.h"

typedef struct mpe2_scenario {
  // Adds the entities, and any parts of the state that are the scenario's own.
  void (*build)(mpe2_model* model, const shoal_option* options);

  // Draws the positions and the goals. The agents are already still and silent.
  void (*reset)(const mpe2_world* world, shoal_random* random);

  // Applies the task's rules after the agents have moved, and writes each one's reward. Returns
  // whether they have succeeded, in a task with the option terminate_on_success.
  bool (*reward)(const mpe2_world* world, double* rewards);

  // Writes one agent's observation and returns its end. Its length must not depend on the state.
  float* (*observe)(const mpe2_world* world, int agent, float* out);

  // Optional: writes one agent's benchmark data, over zeros of the model's `benchmark_shape`.
  void (*benchmark)(const mpe2_world* world, int agent, double* out);

  // Optional: returns a factor for an agent's acceleration and top speed.
  double (*pace)(const mpe2_world* world, int agent);
} mpe2_scenario;

//-------------------------------------------- options --------------------------------------------

extern const char* const mpe2_knn_modes[];

// clang-format off
#define MPE2_FLAG(name, preset) {name, preset, 0, 1, .whole = true}
#define MPE2_COUNT(name, preset, least) \
  {name, preset, least, MPE2_MAX_GROUP, .whole = true, .must_match = true}
#define MPE2_LOCAL_RATIO {"local_ratio", 0.5, 0, 1}

#define MPE2_COMMON_OPTIONS                          \
  {"max_cycles", 25, 1, INT32_MAX, .whole = true},   \
  MPE2_FLAG("continuous_actions", 0),                \
  MPE2_FLAG("dynamic_rescaling", 1),                 \
  MPE2_FLAG("benchmark_data", 0)

#define MPE2_SIGHT_OPTIONS                                                                 \
  {"num_agent_neighbors", NAN, 1, MPE2_MAX_SLOTS, .whole = true, .takes_none = true},      \
  {"num_landmark_neighbors", NAN, 1, MPE2_MAX_SLOTS, .whole = true, .takes_none = true},   \
  {"radius", NAN, .takes_none = true},                                                     \
  {"knn_mode", .words = mpe2_knn_modes}
// clang-format on

// Returns a whole-numbered option, or 0 if it is None or the task does not have it.
int mpe2_whole_option(const shoal_option* options, const char* name);

// Returns whether the option knn_mode is "compact".
bool mpe2_asks_for_compact(const shoal_option* options);

// Returns an agent's reward, as the option local_ratio mixes it from the team's and its own.
static inline double mpe2_blend(const mpe2_world* world, double global, double local) {
  return global * (1 - world->model->local_ratio) + local * world->model->local_ratio;
}

//-------------------------------------------- the env --------------------------------------------

shoal_status mpe2_open(const mpe2_scenario* scenario, const shoal_option* options,
                       shoal_layout* layout, void** opened, shoal_error* error);
void mpe2_close(void* opened);
const char* mpe2_name_player(const void* opened, size_t player);
void mpe2_reset(const shoal_data* data, size_t row, const shoal_option* options);
void mpe2_step(const shoal_data* data, size_t first, size_t count, const shoal_transition* io);
void mpe2_observe(const shoal_data* data, size_t first, size_t count, void* const* outputs);

// Defines the file's env, from its scenario and its options.
#define MPE2_ENV(scenario, ...)                                                        \
  static shoal_status open_scenario(const shoal_option* options, shoal_layout* layout, \
                                    void** opened, shoal_error* error) {               \
    return mpe2_open(&(scenario), options, layout, opened, error);                     \
  }                                                                                    \
  SHOAL_ENV(.options = {__VA_ARGS__}, .open = open_scenario, .close = mpe2_close,      \
            .reset = mpe2_reset, .step = mpe2_step, .observe = mpe2_observe,           \
            .name_player = mpe2_name_player, .takes_doubles_ = true,                   \
            .termination_hides_limit_ = true)

#endif  // SHOAL_ENVS_MPE2_OUTLINE_H_
