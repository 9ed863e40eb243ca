// Opening, resetting and stepping a Minigrid env of any layout.

#include "grid/core.h"

#include <string.h>

#include "grid/model.h"

// The attempts that the rejection loops of one reset may make in all.
enum { MAX_TRIES = 1000000, MAX_TRIES_UNSEEDED = 16 };

//------------------------------------------- opening ---------------------------------------------

_Static_assert(sizeof(grid_episode) == 12, "an episode has no padding");

// clang-format off
#define PART(member, dtype, count) {#member, dtype, offsetof(grid_episode, member), count}
// clang-format on
static const shoal_part episode_parts[] = {
    PART(agent, SHOAL_UINT8, 2),    PART(direction, SHOAL_UINT8, 1),  PART(carried, SHOAL_UINT8, 1),
    PART(mission, SHOAL_UINT16, 1), PART(wanted, SHOAL_UINT8, 1),     PART(target, SHOAL_UINT8, 2),
    PART(other, SHOAL_UINT8, 2),    PART(has_failed, SHOAL_UINT8, 1), {NULL}};

static void describe(const grid_model* model, shoal_layout* layout) {
  const grid_plan* plan = &model->plan;
  layout->state[GRID] = (shoal_field){"grid", SHOAL_UINT8, {plan->height, plan->width}};
  layout->state[EPISODE] =
      (shoal_field){"episode", SHOAL_UINT8, {sizeof(grid_episode)}, .parts = episode_parts};
  layout->state[STEPS] =
      (shoal_field){"steps", SHOAL_UINT32, .range = {0, fmax(1, plan->max_steps)}};
  if (plan->num_obstacles) {
    layout->state[OBSTACLES] = (shoal_field){"obstacles", SHOAL_UINT8, {plan->num_obstacles, 2}};
  }
  for (int i = 0; i < GRID_MAX_OWN_COLUMNS && plan->extension.columns[i].name; i++) {
    layout->state[FIRST_OWN_COLUMN + i] = plan->extension.columns[i];
  }
  layout->action = (shoal_field){"action", SHOAL_INT32, .choices = plan->num_actions};
}

shoal_status shoal_grid_check_odd(const shoal_option* option, shoal_error* error) {
  if ((int)option->number % 2) return SHOAL_OK;
  return shoal_fail(error, SHOAL_BAD_VALUE, "option %s must be odd, not %g", option->name,
                    option->number);
}

shoal_status shoal_grid_open(const grid_plan* plan, const shoal_option* options,
                             shoal_layout* layout, void** model, shoal_error* error) {
  if (shoal_grid_check_odd(&options[GRID_VIEW_SIZE], error)) return SHOAL_BAD_VALUE;
  if (plan->width > GRID_MAX_SIDE || plan->height > GRID_MAX_SIDE) {
    return shoal_fail(error, SHOAL_BAD_VALUE,
                      "these options make a grid of %d by %d cells, but a side may have only %d",
                      plan->width, plan->height, GRID_MAX_SIDE);
  }
  int num_missions = plan->mission ? 1 : plan->num_missions;
  size_t own_bytes = plan->extension.model_bytes;
  grid_model* self =
      calloc(1, sizeof *self + (size_t)num_missions * GRID_MISSION_BYTES + own_bytes);
  if (!self) return shoal_fail(error, SHOAL_NO_MEMORY, "out of memory for the env's tables");

  self->plan = *plan;
  self->plan.num_missions = num_missions;
  if (own_bytes) {
    self->plan.extension.model =
        memcpy(self->missions + num_missions, plan->extension.model, own_bytes);
  }
  if (!plan->num_actions) self->plan.num_actions = GRID_NUM_ACTIONS;
  double action_max = options[GRID_ACTION_MAX].number;
  if (!isnan(action_max)) self->plan.num_actions = (int)action_max + 1;
  double max_steps = options[GRID_MAX_STEPS].number;
  if (!isnan(max_steps)) {
    self->plan.max_steps = (int)max_steps;
    self->plan.extension.max_steps = NULL;
  }
  self->view = (grid_view_config){plan->width, plan->height, (int)options[GRID_VIEW_SIZE].number,
                                  options[GRID_SEES_THROUGH].number != 0, &self->tables};
  if (plan->mission) {
    (void)snprintf(self->missions[0], GRID_MISSION_BYTES, "%s", plan->mission);
  } else {
    for (int i = 0; i < num_missions; i++) plan->write_mission(i, self->missions[i]);
  }

  shoal_grid_fill_view_tables(&self->tables);
  describe(self, layout);
  shoal_grid_lay_out_fields(self, layout);
  shoal_status status = shoal_grid_open_outputs(self, options, layout, error);
  if (status) {
    shoal_grid_close(self);
    return status;
  }
  *model = self;
  return SHOAL_OK;
}

void shoal_grid_close(void* model) {
  if (model) free(((grid_model*)model)->atlas);
  free(model);
}

//---------------------------------------- reset and step -----------------------------------------

void shoal_grid_reset(const shoal_data* data, size_t row, const shoal_option* options) {
  (void)options;
  const grid_plan* plan = &((const grid_model*)data->model)->plan;
  grid_scene scene = grid_scene_of(data, plan, row);

  // Seeding always gives PCG64 an odd increment. With an even one, from arbitrary state bytes, the
  // stream can be stuck and every draw slow, so give up early.
  scene.tries_left = scene.random->increment[0] & 1 ? MAX_TRIES : MAX_TRIES_UNSEEDED;
  shoal_grid_clear(&scene);
  ((uint32_t*)data->state[STEPS])[row] = 0;
  plan->generate(&scene);
  if (!scene.failure) return;

  // generation failed; a reset cannot end an episode, so show an empty room until the next step
  shoal_grid_clear(&scene);
  shoal_grid_wall_rect(&scene, grid_whole(&scene));
  grid_put_agent(&scene, (grid_point){1, 1}, EAST);
  scene.episode->has_failed = true;
  shoal_env_fail(data, row, scene.failure);
}

// Returns the reward for a win. With a max_steps of 0 there is none, and the reference raises.
static double reward_win(const shoal_data* data, size_t row, uint32_t steps, int max_steps) {
  if (max_steps) return 1 - 0.9 * ((double)steps / max_steps);
  shoal_env_fail(data, row, "the reward for a win divides by max_steps, which is 0");
  return 0;
}

void shoal_grid_step(const shoal_data* data, size_t first, size_t count,
                     const shoal_transition* io) {
  const grid_plan* plan = &((const grid_model*)data->model)->plan;
  const int32_t* actions = io->action;
  for (size_t i = 0; i < count; i++) {
    grid_episode* episode = (grid_episode*)data->state[EPISODE] + first + i;
    grid_outcome outcome = ONGOING;
    int max_steps = plan->max_steps;
    if (episode->has_failed) {
      shoal_env_fail(data, first + i, "its reset found no grid that fits the options");
    } else if (plan->act) {
      grid_scene scene = grid_scene_of(data, plan, first + i);
      outcome = plan->act(&scene, actions[i]);
      if (plan->extension.max_steps) max_steps = plan->extension.max_steps(&scene);
    } else {
      // this scene never escapes, so it stays in registers
      grid_scene scene = grid_scene_of(data, plan, first + i);
      outcome = grid_act(&scene, actions[i]);
    }

    uint32_t steps = ++((uint32_t*)data->state[STEPS])[first + i];
    io->reward[i] = outcome == CRASHED ? -1 : 0;
    if (outcome == WON) io->reward[i] = reward_win(data, first + i, steps, max_steps);
    io->terminated[i] = outcome != ONGOING;
    io->truncated[i] = (int64_t)steps >= max_steps || episode->has_failed;
  }
}
