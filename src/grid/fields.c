// Minigrid's named state, under the names and in the forms of the reference's attributes.

#include <string.h>

#include "grid/edit.h"

void shoal_grid_lay_out_fields(grid_model* model, shoal_layout* layout) {
  const grid_plan* plan = &model->plan;
  model->position_choices[0] = plan->width;
  model->position_choices[1] = plan->height;

  shoal_field* fields = model->fields;
  fields[FIELD_GRID] =
      (shoal_field){"grid", SHOAL_UINT8, {plan->width, plan->height, GRID_CHANNELS}};
  fields[FIELD_AGENT_POS] =
      (shoal_field){"agent_pos", SHOAL_INT32, {2}, .each_choices = model->position_choices};
  fields[FIELD_AGENT_DIR] = (shoal_field){"agent_dir", SHOAL_INT32, .choices = GRID_NUM_DIRECTIONS};
  fields[FIELD_CARRYING] = (shoal_field){"carrying", SHOAL_UINT8, {GRID_CHANNELS}};
  fields[FIELD_STEP_COUNT] = (shoal_field){"step_count", SHOAL_INT32, .range = {0, INT32_MAX}};
  layout->fields = fields;
}

void shoal_grid_get(const shoal_data* data, size_t row, size_t field, void* value) {
  const grid_model* model = data->model;
  grid_scene scene = grid_scene_of(data, &model->plan, row);
  const grid_episode* episode = scene.episode;
  int32_t* numbers = value;
  switch (field) {
    case FIELD_GRID: shoal_grid_encode(&model->view, scene.cells, value); break;
    case FIELD_AGENT_POS:
      numbers[0] = episode->agent.x;
      numbers[1] = episode->agent.y;
      break;
    case FIELD_AGENT_DIR: *numbers = episode->direction & 3; break;
    case FIELD_CARRYING:
      memcpy(value, model->tables.encodings[episode->carried], GRID_CHANNELS);
      break;
    default: *numbers = (int32_t)fmin(((const uint32_t*)data->state[STEPS])[row], INT32_MAX);
  }
}

// Returns why no cell has an encoding.
static const char* explain_refusal(const uint8_t code[GRID_CHANNELS]) {
  int type = code[GRID_TYPE];
  if (type == TYPE_AGENT) return "the agent is not in the grid; set agent_pos and agent_dir";
  if (type < TYPE_EMPTY || type > TYPE_LAVA) return "a type must be from 1 to 9";
  if (type == TYPE_EMPTY) return "an empty cell is (1, 0, 0)";
  if (type == TYPE_LAVA) return "lava is (9, 0, 0)";
  if (code[GRID_COLOR] >= GRID_NUM_COLORS) return "a color must be from 0 to 5";
  return type == TYPE_DOOR ? "a door's state must be from 0 to 2" : "only a door has a state";
}

static shoal_status check_grid(const grid_plan* plan, const uint8_t* code, shoal_error* error) {
  for (int i = 0; i < plan->width * plan->height; i++, code += GRID_CHANNELS) {
    if (shoal_grid_decode(code) != UNSEEN) continue;
    return shoal_fail(error, SHOAL_BAD_VALUE, "grid[%d, %d] cannot be (%d, %d, %d): %s",
                      i / plan->height, i % plan->height, code[GRID_TYPE], code[GRID_COLOR],
                      code[GRID_STATE], explain_refusal(code));
  }
  return SHOAL_OK;
}

static shoal_status check_carrying(const uint8_t* code, shoal_error* error) {
  grid_cell cell = shoal_grid_decode(code);
  if (cell == EMPTY || grid_can_pick_up(cell)) return SHOAL_OK;
  return shoal_fail(error, SHOAL_BAD_VALUE,
                    "carrying must be a key, a ball or a box, as (5 to 7, 0 to 5, 0), or (1, 0, 0) "
                    "for nothing, not (%d, %d, %d)",
                    code[GRID_TYPE], code[GRID_COLOR], code[GRID_STATE]);
}

shoal_status shoal_grid_check_set(const shoal_data* data, size_t row, const void* const* values,
                                  shoal_error* error) {
  const grid_model* model = data->model;
  grid_edit edit = {values[FIELD_GRID], values[FIELD_CARRYING]};
  if (edit.carrying && check_carrying(edit.carrying, error)) return SHOAL_BAD_VALUE;
  if (!edit.grid) return SHOAL_OK;
  if (check_grid(&model->plan, edit.grid, error)) return SHOAL_BAD_VALUE;
  grid_scene scene = grid_scene_of(data, &model->plan, row);
  return shoal_grid_check_edit(model, &scene, edit, error);
}

void shoal_grid_set(const shoal_data* data, size_t row, const void* const* values) {
  const grid_model* model = data->model;
  grid_scene scene = grid_scene_of(data, &model->plan, row);
  grid_edit edit = {values[FIELD_GRID], values[FIELD_CARRYING]};
  if (edit.grid || edit.carrying) shoal_grid_apply_edit(model, &scene, edit);

  const int32_t* position = values[FIELD_AGENT_POS];
  const int32_t* direction = values[FIELD_AGENT_DIR];
  const int32_t* steps = values[FIELD_STEP_COUNT];
  if (position) scene.episode->agent = grid_pack((grid_point){position[0], position[1]});
  if (direction) scene.episode->direction = (uint8_t)*direction;
  if (steps) ((uint32_t*)data->state[STEPS])[row] = (uint32_t)*steps;
}
