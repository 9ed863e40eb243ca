// The wrappers of actions. Reference: those with the same names in gymnasium.wrappers.

#include <math.h>

#include "engine/wrappers/planner.h"

enum { MOST_SUBSTEPS = 1 << 20 };

// Returns the action as callers have seen it so far, or NULL if that is not a Box.
static shoal_array_spec* box_of(shoal_planner* self) {
  shoal_descriptor* descriptor = self->env.descriptor;
  if (!descriptor->num_actions && !descriptor->action.choices) return &descriptor->action;
  shoal_planner_fail(self, SHOAL_BAD_TYPE, "the action space must be a Box");
  return NULL;
}

static double rounded(const shoal_array_spec* field, double value) {
  return field->dtype == SHOAL_FLOAT32 ? (float)value : value;
}

// Adds a stage whose constants are two numbers for each element of the action.
static void add_with_constants(shoal_planner* self, shoal_stage_kind kind, const double* numbers) {
  const shoal_array_spec* box = &self->env.descriptor->action;
  size_t constants = shoal_planner_add_constants(self, numbers, 2 * shoal_array_elements(box));
  shoal_stage stage = {kind, .constants = constants, .flag = box->dtype == SHOAL_FLOAT32};
  shoal_planner_add_stage(self, &self->plan.actions, stage);
}

static void add_clip_action(shoal_planner* self) {
  shoal_array_spec* box = box_of(self);
  size_t elements = box ? shoal_array_elements(box) : 0;
  double* bounds = shoal_planner_allocate(self, 2 * elements, sizeof *bounds);
  if (!box || !bounds) return;
  for (size_t i = 0; i < elements; i++) {
    bounds[i] = shoal_array_bounds(box, i).low;
    bounds[elements + i] = shoal_array_bounds(box, i).high;
  }
  add_with_constants(self, SHOAL_CLIP_ACTION, bounds);
  box->low = box->high = NULL;
  box->range[0] = box->range[1] = 0;
}

static void check_rescaled(shoal_planner* self, shoal_bounds old, shoal_bounds wanted) {
  bool is_low_kept = (isfinite(old.low) && isfinite(wanted.low)) || old.low == wanted.low;
  bool is_high_kept = (isfinite(old.high) && isfinite(wanted.high)) || old.high == wanted.high;
  if (!is_low_kept || !is_high_kept) {
    shoal_planner_fail(self, SHOAL_BAD_VALUE,
                       "an action from %g to %g cannot be rescaled to run from %g to %g", old.low,
                       old.high, wanted.low, wanted.high);
  }
  if (wanted.low >= wanted.high) {
    shoal_planner_fail(self, SHOAL_BAD_VALUE, "min_action (%g) must be below max_action (%g)",
                       wanted.low, wanted.high);
  }
}

// The map from the old space to the new is gradient * action + intercept. As in the reference, both
// are rounded to the space's dtype.
static void add_rescale_action(shoal_planner* self) {
  shoal_array_spec* box = box_of(self);
  if (!box) return;
  size_t elements = shoal_array_elements(box);
  double* lows = shoal_planner_read_each(self, "min_action", box, NAN);
  double* highs = shoal_planner_read_each(self, "max_action", box, NAN);
  double* map = shoal_planner_allocate(self, 2 * elements, sizeof *map);
  if (!lows || !highs || !map) return;

  for (size_t i = 0; i < elements; i++) {
    shoal_bounds old = shoal_array_bounds(box, i);
    if (self->env.descriptor->num_players && old.low == 0 && old.high == 0) {
      lows[i] = highs[i] = 0;  // it pads a player's shorter action, and stays as it is
      map[elements + i] = 1;
      continue;
    }
    check_rescaled(self, old, (shoal_bounds){lows[i], highs[i]});
    bool is_bounded = isfinite(lows[i]) && isfinite(highs[i]);
    double gradient = is_bounded ? rounded(box, (highs[i] - lows[i]) / (old.high - old.low)) : 1;
    double intercept = isfinite(highs[i]) ? highs[i] - old.high : 0;
    if (isfinite(lows[i])) intercept = rounded(box, gradient * -old.low) + lows[i];
    map[i] = rounded(box, intercept);
    map[elements + i] = gradient;
    if (isfinite(map[i]) && isfinite(gradient) && gradient > 0) continue;
    shoal_planner_fail(self, SHOAL_BAD_VALUE, "the map to an action from %g to %g has no inverse",
                       old.low, old.high);
  }
  add_with_constants(self, SHOAL_RESCALE_ACTION, map);
  box->low = lows;
  box->high = highs;
}

// Refuses a wrapper that takes an action again, if the next turn may be another player's.
static void check_repeatable(shoal_planner* self) {
  if (!self->env.descriptor->takes_turns || self->env.descriptor->num_players == 1) return;
  shoal_planner_fail(self, SHOAL_BAD_VALUE,
                     "this env's players take turns, so one would repeat another's move");
}

enum { PROBABILITY, LEAST_DURATION, MOST_DURATION };

static void add_sticky_action(shoal_planner* self) {
  shoal_stage stage = {SHOAL_STICK_ACTION, .count = (size_t)self->options[LEAST_DURATION].number,
                       .first = self->options[PROBABILITY].number,
                       .second = self->options[MOST_DURATION].number};
  check_repeatable(self);
  if (stage.first == 1) {
    shoal_planner_fail(self, SHOAL_BAD_VALUE, "repeat_action_probability must be below 1");
  }
  if ((double)stage.count > stage.second) {
    shoal_planner_fail(self, SHOAL_BAD_VALUE, "repeat_action_duration must run from low to high");
  }
  stage.column = shoal_planner_add_column(self, "StickyAction/last", *self->env.cast_action);
  shoal_planner_add_column(self, "StickyAction/counters",
                           (shoal_array_spec){NULL, SHOAL_INT32, {3}});
  shoal_planner_add_stage(self, &self->plan.actions, stage);
}

static void add_repeat_action(shoal_planner* self) {
  shoal_plan* plan = &self->plan;
  size_t count = (size_t)self->options[0].number;
  check_repeatable(self);
  if (shoal_plan_shares(plan)) {
    shoal_planner_fail(self, SHOAL_BAD_VALUE,
                       "it must come before a normaliser that is shared, as envs end their repeats "
                       "at different times; or give that per_env=True");
  }
  if (count * plan->substeps > MOST_SUBSTEPS) {
    shoal_planner_fail(self, SHOAL_BAD_VALUE, "one step may repeat %d times at most",
                       MOST_SUBSTEPS);
  }
  size_t held = shoal_planner_take_room(self, shoal_array_bytes(self->env.cast_action) + 1);
  size_t sums = shoal_planner_take_room(
      self, shoal_array_bytes(&self->env.table->step_columns[SHOAL_REWARD]));
  shoal_planner_add_stage(self, &plan->actions,
                          (shoal_stage){SHOAL_HOLD_ACTION, .to = held, .count = count});
  shoal_planner_add_stage(self, &plan->rewards,
                          (shoal_stage){SHOAL_SUM_REWARDS, .to = sums, .count = count});
  plan->substeps *= count;
}

const shoal_wrapper shoal_action_wrappers[] = {
    {"ClipAction", add_clip_action},
    {"RescaleAction", add_rescale_action},
    {"StickyAction",
     add_sticky_action,
     {{"repeat_action_probability", 0, 0, 1},
      {"repeat_action_duration", 1, 1, INT32_MAX - 1, true},
      {"repeat_action_duration[1]", 1, 1, INT32_MAX - 1, true}}},
    {"RepeatAction", add_repeat_action, {{"num_repeats", 1, 1, MOST_SUBSTEPS, true}}},
    {NULL},
};
