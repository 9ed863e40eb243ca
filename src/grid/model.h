// An open Minigrid env, as core.c, observe.c and fields.c share it: its model and its columns.

#ifndef SHOAL_GRID_MODEL_H_
#define SHOAL_GRID_MODEL_H_

#include "grid/core.h"

enum { GRID, EPISODE, STEPS, OBSTACLES, FIRST_OWN_COLUMN = OBSTACLES };  // state columns

// The named state, in the order of the layout's `fields`.
enum { FIELD_GRID, FIELD_AGENT_POS, FIELD_AGENT_DIR, FIELD_CARRYING, FIELD_STEP_COUNT, NUM_FIELDS };

// The constant data that all envs of a pool share.
typedef struct grid_model {
  grid_plan plan;
  grid_view_config view;
  grid_view_tables tables;

  grid_obs_type obs_type;
  bool is_image_only;
  bool is_envpool;
  size_t image_bytes;
  grid_picture_config picture;  // of an RGB observation
  uint8_t* atlas;               // its tiles, or NULL
  grid_picture_config frame;

  shoal_field fields[NUM_FIELDS + 1];
  int32_t position_choices[2];  // of the field agent_pos

  size_t mission_bytes;                 // of the output, which EnvPool lets the caller choose
  char missions[][GRID_MISSION_BYTES];  // each mission's text, by index; then the extension's model
} grid_model;

// Declares the outputs and the frame, and draws the tiles of an RGB observation.
shoal_status shoal_grid_open_outputs(grid_model* model, const shoal_option* options,
                                     shoal_layout* layout, shoal_error* error);

void shoal_grid_lay_out_fields(grid_model* model, shoal_layout* layout);

static inline size_t grid_area_of(const grid_plan* plan) {
  return (size_t)plan->width * (size_t)plan->height;
}

static inline grid_scene grid_scene_of(const shoal_data* data, const grid_plan* plan, size_t row) {
  grid_packed_point* obstacles = plan->num_obstacles ? data->state[OBSTACLES] : NULL;
  return (grid_scene){.width = plan->width,
                      .height = plan->height,
                      .num_obstacles = plan->num_obstacles,
                      .options = data->options,
                      .cells = (grid_cell*)data->state[GRID] + row * grid_area_of(plan),
                      .episode = (grid_episode*)data->state[EPISODE] + row,
                      .obstacles = obstacles ? obstacles + row * (size_t)plan->num_obstacles : NULL,
                      .random = data->random + row,
                      .data = data,
                      .row = row};
}

// Returns a scene's row of one of its extension's columns.
static inline void* grid_own_column(const grid_scene* scene, int index, size_t row_bytes) {
  return (char*)scene->data->state[FIRST_OWN_COLUMN + index] + scene->row * row_bytes;
}

static inline const void* grid_own_model(const grid_scene* scene) {
  return ((const grid_model*)scene->data->model)->plan.extension.model;
}

#endif  // SHOAL_GRID_MODEL_H_
