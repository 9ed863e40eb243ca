#include "physics/sim/on_lanes.h"

#include <stdlib.h>
#include <string.h>

#include "base/arena.h"
#include "physics/sim/env.h"

// What mj_getState gives for a model that our physics has: the time, and then a lane's state.
enum { TIME, FIRST_POSITION };

struct sim_lanes {
  const lanes_pipeline* run;
  lanes_work* work;
  void* block;
  unsigned arrays;  // the derived arrays that the task reads
  lanes_view view;
  unsigned edits;                    // a bit for each varied array that the task edits
  unsigned params[LANES_MAX_WIDTH];  // and for each that a lane has from a caller

  double* physics[LANES_MAX_WIDTH];       // each lane's new state, until it is saved
  double* states[LANES_MAX_WIDTH];        // the same from FIRST_POSITION on
  double* trial_states[LANES_MAX_WIDTH];  // for results that are not saved as they are
  double* default_physics;
  double* no_control;
  size_t starting;  // the lane whose `start` is running
};

// A group's reset or step.
typedef struct group {
  const shoal_data* data;
  sim* s;
  size_t count;
  const size_t* rows;
  const shoal_row_step_* steps;  // NULL in a reset

  // the loop over its envs
  void (*visit)(const struct group* self, const sim_env* env, size_t lane);
  size_t next;
  unsigned failed;  // a bit for each lane
  lanes_outcome outcomes[LANES_MAX_WIDTH];
} group;

//-------------------------------------------- opening --------------------------------------------

unsigned shoal_sim_lanes_arrays(const sim_reads* reads) {
#define IF_READ(name) | (reads->arrays & 1U << MJ_##name ? LANES_BIT(name) : 0)
  return (reads->senses_force ? LANES_TOUCH : 0)LANES_DERIVED_ARRAYS(IF_READ);
}

static void place_lanes(sim_lanes* self, const mj_binding* mj, shoal_arena* arena) {
  size_t width = self->run->width;
  for (size_t lane = 0; lane < width; lane++) {
    self->physics[lane] = shoal_arena_take(arena, mj->state_size, sizeof(double));
    self->states[lane] = arena->block ? self->physics[lane] + FIRST_POSITION : NULL;
    self->trial_states[lane] = shoal_arena_take(arena, mj->state_size, sizeof(double));
  }
  self->default_physics = shoal_arena_take(arena, mj->state_size, sizeof(double));
  self->no_control = shoal_arena_take(arena, mj->extents.ctrl.count, sizeof(double));

#define COUNT_OF(name) mj->extents.name.count,
  size_t counts[] = {LANES_DERIVED_ARRAYS(COUNT_OF)};
  self->view.stride = 0;
  for (int i = 0; i < LANES_NUM_DERIVED; i++) self->view.stride += counts[i];
  double* next = shoal_arena_take(arena, width, self->view.stride * sizeof *next);
  for (int i = 0; next && i < LANES_NUM_DERIVED; next += counts[i++]) self->view.arrays[i] = next;
}

sim_lanes* shoal_sim_open_lanes(const sim_model* shared, const lanes_pipeline* pipeline) {
  sim_lanes* self = calloc(1, sizeof *self);
  if (!self) return NULL;
  self->run = pipeline;
  self->work = pipeline->open(shared->tables);
  shoal_arena arena = {0};
  place_lanes(self, &shared->mj, &arena);
  self->block = shoal_arena_fill(&arena);
  if (!self->work || !self->block) {
    shoal_sim_close_lanes(self);
    return NULL;
  }

  place_lanes(self, &shared->mj, &arena);
  mj_extent qpos0 = shared->mj.extents.qpos0;
  memcpy(self->default_physics + FIRST_POSITION,
         shoal_mujoco_model_array(&shared->mj, shared->base_model, qpos0),
         qpos0.count * sizeof(double));
  self->arrays = shoal_sim_lanes_arrays(&shared->reads);
#define NAME_OF(name) #name,
  static const char* const varied[] = {LANES_VARIED_ARRAYS(NAME_OF)};
  for (size_t i = 0; i < shared->num_edits; i++) {
    for (int k = 0; k < LANES_NUM_VARIED; k++) {
      if (strcmp(shared->task->edits[i], varied[k]) == 0) self->edits |= 1U << k;
    }
  }
  return self;
}

void shoal_sim_close_lanes(sim_lanes* self) {
  if (!self) return;
  self->run->close(self->work);
  free(self->block);
  free(self);
}

//------------------------------------------ single lanes -----------------------------------------

// Points the task's view at one lane.
static void view_lane(sim* s, size_t lane, const double* control) {
  s->a.qpos = s->lanes->states[lane];
  s->a.qvel = s->a.qpos + s->nq;
  s->a.ctrl = (double*)control;
  s->lane_offset = lane * s->lanes->view.stride;
}

// Gives a lane the arrays that may differ from the last env's, as the thread's model has them now.
static void vary_lane(const sim* s, size_t lane) {
  sim_lanes* own = s->lanes;
  unsigned arrays = own->edits | own->params[lane] | s->given_params;
  own->params[lane] = s->given_params;
  for (lanes_varied array = 0; arrays >> array; array++) {
    if (arrays >> array & 1) own->run->vary(own->work, lane, array, shoal_sim_varied(s, array));
  }
}

// Loads states with no control. Lanes past `count` repeat the first.
static void load_at_rest(const sim_lanes* own, double* const* states, size_t count) {
  const double* loaded[LANES_MAX_WIDTH];
  const double* controls[LANES_MAX_WIDTH];
  for (size_t lane = 0; lane < own->run->width; lane++) {
    loaded[lane] = states[lane < count ? lane : 0];
    controls[lane] = own->no_control;
  }
  own->run->load(own->work, loaded, controls);
}

bool shoal_sim_lane_has_contacts(sim* s) {
  const sim_lanes* own = s->lanes;
  vary_lane(s, own->starting);
  load_at_rest(own, &own->states[own->starting], 1);
  return own->run->find_contacts(own->work) >> own->starting & 1;
}

//-------------------------------------- the loop over envs ---------------------------------------

static void visit_rest(void* context) {
  group* self = context;
  for (; self->next < self->count; self->next++) {
    if (self->failed >> self->next & 1) continue;
    sim_env env = sim_env_at(self->data, self->rows[self->next]);
    self->visit(self, &env, self->next);
  }
}

// Calls a function on each env that has not failed. One guard serves them all, unless one fails.
static void for_each_env(group* self, void (*visit)(const group*, const sim_env*, size_t lane)) {
  self->visit = visit;
  self->next = 0;
  shoal_error cause;
  while (self->next < self->count && !shoal_mujoco_guard(self->s->mj, visit_rest, self, &cause)) {
    size_t lane = self->next++;
    if (self->failed >> lane & 1) continue;  // the guard itself failed, before any visit
    self->failed |= 1U << lane;
    sim_env env = sim_env_at(self->data, self->rows[lane]);
    if (self->steps) {
      shoal_sim_end_step(&env, &self->steps[lane], cause.message);
    } else {
      shoal_sim_end_reset(&env, cause.message);
    }
  }
}

static void report_env(const group* self, const sim_env* env, size_t lane) {
  static const char* const causes[] = {
      [LANES_UNSTABLE] = "the simulation is unstable: an acceleration or a control is NaN or huge",
      [LANES_STIFF] = "a contact's friction is too low for physics=\"fast32\"; use \"fast\"",
      [LANES_CROWDED] = "there are too many contacts between bodies for the fast physics",
      [LANES_UNSETTLED] = "the fast physics' solver did not converge"};
  sim* s = self->s;
  const shoal_row_step_* step = self->steps ? &self->steps[lane] : NULL;
  shoal_sim_resume(env);
  if (self->outcomes[lane]) shoal_mujoco_fail("%s", causes[self->outcomes[lane]]);

  double* physics = s->lanes->physics[lane];
  physics[TIME] = step ? sim_saved_physics(env)[TIME] : 0;
  for (int i = 0; step && i < s->frame_skip; i++) physics[TIME] += s->mj->timestep;
  s->is_action_float32 = step && s->has_float32_actions && step->was_float32;
  view_lane(s, lane, step ? step->action : s->lanes->no_control);
  shoal_sim_report_and_save(env, physics);
  if (step) {
    shoal_sim_end_step(env, step, NULL);
  } else {
    shoal_sim_end_reset(env, NULL);
  }
}

// Stores the lanes' states. An env keeps the first fault that it has had.
static void store(group* self, double* const* states) {
  const sim_lanes* own = self->s->lanes;
  lanes_outcome outcomes[LANES_MAX_WIDTH];
  own->run->store(own->work, states, outcomes);
  for (size_t lane = 0; lane < self->count; lane++) {
    if (!self->outcomes[lane]) self->outcomes[lane] = outcomes[lane];
  }
}

static void report_group(group* self) {
  sim* s = self->s;
#define VIEW_ARRAY(name) s->a.derived[MJ_##name] = s->lanes->view.arrays[LANES_##name];
  LANES_DERIVED_ARRAYS(VIEW_ARRAY)
  for_each_env(self, report_env);
}

//--------------------------------------------- resets --------------------------------------------

static void start_env(const group* self, const sim_env* env, size_t lane) {
  sim* s = self->s;
  sim_lanes* own = s->lanes;
  memcpy(own->physics[lane], own->default_physics, s->mj->state_size * sizeof(double));
  own->starting = lane;
  view_lane(s, lane, own->no_control);
  shoal_sim_begin_reset(env);
  s->task->start(s);
  shoal_sim_save_start(env);
  vary_lane(s, lane);
}

// Takes a task's settling steps. The first is from the default pose, and its motion is then added
// to the pose that was drawn. That is right for hinges and slides, which is all that such a task
// has.
static void settle(group* self) {
  const sim* s = self->s;
  const sim_lanes* own = s->lanes;
  double* defaults = own->default_physics + FIRST_POSITION;
  load_at_rest(own, &defaults, 1);
  own->run->step(own->work, 1);
  store(self, own->trial_states);
  for (size_t lane = 0; lane < self->count; lane++) {
    double* state = own->states[lane];
    const double* trial = own->trial_states[lane];
    for (size_t i = 0; i < s->nq; i++) state[i] += trial[i] - defaults[i];
    memcpy(state + s->nq, trial + s->nq, 2 * s->nv * sizeof *state);
  }

  // spare lanes repeat the first env, from copies, as `store` overwrites each state that it reads
  for (size_t lane = self->count; lane < own->run->width; lane++) {
    memcpy(own->physics[lane], own->physics[0], s->mj->state_size * sizeof(double));
  }
  load_at_rest(own, own->states, own->run->width);
  own->run->step(own->work, s->task->settling_steps - 1);
  store(self, own->states);
}

void shoal_sim_reset_group(const shoal_data* data, const size_t* rows, size_t count,
                           const shoal_option* options) {
  (void)options;
  group self = {data, data->scratch, count, rows};
  const sim_lanes* own = self.s->lanes;
  for_each_env(&self, start_env);
  if (self.s->task->settling_steps) settle(&self);

  // cfrc_ext is zero after a reset, unless a sensor needs it
  unsigned arrays = own->arrays;
  if (!sim_model_of(self.s)->resets_with_forces) arrays &= ~LANES_BIT(cfrc_ext);
  for (size_t lane = 0; lane < count; lane++) {
    memset(own->view.arrays[LANES_cfrc_ext] + lane * own->view.stride, 0,
           self.s->mj->extents.cfrc_ext.count * sizeof(double));
  }
  if (arrays) {
    load_at_rest(own, own->states, count);
    (arrays & LANES_FORCES ? own->run->forward : own->run->place)(own->work);
    own->run->derive(own->work, arrays, &own->view);
    if (arrays & LANES_FORCES) store(&self, own->trial_states);
  }
  report_group(&self);
}

//--------------------------------------------- steps ---------------------------------------------

static void vary_env(const group* self, const sim_env* env, size_t lane) {
  shoal_sim_resume(env);
  vary_lane(self->s, lane);
}

static bool has_own_values(const group* self) {
  const sim_lanes* own = self->s->lanes;
  unsigned arrays = own->edits;
  for (size_t lane = 0; lane < self->count; lane++) arrays |= own->params[lane];
  return arrays || self->data->array_params_;
}

void shoal_sim_step_group(const shoal_data* data, const shoal_row_step_* steps, size_t count) {
  size_t rows[LANES_MAX_WIDTH];
  const double* states[LANES_MAX_WIDTH];
  const double* controls[LANES_MAX_WIDTH];
  group self = {data, data->scratch, count, rows, steps};
  sim* s = self.s;
  const sim_lanes* own = s->lanes;
  for (size_t lane = 0; lane < own->run->width; lane++) {
    const shoal_row_step_* step = &steps[lane < count ? lane : 0];
    sim_env env = sim_env_at(data, rows[lane] = step->row);
    states[lane] = sim_saved_physics(&env) + FIRST_POSITION;
    controls[lane] = step->action;
  }
  s->is_step = true;
  if (has_own_values(&self)) for_each_env(&self, vary_env);

  own->run->load(own->work, states, controls);
  own->run->step(own->work, s->frame_skip);

  // forces are those of the last physics step, even where the rest of the view is refreshed
  bool refreshes = sim_model_of(s)->family->refreshes_view;
  unsigned later = refreshes ? own->arrays & ~LANES_FORCES : 0;
  if (own->arrays & ~later) own->run->derive(own->work, own->arrays & ~later, &own->view);
  if (later) {
    own->run->place(own->work);
    own->run->derive(own->work, later, &own->view);
  }
  store(&self, own->states);
  report_group(&self);
}
