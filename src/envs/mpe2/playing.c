// A task's reset, step and observe, around its scenario's.

#include <string.h>

#include "envs/mpe2/outline.h"
#include "envs/mpe2/physics.h"

static mpe2_world world_at(const shoal_data* data, size_t row) {
  const mpe2_model* model = data->model;
  return mpe2_world_of(model, (uint8_t*)data->state[0] + row * model->state_bytes);
}

static uint32_t* steps_of(const mpe2_world* world) {
  return mpe2_part(world, MPE2_STEPS);
}

// Keeps the largest coordinate at an episode's start, by which MPE2 scales the discs that it draws.
static void note_camera_range(const mpe2_world* world) {
  double range = 0;
  for (int entity = 0; entity < world->model->landmarks.end; entity++) {
    double x = fabs(world->positions[entity].x);
    double y = fabs(world->positions[entity].y);
    range = x > range ? x : range;
    range = y > range ? y : range;
  }
  *(double*)mpe2_part(world, MPE2_CAMERA_RANGE) = range;
}

void mpe2_reset(const shoal_data* data, size_t row, const shoal_option* options) {
  (void)options;
  const mpe2_model* model = data->model;
  mpe2_world world = world_at(data, row);
  size_t agents = (size_t)model->agents.end;
  memset(world.velocities, 0, agents * sizeof *world.velocities);
  memset(mpe2_message(&world, 0), 0, agents * (size_t)model->message_length * sizeof(double));
  *steps_of(&world) = 0;
  model->scenario->reset(&world, data->random + row);
  note_camera_range(&world);
}

void mpe2_step(const shoal_data* data, size_t first, size_t count, const shoal_transition* io) {
  const mpe2_model* model = data->model;
  const mpe2_scenario* scenario = model->scenario;
  for (size_t i = 0; i < count; i++) {
    mpe2_world world = world_at(data, first + i);
    double paces[MPE2_MAX_AGENTS];
    for (int agent = 0; agent < model->agents.end; agent++) {
      paces[agent] = scenario->pace ? scenario->pace(&world, agent) : 1;
    }
    const void* actions = (const char*)io->action + i * io->action_bytes;
    mpe2_advance(&world, actions, io->was_float32_, paces);
    bool has_succeeded = scenario->reward(&world, io->reward + i * io->num_players);
    ++*steps_of(&world);
    io->terminated[i] = model->ends_on_success && has_succeeded;
  }
}

// Writes every agent's benchmark data, which is zeros until an episode's first step.
static void observe_benchmark(const mpe2_world* world, double* out) {
  const mpe2_model* model = world->model;
  for (int agent = 0; agent < model->agents.end; agent++, out += model->benchmark_width) {
    memset(out, 0, model->benchmark_width * sizeof *out);
    if (*steps_of(world)) model->scenario->benchmark(world, agent, out);
  }
}

void mpe2_observe(const shoal_data* data, size_t first, size_t count, void* const* outputs) {
  const mpe2_model* model = data->model;
  float* out = outputs[0];
  for (size_t i = 0; i < count; i++) {
    mpe2_world world = world_at(data, first + i);
    for (int agent = 0; agent < model->agents.end; agent++) {
      float* end = out + model->observation_width;
      for (out = model->scenario->observe(&world, agent, out); out < end; out++) *out = 0;
    }
    if (!model->has_benchmark) continue;
    size_t elements = (size_t)model->agents.end * model->benchmark_width;
    observe_benchmark(&world, (double*)outputs[1] + i * elements);
  }
}
