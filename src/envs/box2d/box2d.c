#include "envs/box2d/box2d.h"

#include <string.h>

planar_shape shoal_box2d_polygon(const int (*pixels)[2], int count) {
  planar_vec vertices[PLANAR_MAX_VERTICES];
  for (int i = 0; i < count; i++) vertices[i] = vec_of(pixels[i][0] / SCALE, pixels[i][1] / SCALE);
  return shoal_planar_polygon(vertices, count);
}

shoal_status shoal_box2d_open(const planar_model* mechanism, size_t bytes, void** model,
                              shoal_error* error) {
  planar_model* copy = malloc(bytes);
  if (!copy) return shoal_fail(error, SHOAL_NO_MEMORY, "out of memory for the env's model");
  memcpy(copy, mechanism, bytes);
  shoal_status status = shoal_planar_finish(copy, error);
  if (status) {
    free(copy);
    return status;
  }
  *model = copy;
  return SHOAL_OK;
}

void* shoal_box2d_open_scratch(const void* model) {
  return shoal_planar_open_scratch(model);
}

void shoal_box2d_get(const shoal_data* data, size_t row, size_t field, void* value) {
  enum { POSITION, ANGLE, LINEAR_VELOCITY, ANGULAR_VELOCITY };
  const planar_model* model = data->model;
  for (int i = 0; i < model->num_bodies; i++) {
    const planar_body* body = &world_of(data, row)->bodies[i];
    if (field == POSITION) ((planar_vec*)value)[i] = body->pose.origin;
    if (field == ANGLE) ((float*)value)[i] = body->place.angle;
    if (field == LINEAR_VELOCITY) ((planar_vec*)value)[i] = body->velocity;
    if (field == ANGULAR_VELOCITY) ((float*)value)[i] = body->spin;
  }
}

void shoal_box2d_step(const box2d_task* task, const shoal_data* data, const shoal_row_step_* steps,
                      size_t count) {
  planar_scene scenes[PLANAR_GROUP_SIZE];
  for (size_t i = 0; i < count; i++) scenes[i] = task->act(data, &steps[i]);
  shoal_planar_step(data->model, scenes, count, data->scratch);
  for (size_t i = 0; i < count; i++) {
    task->judge(data, &steps[i], &scenes[i]);
    *steps[i].truncated = scenes[i].failure != NULL;
    if (!scenes[i].failure) continue;
    *steps[i].reward = *steps[i].terminated = 0;
    shoal_env_fail(data, steps[i].row, scenes[i].failure);
  }
}

// The first step cannot fail, as each mechanism starts above smooth ground.
void shoal_box2d_reset(const box2d_task* task, const shoal_data* data, const size_t* rows,
                       size_t count) {
  planar_scene scenes[PLANAR_GROUP_SIZE];
  for (size_t i = 0; i < count; i++) scenes[i] = task->begin(data, rows[i]);
  shoal_planar_step(data->model, scenes, count, data->scratch);
  for (size_t i = 0; i < count; i++) {
    double reward = 0;
    uint8_t has_ended = 0;
    task->judge(data, &(shoal_row_step_){rows[i], .reward = &reward, .terminated = &has_ended},
                &scenes[i]);
  }
}
