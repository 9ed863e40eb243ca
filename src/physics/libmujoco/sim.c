// A task's resets and steps: loading an env into a thread's simulation, and saving it again.

#include <string.h>

#include "physics/libmujoco/sim_model.h"

// One reset or step.
typedef struct turn {
  const sim_model* shared;
  sim* s;
  const shoal_data* data;
  size_t row;
  const void* action;
} turn;

static void* cell(const turn* self, size_t column, size_t bytes) {
  return (char*)self->data->state[column] + self->row * bytes;
}

static double* doubles(const turn* self, size_t column, size_t count) {
  return cell(self, column, count * sizeof(double));
}

static uint8_t* condition(const turn* self) {
  return cell(self, CONDITION_COLUMN, 1);
}

//------------------------------------- loading and saving ----------------------------------------

// MuJoCo tests only some of its state, and none of its model, for what would lead it out of bounds.
#define DEFINE_CHECK(name, Type)                                                                \
  static void name(const Type* values, size_t count) {                                          \
    int is_wild = 0;                                                                            \
    for (size_t i = 0; i < count; i++) is_wild |= !(values[i] >= -1e10F && values[i] <= 1e10F); \
    if (is_wild) shoal_mujoco_give_up("the simulation is unstable: its state is NaN or huge");  \
  }
DEFINE_CHECK(check_doubles, double)
DEFINE_CHECK(check_floats, float)

void shoal_sim_forward(sim* s) {
  check_doubles(s->a.qpos, s->nq);
  check_doubles(s->a.qvel, s->nv);
  s->mj->forward(s->model, s->data);
}

static size_t edit_bytes(const turn* self, size_t index) {
  return self->shared->edits[index].count * self->shared->edits[index].item_bytes;
}

static void* edit_in_model(const turn* self, mj_model* model, size_t index) {
  return shoal_mujoco_model_array(self->s->mj, model, self->shared->edits[index]);
}

static void* edit_in_state(const turn* self, size_t index) {
  return cell(self, self->shared->first_edit_column + index, edit_bytes(self, index));
}

static void load_edits(const turn* self, bool are_pristine) {
  for (size_t i = 0; i < self->shared->num_edits; i++) {
    mj_extent edit = self->shared->edits[i];
    const void* from =
        are_pristine ? edit_in_model(self, self->shared->pristine, i) : edit_in_state(self, i);
    if (edit.item_bytes == sizeof(float)) check_floats(from, edit.count);
    if (edit.item_bytes == sizeof(double)) check_doubles(from, edit.count);
    memcpy(edit_in_model(self, self->s->model, i), from, edit_bytes(self, i));
  }
}

// Nothing is saved unless all is well.
static void report_and_save(const turn* self) {
  sim* s = self->s;
  size_t state_size = s->mj->state_size;
  double* state = s->outputs + s->room;
  s->mj->getState(s->model, s->data, state, s->mj->state_parts);
  shoal_mujoco_heed_warnings();
  check_doubles(state, state_size);
  shoal_sim_report(self->shared, s);
  shoal_mujoco_heed_warnings();

  memcpy(doubles(self, PHYSICS_COLUMN, state_size), state, state_size * sizeof *state);
  memcpy(doubles(self, OUTPUTS_COLUMN, s->room), s->outputs, s->room * sizeof *s->outputs);
  memcpy(doubles(self, MEMORY_COLUMN, SIM_MEMORY), s->memory, sizeof s->memory);
}

//------------------------------------------- the turns -------------------------------------------

static void reset_env(void* context) {
  const turn* self = context;
  sim* s = self->s;
  s->is_step = false;
  s->is_first_episode = *condition(self) != SOUND;
  s->random = &self->data->random[self->row];
  s->legacy =
      self->shared->family->draws_legacy ? cell(self, MORE_COLUMNS, sizeof *s->legacy) : NULL;
  memset(s->memory, 0, sizeof s->memory);
  load_edits(self, s->is_first_episode);
  self->shared->family->reset(s);
  report_and_save(self);
  for (size_t i = 0; i < self->shared->num_edits; i++) {
    memcpy(edit_in_state(self, i), edit_in_model(self, s->model, i), edit_bytes(self, i));
  }
}

static void step_env(void* context) {
  const turn* self = context;
  sim* s = self->s;
  if (*condition(self) == BROKEN_BY_RESET) shoal_mujoco_give_up("its last reset failed");
  s->is_step = true;
  const double* state = doubles(self, PHYSICS_COLUMN, s->mj->state_size);
  check_doubles(state, s->mj->state_size);
  s->mj->setState(s->model, s->data, state, s->mj->state_parts);
  memcpy(s->memory, doubles(self, MEMORY_COLUMN, SIM_MEMORY), sizeof s->memory);
  load_edits(self, false);
  for (size_t i = 0; i < s->nu; i++) {
    s->a.ctrl[i] =
        s->has_float32_actions ? ((const float*)self->action)[i] : ((const double*)self->action)[i];
  }
  self->shared->family->step(s);
  report_and_save(self);
}

static void mend(void* context) {
  sim* s = context;
  s->mj->resetData(s->model, s->data);
}

// Returns false if the env failed.
static bool acquire_lock(turn* self, void (*work)(void* context)) {
  sim* s = self->s;
  int disabled = *s->a.disabled;
  shoal_error cause;
  s->is_spoilt = false;
  bool went_well = shoal_mujoco_guard(s->mj, work, self, &cause);
  if (!went_well) shoal_env_fail(self->data, self->row, cause.message);
  if (*s->a.disabled != disabled) *s->a.disabled = disabled;
  if (!went_well || s->is_spoilt) shoal_mujoco_guard(s->mj, mend, s, &cause);
  return went_well;
}

void shoal_sim_seed(const shoal_data* data, size_t row, shoal_seed seed) {
  turn self = {data->model, .data = data, .row = row};
  if (*condition(&self) == SOUND) *condition(&self) = JUST_SEEDED;
  if (!self.shared->family->draws_legacy) return;
  shoal_legacy_seed(cell(&self, MORE_COLUMNS, sizeof(shoal_legacy_random)), seed);
}

void shoal_sim_reset(const shoal_data* data, size_t row, const shoal_option* options) {
  (void)options;
  turn self = {data->model, data->scratch, data, row};
  bool went_well = acquire_lock(&self, reset_env);
  *condition(&self) = went_well ? SOUND : BROKEN_BY_RESET;
  if (!went_well)
    memset(doubles(&self, OUTPUTS_COLUMN, self.s->room), 0, self.s->room * sizeof(double));
}

void shoal_sim_step(const shoal_data* data, size_t first, size_t count,
                    const shoal_transition* io) {
  sim* s = data->scratch;
  size_t action_bytes = s->nu * (s->has_float32_actions ? sizeof(float) : sizeof(double));
  for (size_t i = 0; i < count; i++) {
    turn self = {data->model, s, data, first + i, (const char*)io->action + i * action_bytes};
    bool went_well = acquire_lock(&self, step_env);
    io->reward[i] = went_well ? s->reward : 0;
    io->terminated[i] = went_well && s->terminated;
    io->truncated[i] = !went_well;
  }
}

void shoal_sim_observe(const shoal_data* data, size_t first, size_t count, void* const* outputs) {
  const sim_model* shared = data->model;
  const double* from = (const double*)data->state[OUTPUTS_COLUMN] + first * shared->num_values;
  for (size_t row = 0; row < count; row++) {
    for (size_t i = 0; i < shared->num_outputs; i++) {
      size_t size = shared->outputs[i].count;
      shoal_dtype dtype = shared->outputs[i].dtype;
      if (dtype == SHOAL_FLOAT64)
        memcpy((double*)outputs[i] + row * size, from, size * sizeof *from);
      if (dtype == SHOAL_FLOAT32) ((float*)outputs[i])[row] = (float)*from;
      if (dtype == SHOAL_INT64) ((int64_t*)outputs[i])[row] = *from != 0;
      from += size;
    }
  }
}
