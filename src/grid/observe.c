// A Minigrid env's outputs and frames. The options obs_type and image_only stand for the wrappers
// of the minigrid package, and change no state.

#include <string.h>

#include "grid/model.h"

enum { DIRECTION, IMAGE, MISSION, AGENT_POS, MISSION_ID };  // outputs, unless image_only

// The reference's tile sizes, in its wrappers and in its frames; and the largest that an atlas may
// have, which then takes 110 MB.
enum { OBS_TILE_SIZE = 8, FRAME_TILE_SIZE = 32, MAX_OBS_TILE_SIZE = 256 };

const char* const shoal_grid_obs_types[] = {"partial", "full", "rgb_partial", "rgb_full", NULL};

//------------------------------------------- opening ---------------------------------------------

static shoal_field picture_field(const char* name, const grid_picture_config* config) {
  grid_point cells = grid_picture_cells(config);
  int size = config->tile_size;
  return (shoal_field){name, SHOAL_UINT8, {cells.y * size, cells.x * size, 3}};
}

// Tells whether a picture is small enough to draw. No array may have 2 GiB.
static bool can_draw(const grid_picture_config* config) {
  grid_point cells = grid_picture_cells(config);
  int64_t size = config->tile_size;
  return size <= GRID_MAX_TILE_SIZE && size * size * cells.x * cells.y * 3 <= INT32_MAX;
}

static shoal_field image_field(const grid_model* model) {
  const grid_view_config* view = &model->view;
  const char* name = model->is_image_only ? "obs" : "image";
  switch (model->obs_type) {
    case OBS_PARTIAL:
      return (shoal_field){name, SHOAL_UINT8, {view->size, view->size, GRID_CHANNELS}};
    case OBS_FULL:
      return (shoal_field){name, SHOAL_UINT8, {view->width, view->height, GRID_CHANNELS}};
    default: return picture_field(name, &model->picture);
  }
}

static void describe_outputs(const grid_model* model, shoal_field image, shoal_field* outputs) {
  if (model->is_image_only) {
    outputs[0] = image;
    return;
  }
  outputs[DIRECTION] = (shoal_field){"direction", model->is_envpool ? SHOAL_INT32 : SHOAL_INT64,
                                     .choices = GRID_NUM_DIRECTIONS};
  outputs[IMAGE] = image;
  outputs[MISSION] =
      (shoal_field){"mission", SHOAL_UINT8, {(int32_t)model->mission_bytes}, .is_text = true};
  if (!model->is_envpool) return;

  // the bounds are EnvPool's
  double reach = fmax(25, fmax(model->plan.width, model->plan.height));
  outputs[AGENT_POS] =
      (shoal_field){"agent_pos", SHOAL_INT32, {2}, .range = {0, reach}, .is_info = true};
  outputs[MISSION_ID] =
      (shoal_field){"mission_id", SHOAL_INT32, .range = {-1, 1024}, .is_info = true};
}

static void read_options(grid_model* model, const shoal_option* options) {
  model->obs_type = (grid_obs_type)options[GRID_OBS_TYPE].number;
  model->is_image_only = options[GRID_IMAGE_ONLY].number != 0;
  model->is_envpool = options[GRID_ENVPOOL].number != 0;
  model->mission_bytes = (size_t)options[GRID_MISSION_SIZE].number;

  // as in the reference, the partial RGB observation is highlighted whatever the option says
  double size = options[GRID_TILE_SIZE].number;
  if (size > INT32_MAX) size = INT32_MAX;
  bool has_highlight = options[GRID_HIGHLIGHT].number != 0;
  bool is_partial = model->obs_type == OBS_RGB_PARTIAL;
  model->picture = (grid_picture_config){&model->view, is_partial, has_highlight || is_partial,
                                         isnan(size) ? OBS_TILE_SIZE : (int)size};
  model->frame = (grid_picture_config){&model->view, options[GRID_AGENT_POV].number != 0,
                                       has_highlight, isnan(size) ? FRAME_TILE_SIZE : (int)size};
}

shoal_status shoal_grid_open_outputs(grid_model* model, const shoal_option* options,
                                     shoal_layout* layout, shoal_error* error) {
  read_options(model, options);
  bool is_rgb = model->obs_type == OBS_RGB_PARTIAL || model->obs_type == OBS_RGB_FULL;
  if (is_rgb && model->picture.tile_size > MAX_OBS_TILE_SIZE) {
    return shoal_fail(error, SHOAL_BAD_VALUE,
                      "option tile_size must be at most %d for an RGB observation, not %.0f",
                      MAX_OBS_TILE_SIZE, options[GRID_TILE_SIZE].number);
  }
  shoal_field image = image_field(model);
  model->image_bytes = (size_t)image.shape[0] * (size_t)image.shape[1] * (size_t)image.shape[2];
  describe_outputs(model, image, layout->outputs);

  // an env whose frame would be too large has none, and plays all the same
  if (can_draw(&model->frame)) layout->frame = picture_field("frame", &model->frame);
  if (model->obs_type == OBS_PARTIAL) return SHOAL_OK;

  // a rough cost, by the bytes that an observation writes
  layout->step_nanos_ =
      100 + (double)model->image_bytes * (model->obs_type == OBS_FULL ? 0.3 : 0.1);
  if (model->obs_type == OBS_FULL) return SHOAL_OK;
  model->atlas = shoal_grid_make_atlas(&model->picture);
  return model->atlas ? SHOAL_OK
                      : shoal_fail(error, SHOAL_NO_MEMORY, "out of memory for the env's tiles");
}

//------------------------------------------ observing --------------------------------------------

// Writes the whole grid's encoding, with the agent in the place of its cell.
static void write_full_image(const grid_view_config* view, const grid_cell* cells,
                             const grid_episode* episode, uint8_t* image) {
  shoal_grid_encode(view, cells, image);
  grid_point at = grid_unpack(episode->agent);
  if (!grid_view_contains(view, at)) return;
  const uint8_t agent[GRID_CHANNELS] = {TYPE_AGENT, RED, episode->direction & 3};
  memcpy(image + sizeof agent * (size_t)(at.x * view->height + at.y), agent, sizeof agent);
}

static void write_images(const grid_model* model, const grid_cell* cells,
                         const grid_episode* episodes, size_t count, uint8_t* images) {
  if (model->obs_type == OBS_PARTIAL) {
    shoal_grid_view(&model->view, cells, episodes, count, images);
    return;
  }
  for (size_t i = 0; i < count; i++, cells += grid_area_of(&model->plan)) {
    uint8_t* image = images + i * model->image_bytes;
    if (model->obs_type == OBS_FULL) {
      write_full_image(&model->view, cells, &episodes[i], image);
    } else {
      shoal_grid_copy_picture(&model->picture, model->atlas, cells, &episodes[i], image);
    }
  }
}

// Writes a mission's text, cut or padded to the size of the output, which ends in a zero.
static inline void copy_mission(const grid_model* model, int mission, char* to) {
  if (model->mission_bytes == GRID_MISSION_BYTES) {  // a constant size, for speed
    memcpy(to, model->missions[mission], GRID_MISSION_BYTES);
  } else {
    strncpy(to, model->missions[mission], model->mission_bytes - 1);
    to[model->mission_bytes - 1] = 0;
  }
}

// Returns EnvPool's number for a mission. It has none for those that are not listed.
static int envpool_mission_id(const grid_plan* plan, int mission) {
  if (plan->extension.write_mission) return -1;
  return plan->has_envpool_mission_id ? mission : 0;
}

void shoal_grid_observe(const shoal_data* data, size_t first, size_t count, void* const* outputs) {
  const grid_model* model = data->model;
  const grid_plan* plan = &model->plan;
  const grid_episode* episodes = (const grid_episode*)data->state[EPISODE] + first;
  const grid_cell* cells = (const grid_cell*)data->state[GRID] + first * grid_area_of(plan);
  write_images(model, cells, episodes, count, outputs[model->is_image_only ? 0 : IMAGE]);
  if (model->is_image_only) return;

  for (size_t i = 0; i < count; i++) {
    grid_episode episode = episodes[i];
    int mission = episode.mission < plan->num_missions ? episode.mission : 0;
    char* text = (char*)outputs[MISSION] + i * model->mission_bytes;
    if (plan->extension.write_mission) {
      grid_scene scene = grid_scene_of(data, plan, first + i);
      plan->extension.write_mission(&scene, text, model->mission_bytes);
    } else {
      copy_mission(model, mission, text);
    }
    if (model->is_envpool) {
      ((int32_t*)outputs[DIRECTION])[i] = episode.direction & 3;
      ((int32_t*)outputs[AGENT_POS])[2 * i] = episode.agent.x;
      ((int32_t*)outputs[AGENT_POS])[2 * i + 1] = episode.agent.y;
      ((int32_t*)outputs[MISSION_ID])[i] = envpool_mission_id(plan, mission);
    } else {
      ((int64_t*)outputs[DIRECTION])[i] = episode.direction & 3;
    }
  }
}

void shoal_grid_render(const shoal_data* data, size_t row, uint8_t* rgb) {
  const grid_model* model = data->model;
  grid_scene scene = grid_scene_of(data, &model->plan, row);
  shoal_grid_draw_picture(&model->frame, scene.cells, scene.episode, rgb);
}
