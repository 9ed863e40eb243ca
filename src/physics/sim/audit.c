#include "physics/sim/audit.h"

#include <stdlib.h>
#include <string.h>

#include "base/arena.h"
#include "base/dtype.h"
#include "physics/sim/env.h"

enum {
  AUDIT_STEPS = 32,  // enough for each of the built-in robots to land
  AUDIT_FRAME_SKIP = 4,
  NUDGES = 8,
};

// Differences are relative to the largest value in the state or in the outputs, or to 1. A contact
// that is stiffer than USUAL_STIFFNESS rounds worse in proportion, in MuJoCo's own solver too.
#define TOLERANCE 1e-7
#define MOST_TOLERANCE 1e-3
#define USUAL_STIFFNESS 1e4

// One env, with its columns in one block so that it can be copied.
typedef struct trial {
  shoal_data data;  // first, so that `fail_` can find the rest
  uint8_t* start;
  size_t bytes;
  bool has_failed;
} trial;

typedef struct audit {
  const sim_model* shared;
  sim* theirs;
  sim* ours;
  trial before, reference, other;
  double* action;
  shoal_random random;
} audit;

//--------------------------------------------- trials --------------------------------------------

static void note_failure(const shoal_data* data, size_t row, const char* cause) {
  (void)row, (void)cause;
  ((trial*)data)->has_failed = true;
}

static void place_trial(trial* own, const audit* self, const shoal_layout* layout,
                        shoal_arena* arena) {
  own->data = (shoal_data){self->shared->options, self->shared, .fail_ = note_failure};
  own->data.random = shoal_arena_take(arena, 1, sizeof(shoal_random));
  own->start = (uint8_t*)own->data.random;
  for (size_t i = 0; i < SHOAL_MAX_FIELDS && layout->state[i].name; i++) {
    const shoal_field* column = &layout->state[i];
    size_t count = column->shape[0] ? (size_t)column->shape[0] : 1;
    own->data.state[i] = shoal_arena_take(arena, count, shoal_dtype_size(column->dtype));
  }
  uint8_t* end = shoal_arena_take(arena, 1, 1);
  own->bytes = end ? (size_t)(end - own->start) : 0;
}

static void place_audit(audit* self, const shoal_layout* layout, shoal_arena* arena) {
  place_trial(&self->before, self, layout, arena);
  place_trial(&self->reference, self, layout, arena);
  place_trial(&self->other, self, layout, arena);
  self->action = shoal_arena_take(arena, self->shared->mj.extents.ctrl.count, sizeof(double));
}

static void copy_trial(trial* to, const trial* from) {
  memcpy(to->start, from->start, from->bytes);
  to->has_failed = false;
}

// Resets or steps an env, on whichever physics a simulation has.
static void play(const audit* self, trial* own, sim* s, bool is_step) {
  double reward = 0;
  uint8_t terminated = 0;
  uint8_t truncated = 0;
  size_t row = 0;
  own->data.scratch = s;
  if (s->lanes && is_step) {
    shoal_row_step_ step = {row, self->action, false, &reward, &terminated, &truncated};
    shoal_sim_step_group(&own->data, &step, 1);
  } else if (s->lanes) {
    shoal_sim_reset_group(&own->data, &row, 1, NULL);
  } else if (is_step) {
    shoal_transition io = {self->action, &reward, &terminated, &truncated};
    shoal_sim_step(&own->data, row, 1, &io);
  } else {
    shoal_sim_reset(&own->data, row, NULL);
  }
}

//------------------------------------------- comparing -------------------------------------------

static double column_distance(const audit* self, size_t column, size_t count) {
  const double* expected = self->reference.data.state[column];
  const double* found = self->other.data.state[column];
  double scale = 1;
  double most = 0;
  for (size_t i = 0; i < count; i++) {
    if (!isfinite(expected[i])) continue;
    scale = fmax(scale, fabs(expected[i]));
    most = isfinite(found[i]) ? fmax(most, fabs(found[i] - expected[i])) : INFINITY;
  }
  return most / scale;
}

// Returns how far `other` is from `reference`, apart from the warm start.
static double distance_of(const audit* self) {
  if (self->other.has_failed) return INFINITY;
  return fmax(column_distance(self, PHYSICS_COLUMN, 1 + self->ours->nq + self->ours->nv),
              column_distance(self, OUTPUTS_COLUMN, self->shared->num_values));
}

// Returns whether MuJoCo differs from itself about as much, once its qpos is changed in the last
// places. Rounding decides some steps, such as the normal of two capsules whose axes cross.
static bool is_left_to_rounding(audit* self, double distance) {
  for (int i = 0; i < NUDGES; i++) {
    copy_trial(&self->other, &self->before);
    double* qpos = (double*)self->other.data.state[PHYSICS_COLUMN] + 1;
    for (size_t k = 0; k < self->ours->nq; k++) {
      qpos[k] += shoal_random_uniform(&self->random, -1e-14, 1e-14);
    }
    play(self, &self->other, self->theirs, true);
    if (100 * distance_of(self) >= distance) return true;
  }
  return false;
}

//------------------------------------------- the audit -------------------------------------------

static void set_option(const audit* self, const char* item, const void* value, size_t bytes) {
  int64_t offset[3];
  if (!shoal_mujoco_item(self->shared->options[SIM_DESCRIPTION].text, item, offset)) return;
  memcpy((char*)self->theirs->model + offset[0], value, bytes);
}

static void run_to_convergence(const audit* self) {
  int64_t newton[3];
  shoal_mujoco_item(self->shared->options[SIM_DESCRIPTION].text, "mjSOL_NEWTON", newton);
  set_option(self, "solver_at", &(int){(int)newton[0]}, sizeof(int));
  set_option(self, "iterations_at", &(int){30}, sizeof(int));
  set_option(self, "ls_iterations_at", &(int){50}, sizeof(int));
  set_option(self, "tolerance_at", &(double){0}, sizeof(double));
}

// Draws each control from its range, or from -1 to 1 if it has none.
static void draw_action(audit* self) {
  size_t count = self->ours->nu;
  for (size_t i = 0; i < count; i++) {
    double low = self->shared->action_bounds[i];
    double high = self->shared->action_bounds[count + i];
    bool has_range = low < high && high < SIM_HUGE;
    self->action[i] =
        shoal_random_uniform(&self->random, has_range ? low : -1, has_range ? high : 1);
  }
}

// Returns the first distance that is too great, or 0. Where MuJoCo itself fails, there is nothing
// to compare, and a new episode begins.
static double first_difference(audit* self) {
  self->ours->frame_skip = self->theirs->frame_skip = AUDIT_FRAME_SKIP;
  run_to_convergence(self);
  self->random = *self->before.data.random = shoal_random_seeded((shoal_seed){0});
  shoal_sim_seed(&self->before.data, 0, (shoal_seed){0});

  double excess = fmax(shoal_lanes_stiffness(self->shared->tables) / USUAL_STIFFNESS, 1);
  double tolerance = fmin(TOLERANCE * excess, MOST_TOLERANCE);
  bool is_step = false;
  for (int turn = 0; turn <= AUDIT_STEPS; turn++) {
    draw_action(self);
    copy_trial(&self->reference, &self->before);
    copy_trial(&self->other, &self->before);
    play(self, &self->reference, self->theirs, is_step);
    if (!self->reference.has_failed) {
      play(self, &self->other, self->ours, is_step);
      double distance = distance_of(self);
      if (distance > tolerance && !(is_step && is_left_to_rounding(self, distance)))
        return distance;
    }
    is_step = !self->reference.has_failed;
    copy_trial(&self->before, &self->reference);
  }
  return 0;
}

shoal_status shoal_sim_audit(const sim_model* shared, const shoal_layout* layout,
                             const lanes_pipeline* pipeline, shoal_error* error) {
  audit self = {shared, shoal_sim_make(shared, NULL), shoal_sim_make(shared, pipeline)};
  shoal_arena arena = {0};
  place_audit(&self, layout, &arena);
  void* block = shoal_arena_fill(&arena);
  place_audit(&self, layout, &arena);
  bool has_memory = block && self.theirs && self.ours;
  double distance = has_memory ? first_difference(&self) : 0;
  shoal_sim_close_scratch(self.theirs);
  shoal_sim_close_scratch(self.ours);
  free(block);

  if (!has_memory) return shoal_fail(error, SHOAL_NO_MEMORY, "out of memory for a simulation");
  if (distance == 0) return SHOAL_OK;
  return shoal_fail(
      error, SHOAL_BAD_VALUE,
      "physics=\"%s\" differs from the installed MuJoCo on this model, by %.1g in one "
      "step. The model or that version of MuJoCo may have a feature that it lacks. "
      "Use physics=\"mujoco\"",
      shoal_sim_physics_names[(int)shared->options[SIM_PHYSICS].number], distance);
}
