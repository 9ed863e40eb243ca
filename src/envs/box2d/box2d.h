// The outline of a Box2D env: a task around one mechanism of the planar physics.
//
// Gymnasium's reset ends with a step that has no action, so resets too go through the physics in
// groups. A task's own arithmetic is Python's, in float64, and is rounded where it enters the
// physics.
//
// The file defines its `state` and three functions, and then uses BOX2D_GROUPS:
//
//   begin(data, row)                  draws a new episode, and returns the scene of its first step
//   act(data, step)                   returns the scene of a step, with the action applied
//   judge(data, step, scene)          observes the scene's world, and writes the reward and the end

#ifndef SHOAL_ENVS_BOX2D_BOX2D_H_
#define SHOAL_ENVS_BOX2D_BOX2D_H_

#include <stdlib.h>

#include "physics/planar/world.h"
#include "shoal/plain.h"

#define FPS 50
#define SCALE 30.0  // pixels in a metre; Gymnasium gives most lengths in pixels
#define VIEW_WIDTH (600 / SCALE)
#define VIEW_HEIGHT (400 / SCALE)

enum { TASK, WORLD };  // the state columns

static inline planar_world* world_of(const shoal_data* data, size_t row) {
  return (planar_world*)data->state[WORLD] + row;
}

// Returns the value that a param has in one env.
static inline double param_of(const shoal_data* data, size_t row, int index) {
  return shoal_env_option(&(shoal_env_call){.data = data, .row = row}, index);
}

// Returns a polygon, given its vertices in pixels.
planar_shape shoal_box2d_polygon(const int (*pixels)[2], int count);

// Makes an env's model, which `free` releases, from a struct of `bytes` that starts with a
// mechanism.
shoal_status shoal_box2d_open(const planar_model* mechanism, size_t bytes, void** model,
                              shoal_error* error);

void* shoal_box2d_open_scratch(const void* model);

// Writes the bodies' values of one of BOX2D_FIELDS.
void shoal_box2d_get(const shoal_data* data, size_t row, size_t field, void* value);

// clang-format off
#define BOX2D_FIELDS(bodies)                                          \
  {{"position", SHOAL_FLOAT32, {(bodies), 2}, .is_info = true},        \
   {"angle", SHOAL_FLOAT32, {(bodies)}, .is_info = true},              \
   {"linear_velocity", SHOAL_FLOAT32, {(bodies), 2}, .is_info = true}, \
   {"angular_velocity", SHOAL_FLOAT32, {(bodies)}, .is_info = true},   \
   {NULL}}
// clang-format on

typedef struct box2d_task {
  planar_scene (*begin)(const shoal_data* data, size_t row);
  planar_scene (*act)(const shoal_data* data, const shoal_row_step_* step);
  void (*judge)(const shoal_data* data, const shoal_row_step_* step, const planar_scene* scene);
} box2d_task;

void shoal_box2d_step(const box2d_task* task, const shoal_data* data, const shoal_row_step_* steps,
                      size_t count);
void shoal_box2d_reset(const box2d_task* task, const shoal_data* data, const size_t* rows,
                       size_t count);

// Defines the env's functions. `step` and `reset` take groups of one.
#define BOX2D_GROUPS()                                                                           \
  static const box2d_task task = {begin, act, judge};                                            \
  static void step_group(const shoal_data* data, const shoal_row_step_* steps, size_t count) {   \
    shoal_box2d_step(&task, data, steps, count);                                                 \
  }                                                                                              \
  static void reset_group(const shoal_data* data, const size_t* rows, size_t count,              \
                          const shoal_option* options) {                                         \
    (void)options;                                                                               \
    shoal_box2d_reset(&task, data, rows, count);                                                 \
  }                                                                                              \
  static void step(const shoal_data* data, size_t first, size_t count,                           \
                   const shoal_transition* io) {                                                 \
    for (size_t i = 0; i < count; i++) {                                                         \
      shoal_row_step_ one = {first + i,          (const char*)io->action + i * io->action_bytes, \
                             io->was_float32_,   io->reward + i,                                 \
                             io->terminated + i, io->truncated + i};                             \
      step_group(data, &one, 1);                                                                 \
    }                                                                                            \
  }                                                                                              \
  static void reset(const shoal_data* data, size_t row, const shoal_option* options) {           \
    reset_group(data, &row, 1, options);                                                         \
  }

// A part of the task's state, whose elements have a dtype such as FLOAT, 32.
#define PART(member, kind, bits) \
  { #member, SHOAL_##kind##bits, offsetof(state, member), sizeof(((state*)0)->member) * 8 / (bits) }

// The members of shoal_env that the envs share.
// clang-format off
#define BOX2D_MEMBERS                                                                           \
  .layout.state[TASK] = {"task", SHOAL_UINT8, {sizeof(state)}, .parts = parts},                 \
  .layout.state[WORLD] = {"world", SHOAL_UINT8, {sizeof(planar_world)},                         \
                          .parts = shoal_planar_parts},                                         \
  .layout.group_size_ = PLANAR_GROUP_SIZE,                                                      \
  .layout.fields = fields, .get = shoal_box2d_get, .step = step, .reset = reset,                \
  .step_group_ = step_group, .reset_group_ = reset_group, .open = open_model, .close = free,    \
  .open_scratch = shoal_box2d_open_scratch, .close_scratch = free,                              \
  .can_fail = true, .takes_doubles_ = true
// clang-format on

#endif  // SHOAL_ENVS_BOX2D_BOX2D_H_
