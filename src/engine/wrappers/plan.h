// A plan: a stack of wrappers, turned into three lists of simple stages.
//
//   actions        run from the last to the first, before the env steps
//   rewards        run in order, after it
//   observations   likewise; they read and write slots, of which the first are the env's outputs
//
// A wrapper becomes any number of stages. FlattenObservation becomes a conversion and a copy for
// each array, and FilterObservation none, as it only chooses which slots are returned. A stage
// keeps what it must remember in state columns of its own, so snapshots, pure envs and Ray need to
// know nothing of wrappers.
//
// With RepeatAction, one step of the stack is several of the env, called substeps. A stage's period
// is the number of substeps in one step of its own wrapper.
//
// A normaliser that shares its statistics needs every env's value before it can give any. So it
// cuts its list in two: the early stages run with the step, and the late ones after the reduction
// (moments.h). The first late stage is that normaliser.
//
// A plan has no pointers but `constants`, so that a GPU's kernel can have it as a constant.
// wrappers.h makes one, and engine/step/wrapped.h runs it.

#ifndef SHOAL_ENGINE_WRAPPERS_PLAN_H_
#define SHOAL_ENGINE_WRAPPERS_PLAN_H_

#include "engine/model/timestep_table.h"

enum { SHOAL_MAX_STAGES = 128, SHOAL_MAX_SLOTS = SHOAL_MAX_OUTPUTS + SHOAL_MAX_STAGES };

// What a stage does, with the members of shoal_stage that it uses.
typedef enum shoal_stage_kind {
  SHOAL_CLIP_ACTION,     // to the lows and then the highs in `constants`
  SHOAL_RESCALE_ACTION,  // by the intercepts and then the gradients in `constants`
  SHOAL_STICK_ACTION,    // with probability `first`, for `count` to `second` steps
  SHOAL_HOLD_ACTION,     // for `count` steps, in the span's room at `to`

  SHOAL_SUM_REWARDS,     // over `count` steps, in the span's room at `to`
  SHOAL_CLIP_REWARD,     // from `first` to `second`
  SHOAL_DISCOUNT,        // adds the reward to a return that is discounted by `first`
  SHOAL_SCALE_REWARD,    // by that return's deviation, with the epsilon `first`
  SHOAL_RECORD_EPISODE,  // in three added columns from `to`; with `flag`, of the env's `score_`

  SHOAL_CONVERT,    // to the dtype of slot `to`
  SHOAL_PLACE,      // copies into each row of slot `to`, from its element `count`
  SHOAL_ONE_HOT,    // likewise, for float64 choices; `constants` has their numbers, then starts
  SHOAL_TIME,       // counts steps; in a float32 slot, divided by `first`
  SHOAL_STACK,      // of `count` frames; with `flag`, padded with `constants`
  SHOAL_NORMALIZE,  // float64 to float32, with the epsilon `first`
  SHOAL_CLIP,       // floats, from `first` to `second`; with `flag`, as SHOAL_CLIP_ACTION
  SHOAL_DRAW,       // the env's frame, or with `flag` its depths, into a column and from there
  SHOAL_TRANSPOSE,  // frames of `count` pixels, so that each has its three channels first
} shoal_stage_kind;

typedef struct shoal_stage {
  shoal_stage_kind kind;
  size_t period;
  size_t from, to;   // slots, in a stage of the observation
  size_t column;     // the first of its state, among the wrappers' columns
  size_t constants;  // where its own start, among the plan's
  size_t count;
  bool flag;  // in a normaliser's stages, that its statistics are shared
  double first, second;
} shoal_stage;

typedef struct shoal_stages {
  size_t count;
  size_t first_late;  // `count` if none is late
  shoal_stage list[SHOAL_MAX_STAGES];
} shoal_stages;

// The columns of a normaliser's statistics, from its stage's `column`. The last says whether steps
// update the others. A discounted return comes just before them.
enum { SHOAL_MEAN, SHOAL_VARIANCE, SHOAL_COUNT, SHOAL_UPDATES };

// The two kinds of normaliser. A plan has at most one of each.
enum { SHOAL_OF_OBS, SHOAL_OF_RETURN, SHOAL_NUM_NORMALIZERS };

typedef struct shoal_normalizer {
  size_t elements;  // 0 if there is none
  size_t column;
  bool is_shared;
  bool updates;  // false if it was made frozen, whatever its column says
} shoal_normalizer;

// An array in a workspace's room. It starts at `offset` times the number of rows that the room has.
typedef struct shoal_plan_slot {
  shoal_dtype dtype;
  size_t elements;  // for one env
  size_t offset;
} shoal_plan_slot;

typedef struct shoal_plan {
  size_t substeps;
  shoal_stages actions, rewards, observations;

  // The early stages of the observation that matter when only their state is updated, which are
  // those before `end_of_updates`, and when it is only read, which are those from `first_view`.
  size_t end_of_updates;
  size_t first_view;
  size_t num_drawn;  // the first stages of the observation, which are those that draw

  size_t num_slots;
  size_t num_outputs;
  size_t num_added;
  shoal_plan_slot slots[SHOAL_MAX_SLOTS];
  size_t output_slots[SHOAL_MAX_OUTPUTS];
  size_t num_obs;                          // the first outputs; the others are the env's infos
  shoal_plan_slot added[SHOAL_MAX_ADDED];  // in the span's room
  size_t first_late_added;
  size_t slot_room;  // the bytes for one env of all slots
  size_t slot_rows;  // the envs that a workspace has slots for
  size_t span_room;  // the bytes for one env of what lasts for a whole step

  shoal_normalizer normalizers[SHOAL_NUM_NORMALIZERS];
  const double* constants;
  size_t num_constants;
} shoal_plan;

// Returns the elements of a normaliser if it is shared, and otherwise 0.
SHOAL_DEVICE_INLINE size_t shoal_shared_elements(const shoal_plan* plan, size_t which) {
  return plan->normalizers[which].is_shared ? plan->normalizers[which].elements : 0;
}

// Returns whether a plan, which may be NULL, has late stages.
SHOAL_DEVICE_INLINE bool shoal_plan_shares(const shoal_plan* plan) {
  return plan && (plan->normalizers[SHOAL_OF_OBS].is_shared ||
                  plan->normalizers[SHOAL_OF_RETURN].is_shared);
}

#endif  // SHOAL_ENGINE_WRAPPERS_PLAN_H_
