#include "envs/mujoco/convert.h"

#include <stdlib.h>
#include <string.h>

#include "physics/sim/env.h"
#include "physics/sim/on_libmujoco.h"

// Returns the saved value of a new output, or NaN if there is none. Only the observation, which
// comes first, can change its size, so the two lists are aligned at their ends.
static double saved_value(const sim* s, size_t index) {
  size_t from_end = s->capacity - index;
  const sim_replay* replay = s->replay;
  return from_end && from_end <= replay->num_saved ? replay->saved[replay->num_saved - from_end]
                                                   : NAN;
}

double shoal_gymnasium_reweigh(const sim* s, int weight, shoal_dtype dtype) {
  if (s->replay->is_recalling) return NAN;
  double product = saved_value(s, s->num_values);
  double old = s->replay->conversion->saved[weight].number;
  double fresh = s->options[weight].number;
  if (old == fresh) return product;

  // the state keeps a product of two float32s unrounded, so its factor is exact
  double narrow = (float)(product / (float)old);
  if (dtype == SHOAL_FLOAT32 && (float)old * narrow == product) return (float)fresh * narrow;

  // a float64 product was rounded, so this may differ from a new one in the last place or two
  return old != 0 ? fresh * (product / old) : NAN;
}

//--------------------------------------- the two reports -----------------------------------------

// One env's conversion, with the simulation that it runs in.
typedef struct replay_call {
  sim_replay replay;
  const sim_model* shared;
  sim* s;
  bool has_outputs;  // false if the env was never reset, or its reset failed
} replay_call;

static shoal_values doubles(const char* column, double* data, size_t count) {
  return (shoal_values){column, NULL, SHOAL_FLOAT64, count, data};
}

// Calls `report` under the snapshot's options. It counts the outputs, but writes none.
static void report_as_saved(replay_call* self) {
  sim old = *self->s;
  old.options = self->replay.conversion->saved;
  old.capacity = 0;
  old.replay = &self->replay;
  self->replay.is_recalling = true;
  shoal_sim_report(self->shared, &old);
  self->replay.is_recalling = false;
  self->replay.num_saved = old.num_values;
}

static void forget(double* values, size_t count) {
  for (size_t i = 0; i < count; i++) values[i] = NAN;
}

// Recomputes the outputs of a step, whose end is `physics`.
static void report_step(replay_call* self, const double* physics) {
  sim* s = self->s;
#define FORGET(Type, name) forget(s->a.derived[MJ_##name], s->mj->extents.name.count);
  MUJOCO_DERIVED_ARRAYS(FORGET)
  forget(s->a.ctrl, s->nu);
  memset(s->a.derived[MJ_cfrc_ext], 0, 6 * sizeof(double));  // the world's, which no task observes
  s->mj->setState(s->model, s->data, physics, s->mj->state_parts);
  report_as_saved(self);

  shoal_migration* fields = self->replay.conversion->fields;
  fields->read(fields, doubles("memory", s->memory, SIM_MEMORY));
  s->is_step = true;
  s->replay = &self->replay;
  shoal_sim_report(self->shared, s);
  for (size_t i = 0; i < s->capacity; i++) {
    if (isnan(s->outputs[i])) s->outputs[i] = saved_value(s, i);
  }
}

// Recomputes the outputs of a reset, which all follow from the state.
static void report_reset(const replay_call* self) {
  sim* s = self->s;
  s->is_step = false;
  memset(s->memory, 0, sizeof s->memory);
  shoal_sim_forward(s);
  shoal_sim_report(self->shared, s);
  shoal_migration* fields = self->replay.conversion->fields;
  fields->write(fields, doubles("memory", s->memory, SIM_MEMORY));
}

static void recompute(void* context) {
  replay_call* self = context;
  sim* s = self->s;
  sim_replay* replay = &self->replay;
  shoal_migration* fields = replay->conversion->fields;
  const shoal_conversion* conversion = replay->conversion;
  shoal_sim_load_params(&(sim_env){self->shared, s, conversion->data, conversion->row});
  report_as_saved(self);
  replay->saved = malloc(replay->num_saved * sizeof *replay->saved);
  if (!replay->saved) shoal_mujoco_fail("out of memory for an env's outputs");
  fields->read(fields, doubles("outputs", replay->saved, replay->num_saved));
  if (!self->has_outputs) return;

  double* physics = s->outputs + s->capacity;
  fields->read(fields, doubles("physics", physics, s->mj->state_size));
  s->mj->resetData(s->model, s->data);
  s->mj->setState(s->model, s->data, physics, s->mj->state_parts);
  if (*s->a.time == 0) {
    report_reset(self);
  } else {
    report_step(self, physics);
  }
}

static uint32_t convert(const shoal_conversion* conversion) {
  // every physics has the same state
  uint32_t changed = conversion->changed & ~(1U << SIM_PHYSICS | 1U << SIM_IS_SCALAR);
  if (!changed) return 0;

  shoal_migration* fields = conversion->fields;
  uint8_t condition = 0;
  fields->read(fields, (shoal_values){"condition", NULL, SHOAL_UINT8, 1, &condition});
  sim* s = conversion->scratch;
  shoal_sim_view_data(s);
  if (s->for_envpool) return changed;  // its adapter restores under the same options
  replay_call call = {
      {conversion}, fields->model, s, conversion->has_started && condition != RESET_FAILED};
  memset(s->outputs, 0, s->capacity * sizeof *s->outputs);

  shoal_error cause;
  if (!shoal_mujoco_guard(s->mj, recompute, &call, &cause)) call.replay.refused = UINT32_MAX;
  fields->write(fields, doubles("outputs", s->outputs, s->capacity));
  s->replay = NULL;
  free(call.replay.saved);
  return call.replay.refused;
}

const shoal_history shoal_gymnasium_history = {.convert = convert};
