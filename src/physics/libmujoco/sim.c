// Resets and steps of MuJoCo envs: load an env into the thread's mjData, run it, and save it.

#include <string.h>

#include "physics/libmujoco/sim_model.h"

// The arguments of one env's reset or step.
typedef struct sim_call {
  const sim_model* shared;
  sim* s;
  const shoal_data* data;
  size_t row;            // the env's index in the state's columns
  const double* action;  // NULL in a reset
} sim_call;

// Returns this env's entry in a state column that has `bytes` per env.
static void* state_entry(const sim_call* self, size_t column, size_t bytes) {
  return (char*)self->data->state[column] + self->row * bytes;
}

static double* state_doubles(const sim_call* self, size_t column, size_t count) {
  return state_entry(self, column, count * sizeof(double));
}

static uint8_t* condition(const sim_call* self) {
  return state_entry(self, CONDITION_COLUMN, 1);
}

//------------------------------------- loading and saving ----------------------------------------

// Defines a check that fails the env on a NaN or a value beyond 1e10. Such values can make MuJoCo
// index out of bounds, and it checks only part of its state and none of its model for them.
#define DEFINE_CHECK(name, Type)                                                               \
  static void name(const Type* values, size_t count) {                                         \
    int is_bad = 0;                                                                            \
    for (size_t i = 0; i < count; i++) is_bad |= !(values[i] >= -1e10F && values[i] <= 1e10F); \
    if (is_bad) shoal_mujoco_fail("the simulation is unstable: its state is NaN or huge");     \
  }
DEFINE_CHECK(check_doubles, double)
DEFINE_CHECK(check_floats, float)

void shoal_sim_forward(sim* s) {
  check_doubles(s->a.qpos, s->nq);
  check_doubles(s->a.qvel, s->nv);
  s->mj->forward(s->model, s->data);
}

static size_t edit_bytes(const sim_call* self, size_t index) {
  return self->shared->edits[index].count * self->shared->edits[index].item_bytes;
}

static void* edit_in_model(const sim_call* self, mj_model* model, size_t index) {
  return shoal_mujoco_model_array(self->s->mj, model, self->shared->edits[index]);
}

static void* edit_in_state(const sim_call* self, size_t index) {
  return state_entry(self, self->shared->first_edit_column + index, edit_bytes(self, index));
}

// Copies the arrays that the task edits into the thread's model, from the env's state or from the
// unedited model.
static void load_edits(const sim_call* self, bool from_base_model) {
  for (size_t i = 0; i < self->shared->num_edits; i++) {
    mj_extent edit = self->shared->edits[i];
    const void* from =
        from_base_model ? edit_in_model(self, self->shared->base_model, i) : edit_in_state(self, i);
    if (edit.item_bytes == sizeof(float)) check_floats(from, edit.count);
    if (edit.item_bytes == sizeof(double)) check_doubles(from, edit.count);
    memcpy(edit_in_model(self, self->s->model, i), from, edit_bytes(self, i));
  }
}

// Copies the outputs into the env's state. A step adds a frame to each stack, and a reset fills it.
static void save_outputs(const sim_call* self) {
  const sim_model* shared = self->shared;
  const double* from = self->s->outputs;
  double* to = state_doubles(self, OUTPUTS_COLUMN, shared->num_saved);
  for (size_t i = 0; i < shared->num_outputs; i++) {
    size_t count = shared->outputs[i].count;
    for (size_t left = shared->outputs[i].depth; left > 0; left--, to += count) {
      memcpy(to, self->s->is_step && left > 1 ? to + count : from, count * sizeof *to);
    }
    from += count;
  }
}

// Computes the outputs, and saves them with the physics state. The env's columns are written last,
// so that a failure leaves them as they were.
static void report_and_save(const sim_call* self) {
  sim* s = self->s;
  size_t state_size = s->mj->state_size;
  double* state = s->outputs + s->capacity;
  s->mj->getState(s->model, s->data, state, s->mj->state_parts);
  shoal_mujoco_fail_if_warned();
  check_doubles(state, state_size);
  shoal_sim_report(self->shared, s);
  shoal_mujoco_fail_if_warned();

  memcpy(state_doubles(self, PHYSICS_COLUMN, state_size), state, state_size * sizeof *state);
  save_outputs(self);
  memcpy(state_doubles(self, MEMORY_COLUMN, SIM_MEMORY), s->memory, sizeof s->memory);
}

//---------------------------------------- reset and step -----------------------------------------

static void reset_env(void* context) {
  const sim_call* self = context;
  sim* s = self->s;
  s->is_step = false;
  s->is_first_episode = *condition(self) != RUNNING;
  s->random = &self->data->random[self->row];
  s->legacy = self->shared->family->uses_random_state
                  ? state_entry(self, NUM_FIXED_COLUMNS, sizeof *s->legacy)
                  : NULL;
  memset(s->memory, 0, sizeof s->memory);
  load_edits(self, s->is_first_episode);
  self->shared->family->reset(s);
  report_and_save(self);
  for (size_t i = 0; i < self->shared->num_edits; i++) {
    memcpy(edit_in_state(self, i), edit_in_model(self, s->model, i), edit_bytes(self, i));
  }
}

static void step_env(void* context) {
  const sim_call* self = context;
  sim* s = self->s;
  if (*condition(self) == RESET_FAILED) shoal_mujoco_fail("its last reset failed");
  s->is_step = true;
  const double* state = state_doubles(self, PHYSICS_COLUMN, s->mj->state_size);
  check_doubles(state, s->mj->state_size);
  s->mj->setState(s->model, s->data, state, s->mj->state_parts);
  memcpy(s->memory, state_doubles(self, MEMORY_COLUMN, SIM_MEMORY), sizeof s->memory);
  load_edits(self, false);
  memcpy(s->a.ctrl, self->action, s->nu * sizeof *self->action);
  self->shared->family->step(s);
  report_and_save(self);
}

static void reset_data(void* context) {
  sim* s = context;
  s->mj->resetData(s->model, s->data);
}

// Runs reset_env or step_env inside a guard, and leaves the thread's simulation fit for the next
// env. Returns false, after reporting the cause, if the env failed.
static bool run_call(sim_call* self, void (*work)(void* context)) {
  sim* s = self->s;
  int disableflags = *s->a.disableflags;
  shoal_error cause;
  s->needs_data_reset = false;
  bool ok = shoal_mujoco_guard(s->mj, work, self, &cause);
  if (!ok) shoal_env_fail(self->data, self->row, cause.message);
  // A failure may have skipped a task's restoring of the flags. Write only if they changed, as
  // threads may share the model.
  if (*s->a.disableflags != disableflags) *s->a.disableflags = disableflags;
  if (!ok || s->needs_data_reset) shoal_mujoco_guard(s->mj, reset_data, s, &cause);
  return ok;
}

void shoal_sim_seed(const shoal_data* data, size_t row, shoal_seed seed) {
  sim_call self = {data->model, .data = data, .row = row};
  if (*condition(&self) == RUNNING) *condition(&self) = JUST_SEEDED;
  if (!self.shared->family->uses_random_state) return;
  shoal_legacy_seed(state_entry(&self, NUM_FIXED_COLUMNS, sizeof(shoal_legacy_random)), seed);
}

void shoal_sim_reset(const shoal_data* data, size_t row, const shoal_option* options) {
  (void)options;
  sim_call self = {data->model, data->scratch, data, row};
  bool ok = run_call(&self, reset_env);
  *condition(&self) = ok ? RUNNING : RESET_FAILED;
  if (!ok)
    memset(state_doubles(&self, OUTPUTS_COLUMN, self.shared->num_saved), 0,
           self.shared->num_saved * sizeof(double));
}

void shoal_sim_step(const shoal_data* data, size_t first, size_t count,
                    const shoal_transition* io) {
  sim* s = data->scratch;
  s->is_action_float32 = s->has_float32_actions && io->was_float32_;
  for (size_t i = 0; i < count; i++) {
    sim_call self = {data->model, s, data, first + i, (const double*)io->action + i * s->nu};
    bool ok = run_call(&self, step_env);
    io->reward[i] = ok ? s->reward : 0;
    io->terminated[i] = ok && s->terminated;
    io->truncated[i] = !ok;
  }
}

// Copies the saved outputs out. Only float64 outputs may be arrays; the others are scalars.
void shoal_sim_observe(const shoal_data* data, size_t first, size_t count, void* const* outputs) {
  const sim_model* shared = data->model;
  const double* from = (const double*)data->state[OUTPUTS_COLUMN] + first * shared->num_saved;
  for (size_t row = 0; row < count; row++) {
    for (size_t i = 0; i < shared->num_outputs; i++) {
      size_t size = shared->outputs[i].count * shared->outputs[i].depth;
      shoal_dtype dtype = shared->outputs[i].dtype;
      if (dtype == SHOAL_FLOAT64)
        memcpy((double*)outputs[i] + row * size, from, size * sizeof *from);
      if (dtype == SHOAL_FLOAT32) ((float*)outputs[i])[row] = (float)*from;
      if (dtype == SHOAL_INT64) ((int64_t*)outputs[i])[row] = *from != 0;
      from += size;
    }
  }
}
