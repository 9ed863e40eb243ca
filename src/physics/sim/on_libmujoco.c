#include "physics/sim/on_libmujoco.h"

#include <string.h>

#include "physics/sim/env.h"

//-------------------------------------------- physics --------------------------------------------

void shoal_sim_forward(sim* s) {
  shoal_sim_check(s->a.qpos, s->nq);
  shoal_sim_check(s->a.qvel, s->nv);
  int disableflags = *s->a.disableflags;
  if (sim_model_of(s)->family->refreshes_view) *s->a.disableflags |= s->mj->DSBL_ACTUATION;
  s->mj->forward(s->model, s->data);
  *s->a.disableflags = disableflags;
}

// Warnings about the default state are ignored, since `start` is about to replace it.
void shoal_sim_clear(sim* s) {
  s->mj->resetData(s->model, s->data);
  if (!sim_model_of(s)->family->refreshes_view) return;
  shoal_sim_forward(s);
  s->needs_data_reset |= shoal_mujoco_clear_warnings();
}

bool shoal_sim_data_has_contacts(sim* s) {
  shoal_sim_forward(s);
  return *s->a.num_contacts > 0;
}

// Calls mj_step that many times, and fails the env at the first warning. Leaving out the sensors
// saves time, and does not change the dynamics.
static void advance(sim* s, int physics_steps, bool has_sensors) {
  int disableflags = *s->a.disableflags;
  if (!has_sensors) *s->a.disableflags |= s->mj->DSBL_SENSOR;
  for (int i = 0; i < physics_steps; i++) {
    s->mj->step(s->model, s->data);
    shoal_mujoco_fail_if_warned();
  }
  *s->a.disableflags = disableflags;
}

static void settle(sim* s) {
  s->mj->step2(s->model, s->data);
  advance(s, s->task->settling_steps - 1, false);
  *s->a.time = 0;
}

// Steps, and brings what `report` reads up to date with the new qpos and qvel. dm_control computes
// all of that, and reuses it in its next step. Our envs share an mjData and cannot.
static void step_and_refresh(sim* s, const sim_reads* reads) {
  const mj_binding* mj = s->mj;

  // force sensors are computed during the last physics step, and not from the state that it reaches
  advance(s, s->frame_skip - reads->senses_force, false);
  advance(s, reads->senses_force, true);

  bool has_sensors = reads->arrays & 1U << MJ_sensordata;
  if (reads->arrays) mj->kinematics(s->model, s->data);
  if (has_sensors || reads->arrays & 1U << MJ_subtree_linvel) {
    mj->comPos(s->model, s->data);
    mj->comVel(s->model, s->data);
    mj->subtreeVel(s->model, s->data);
  }
  if (has_sensors) {
    mj->sensorPos(s->model, s->data);
    mj->sensorVel(s->model, s->data);
  }
}

// mj_step does not compute cfrc_ext unless a sensor needs it.
static void step_as_is(sim* s, const sim_reads* reads) {
  advance(s, s->frame_skip, true);
  if (reads->arrays & 1U << MJ_cfrc_ext) s->mj->rnePostConstraint(s->model, s->data);
}

//---------------------------------------- reset and step -----------------------------------------

typedef struct sim_call {
  sim_env env;
  const double* action;  // NULL in a reset
} sim_call;

static void report_and_save(const sim_env* env) {
  sim* s = env->s;
  double* physics = s->outputs + s->capacity;
  s->mj->getState(s->model, s->data, physics, s->mj->state_parts);
  shoal_mujoco_fail_if_warned();
  shoal_sim_report_and_save(env, physics);
}

static void reset_env(void* context) {
  const sim_env* env = &((const sim_call*)context)->env;
  sim* s = env->s;
  shoal_sim_begin_reset(env);
  shoal_sim_clear(s);
  s->task->start(s);
  if (s->task->settling_steps) settle(s);
  shoal_sim_forward(s);
  report_and_save(env);
  shoal_sim_save_start(env);
}

static void step_env(void* context) {
  const sim_call* call = context;
  const sim_env* env = &call->env;
  sim* s = env->s;
  s->is_step = true;
  shoal_sim_resume(env);
  shoal_sim_check(sim_saved_physics(env), s->mj->state_size);
  s->mj->setState(s->model, s->data, sim_saved_physics(env), s->mj->state_parts);
  memcpy(s->a.ctrl, call->action, s->nu * sizeof *call->action);
  (env->shared->family->refreshes_view ? step_and_refresh : step_as_is)(s, &env->shared->reads);
  report_and_save(env);
}

static void reset_data(void* context) {
  sim* s = context;
  s->mj->resetData(s->model, s->data);
}

const char* shoal_sim_run(sim* s, void (*work)(void* context), void* context, shoal_error* cause) {
  int disableflags = *s->a.disableflags;
  s->needs_data_reset = false;
  bool ok = shoal_mujoco_guard(s->mj, work, context, cause);
  *s->a.disableflags = disableflags;  // a failure may have skipped its restoring
  shoal_error ignored;
  if (!ok || s->needs_data_reset) shoal_mujoco_guard(s->mj, reset_data, s, &ignored);
  return ok ? NULL : cause->message;
}

void shoal_sim_reset(const shoal_data* data, size_t row, const shoal_option* options) {
  (void)options;
  sim_call call = {sim_env_at(data, row)};
  shoal_error cause;
  shoal_sim_end_reset(&call.env, shoal_sim_run(call.env.s, reset_env, &call, &cause));
}

void shoal_sim_step(const shoal_data* data, size_t first, size_t count,
                    const shoal_transition* io) {
  sim* s = data->scratch;
  s->is_action_float32 = s->has_float32_actions && io->was_float32_;
  for (size_t i = 0; i < count; i++) {
    sim_call call = {sim_env_at(data, first + i), (const double*)io->action + i * s->nu};
    shoal_row_step_ step = {
        .reward = io->reward + i, .terminated = io->terminated + i, .truncated = io->truncated + i};
    shoal_error cause;
    shoal_sim_end_step(&call.env, &step, shoal_sim_run(s, step_env, &call, &cause));
  }
}
