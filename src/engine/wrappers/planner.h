// The planner: what a wrapper uses to add itself to a plan. Only this folder includes it.
//
// It keeps the spaces as the wrappers so far have left them. After a failure its functions do
// nothing harmful and return placeholders, so a wrapper checks only before it writes to memory.

#ifndef SHOAL_ENGINE_WRAPPERS_PLANNER_H_
#define SHOAL_ENGINE_WRAPPERS_PLANNER_H_

#include "engine/wrappers/wrappers.h"

// One array of the observation. Its name is its path in the tree, by the rules of shoal/types.h.
typedef struct shoal_leaf {
  shoal_array_spec spec;
  size_t slot;
} shoal_leaf;

typedef struct shoal_planner {
  shoal_plan plan;  // first, so that freeing the plan can find the rest
  struct shoal_owned* owned;
  double* constants;

  shoal_wrapped_env env;
  shoal_leaf leaves[SHOAL_MAX_OUTPUTS];
  size_t num_leaves;
  bool has_changed_rewards;
  size_t num_new_columns;  // added since the last stage, for the next

  // the wrapper that is being added
  const char* name;
  const shoal_option* given;  // its arguments, as the caller gave them
  size_t num_given;
  shoal_option options[SHOAL_MAX_FIELDS];  // those that it declares, resolved

  shoal_status status;
  shoal_error* error;
} shoal_planner;

// One kind of wrapper. It declares the arguments that are single numbers or texts.
typedef struct shoal_wrapper {
  const char* name;
  void (*add)(shoal_planner* self);
  shoal_option_spec options[5];
} shoal_wrapper;

// Each list ends at the first without a name.
extern const shoal_wrapper shoal_action_wrappers[];
extern const shoal_wrapper shoal_reward_wrappers[];
extern const shoal_wrapper shoal_observation_wrappers[];
extern const shoal_wrapper shoal_pixel_wrappers[];

// Once every wrapper has been added, makes each drawing wait until some stage needs it.
void shoal_planner_time_drawing(shoal_planner* self);

// Records the first failure, under the wrapper's name.
__attribute__((format(printf, 3, 4))) void shoal_planner_fail(shoal_planner* self,
                                                              shoal_status status,
                                                              const char* format, ...);

// Returns zeroed memory that lasts as long as the plan, or NULL after a failure.
void* shoal_planner_allocate(shoal_planner* self, size_t count, size_t size);

// Returns a text that lasts as long as the plan.
__attribute__((format(printf, 2, 3))) const char* shoal_planner_text(shoal_planner* self,
                                                                     const char* format, ...);

// Returns the given argument with this name, or NULL.
const shoal_option* shoal_planner_find(const shoal_planner* self, const char* name);

// Returns an argument's value for each element of `field`, or NULL after a failure. The argument
// may be one number, or an array of the field's shape. None stands for `otherwise`, unless NaN.
double* shoal_planner_read_each(shoal_planner* self, const char* name,
                                const shoal_array_spec* field, double otherwise);

// Appends a stage, with the period of the wrapper that is being added.
void shoal_planner_add_stage(shoal_planner* self, shoal_stages* stages, shoal_stage stage);

// Appends numbers to the plan's constants, and returns where they start.
size_t shoal_planner_add_constants(shoal_planner* self, const double* numbers, size_t count);

// Appends a state column, and returns its index among the wrappers'. Snapshots know a column by its
// name, which for a second wrapper of one kind gains a number.
size_t shoal_planner_add_column(shoal_planner* self, const char* name, shoal_array_spec spec);

// Appends the columns of a normaliser's statistics, which users know as `name`. The wrapper's
// declared arguments must start with SHOAL_NORMALIZER_OPTIONS.
shoal_normalizer shoal_planner_add_normalizer(shoal_planner* self, size_t which, const char* name,
                                              const shoal_array_spec* field);

// Appends a slot, and returns its index.
size_t shoal_planner_add_slot(shoal_planner* self, shoal_dtype dtype, size_t elements);

// Takes `bytes` for each env of the span's room, and returns their offset.
size_t shoal_planner_take_room(shoal_planner* self, size_t bytes);

// The declared arguments that every normaliser starts with.
enum { SHOAL_EPSILON, SHOAL_PER_ENV, SHOAL_UPDATE_RUNNING_MEAN, SHOAL_NUM_NORMALIZER_OPTIONS };
// clang-format off
#define SHOAL_NORMALIZER_OPTIONS \
  {"epsilon", 1e-8}, {"per_env", 0, 0, 1, true}, {"update_running_mean", 1, 0, 1, true}
// clang-format on

#endif  // SHOAL_ENGINE_WRAPPERS_PLANNER_H_
