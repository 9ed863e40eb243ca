// The wrappers of rewards. Reference: those with the same names in gymnasium.wrappers, and for
// shared statistics in gymnasium.wrappers.vector.

#include <math.h>
#include <string.h>

#include "engine/model/declaration.h"
#include "engine/wrappers/planner.h"

static void add_clip_reward(shoal_planner* self) {
  static const shoal_array_spec scalar = {"reward", SHOAL_FLOAT64};
  const double* low = shoal_planner_read_each(self, "min_reward", &scalar, -INFINITY);
  const double* high = shoal_planner_read_each(self, "max_reward", &scalar, INFINITY);
  if (!low || !high) return;
  if (*low > *high) {
    shoal_planner_fail(self, SHOAL_BAD_VALUE, "min_reward (%g) is above max_reward (%g)", *low,
                       *high);
  }
  shoal_planner_add_stage(self, &self->plan.rewards,
                          (shoal_stage){SHOAL_CLIP_REWARD, .first = *low, .second = *high});
  self->has_changed_rewards = true;
}

// Returns the spec of a return, which has one value for each reward.
static shoal_array_spec return_spec(const shoal_planner* self) {
  return (shoal_array_spec){NULL, SHOAL_FLOAT64, {(int32_t)self->env.descriptor->num_players}};
}

enum { GAMMA = SHOAL_NUM_NORMALIZER_OPTIONS };

static void add_normalize_reward(shoal_planner* self) {
  shoal_array_spec spec = return_spec(self);
  size_t returns = shoal_planner_add_column(self, "NormalizeReward/return", spec);
  shoal_normalizer added = shoal_planner_add_normalizer(self, SHOAL_OF_RETURN, "return_rms", &spec);
  shoal_planner_add_stage(self, &self->plan.rewards,
                          (shoal_stage){SHOAL_DISCOUNT, .column = returns, .flag = added.is_shared,
                                        .first = self->options[GAMMA].number});
  shoal_planner_add_stage(
      self, &self->plan.rewards,
      (shoal_stage){SHOAL_SCALE_REWARD, .column = added.column, .flag = added.is_shared,
                    .first = self->options[SHOAL_EPSILON].number});
  self->has_changed_rewards = true;
}

// Returns whether the info has a key, or a dict of that name.
static bool is_in_info(const shoal_timestep_table* table, const char* key) {
  size_t length = strlen(key);
  for (size_t i = SHOAL_FIRST_ADDED; i < table->num_step_columns; i++) {
    const char* name = table->step_columns[i].name;
    if (strcspn(name, "/") == length && strncmp(name, key, length) == 0) return true;
  }
  for (size_t i = 0; i < table->num_outputs; i++) {
    if (table->outputs[i].is_info && strcmp(table->outputs[i].name, key) == 0) return true;
  }
  return shoal_is_engine_info(key);
}

static void add_step_column(shoal_planner* self, const char* name, shoal_array_spec spec) {
  shoal_plan* plan = &self->plan;
  shoal_timestep_table* table = self->env.table;
  spec.name = name;
  spec.is_info = true;
  table->step_columns[table->num_step_columns++] = spec;
  size_t offset = shoal_planner_take_room(self, shoal_array_bytes(&spec));
  plan->added[plan->num_added++] =
      (shoal_plan_slot){spec.dtype, shoal_array_elements(&spec), offset};
  if (plan->rewards.first_late == plan->rewards.count) plan->first_late_added = plan->num_added;
}

static void add_record_episode_statistics(shoal_planner* self) {
  const char* key = self->options[0].text ? self->options[0].text : "";
  const char* mask = shoal_planner_text(self, "_%s", key);
  if (!*key || strchr(key, '/')) {
    shoal_planner_fail(self, SHOAL_BAD_VALUE, "stats_key must be a name with no slash");
  }
  if (is_in_info(self->env.table, key) || is_in_info(self->env.table, mask)) {
    shoal_planner_fail(self, SHOAL_BAD_VALUE, "the info has '%s' already; choose a stats_key", key);
  }
  if (self->plan.num_added + 3 > SHOAL_MAX_ADDED) {
    shoal_planner_fail(self, SHOAL_BAD_VALUE, "a stack can have %d at most", SHOAL_MAX_ADDED / 3);
  }
  if (self->status) return;

  shoal_stage stage = {SHOAL_RECORD_EPISODE, .to = self->plan.num_added,
                       .flag = !self->has_changed_rewards};
  stage.column =
      shoal_planner_add_column(self, "RecordEpisodeStatistics/return", return_spec(self));
  shoal_planner_add_column(self, "RecordEpisodeStatistics/length",
                           (shoal_array_spec){NULL, SHOAL_INT64});
  shoal_planner_add_stage(self, &self->plan.rewards, stage);
  add_step_column(self, shoal_planner_text(self, "%s/r", key), return_spec(self));
  add_step_column(self, shoal_planner_text(self, "%s/l", key),
                  (shoal_array_spec){NULL, SHOAL_INT64});
  add_step_column(self, mask, (shoal_array_spec){NULL, SHOAL_BOOL});
}

const shoal_wrapper shoal_reward_wrappers[] = {
    {"ClipReward", add_clip_reward},
    {"NormalizeReward", add_normalize_reward, {SHOAL_NORMALIZER_OPTIONS, {"gamma", 0.99, 0, 1}}},
    {"RecordEpisodeStatistics", add_record_episode_statistics, {{"stats_key", .is_text = true}}},
    {NULL},
};
