// Opening a task: reading its options, and deriving its layout from what its scenario builds.

#include <stdlib.h>
#include <string.h>

#include "envs/mpe2/outline.h"
#include "envs/mpe2/physics.h"

// Room for any agent's observation. No task needs 32 numbers for each slot.
enum { MOST_OBSERVED = 32 * MPE2_MAX_SLOTS };

const char* const mpe2_knn_modes[] = {"compact", "masked", NULL};

//-------------------------------------------- options --------------------------------------------

// Returns an option's number, or NaN if it is None or the task does not have it.
static double find_option(const shoal_option* options, const char* name) {
  for (size_t i = 0; i < SHOAL_MAX_FIELDS && options[i].name; i++) {
    if (strcmp(options[i].name, name) == 0) return options[i].number;
  }
  return NAN;
}

int mpe2_whole_option(const shoal_option* options, const char* name) {
  double number = find_option(options, name);
  return isnan(number) ? 0 : (int)number;
}

bool mpe2_asks_for_compact(const shoal_option* options) {
  return find_option(options, "knn_mode") == 0;
}

static mpe2_sight read_sight(const shoal_option* options, const char* neighbours) {
  mpe2_sight sight = {mpe2_whole_option(options, neighbours), find_option(options, "radius")};
  sight.is_compact = mpe2_is_limited(&sight) && mpe2_asks_for_compact(options);
  return sight;
}

static void read_options(mpe2_model* model, const shoal_option* options) {
  model->is_continuous = mpe2_whole_option(options, "continuous_actions");
  model->has_benchmark = mpe2_whole_option(options, "benchmark_data") && model->scenario->benchmark;
  model->has_curriculum = mpe2_whole_option(options, "curriculum");
  model->ends_on_success = mpe2_whole_option(options, "terminate_on_success");
  model->local_ratio = find_option(options, "local_ratio");
  model->agent_sight = read_sight(options, "num_agent_neighbors");
  model->landmark_sight = read_sight(options, "num_landmark_neighbors");
}

//-------------------------------------------- layout ---------------------------------------------

static void lay_out_state(mpe2_model* model, shoal_layout* layout) {
  int32_t agents = model->agents.end;
  mpe2_add_part(model, MPE2_POSITIONS,
                (shoal_field){"p_pos", SHOAL_FLOAT64, {model->landmarks.end, 2}});
  mpe2_add_part(model, MPE2_VELOCITIES, (shoal_field){"p_vel", SHOAL_FLOAT64, {agents, 2}});
  if (model->message_length) {
    mpe2_add_part(model, MPE2_MESSAGES,
                  (shoal_field){"c", SHOAL_FLOAT64, {agents, model->message_length}});
  }
  mpe2_add_part(model, MPE2_STEPS, (shoal_field){"steps", SHOAL_INT32, .is_info = true});
  mpe2_add_part(model, MPE2_CAMERA_RANGE,
                (shoal_field){"original_cam_range", SHOAL_FLOAT64, .is_info = true});
  layout->state[0] =
      (shoal_field){"state", SHOAL_UINT8, {(int32_t)model->state_bytes}, .parts = model->parts};
  layout->fields = model->fields;
}

static size_t longest(const size_t* lengths, size_t count) {
  size_t most = 1;
  for (size_t i = 0; i < count; i++) most = lengths[i] > most ? lengths[i] : most;
  return most;
}

// Returns a new array of bounds with a row for each agent: `bound` for its length, and then zeros.
static double* padded_bounds(const size_t* lengths, size_t agents, double bound) {
  size_t width = longest(lengths, agents);
  double* bounds = calloc(agents, width * sizeof *bounds);
  for (size_t agent = 0; bounds && agent < agents; agent++) {
    for (size_t i = 0; i < lengths[agent]; i++) bounds[agent * width + i] = bound;
  }
  return bounds;
}

// The next three return false for lack of memory.

// Finds the length of each agent's observation, by observing a state of zeros.
static bool measure_observations(const mpe2_model* model, size_t* lengths) {
  uint8_t* state = calloc(1, model->state_bytes);
  float* out = malloc(MOST_OBSERVED * sizeof *out);
  bool has_memory = state && out;
  for (int agent = 0; has_memory && agent < model->agents.end; agent++) {
    mpe2_world world = mpe2_world_of(model, state);
    lengths[agent] = (size_t)(model->scenario->observe(&world, agent, out) - out);
  }
  free(state);
  free(out);
  return has_memory;
}

static bool lay_out_observation(mpe2_model* model, shoal_layout* layout) {
  uint16_t agents = (uint16_t)model->agents.end;
  size_t lengths[MPE2_MAX_AGENTS] = {0};
  if (!measure_observations(model, lengths)) return false;
  model->observation_width = longest(lengths, agents);
  model->observation_low = padded_bounds(lengths, agents, -INFINITY);
  model->observation_high = padded_bounds(lengths, agents, INFINITY);
  layout->outputs[0] = (shoal_field){"obs",
                                     SHOAL_FLOAT32,
                                     {agents, (int32_t)model->observation_width},
                                     .low = model->observation_low,
                                     .high = model->observation_high};
  return model->observation_low && model->observation_high;
}

static bool lay_out_action(mpe2_model* model, shoal_layout* layout) {
  uint16_t agents = (uint16_t)model->agents.end;
  size_t lengths[MPE2_MAX_AGENTS] = {0};
  for (int agent = 0; agent < agents; agent++) {
    int moves = model->bodies[agent].is_fixed ? 0 : MPE2_MOVES;
    int words = model->bodies[agent].speaks ? model->message_length : 0;
    model->choices[agent] = (moves ? moves : 1) * (words ? words : 1);
    lengths[agent] = (size_t)moves + (size_t)words;
  }
  if (!model->is_continuous) {
    model->action_width = 1;
    layout->action = (shoal_field){"action", SHOAL_INT32, {agents}, .each_choices = model->choices};
    return true;
  }
  model->action_width = longest(lengths, agents);
  model->action_low = padded_bounds(lengths, agents, 0);
  model->action_high = padded_bounds(lengths, agents, 1);
  layout->action = (shoal_field){"action",
                                 SHOAL_FLOAT32,
                                 {agents, (int32_t)model->action_width},
                                 .low = model->action_low,
                                 .high = model->action_high};
  return model->action_low && model->action_high;
}

static void lay_out_benchmark(mpe2_model* model, shoal_layout* layout) {
  const int32_t* shape = model->benchmark_shape;
  model->benchmark_width = (size_t)(shape[0] ? shape[0] : 1) * (size_t)(shape[1] ? shape[1] : 1);
  layout->outputs[1] = (shoal_field){"benchmark_data",
                                     SHOAL_FLOAT64,
                                     {model->agents.end, shape[0], shape[1]},
                                     .is_info = true,
                                     .is_step_only = true};
}

//-------------------------------------- opening and closing --------------------------------------

shoal_status mpe2_open(const mpe2_scenario* scenario, const shoal_option* options,
                       shoal_layout* layout, void** opened, shoal_error* error) {
  double radius = find_option(options, "radius");
  if (radius <= 0) {
    return shoal_fail(error, SHOAL_BAD_VALUE, "option radius must be positive or None, not %g",
                      radius);
  }
  mpe2_model* model = *opened = calloc(1, sizeof *model);
  if (!model) return shoal_fail(error, SHOAL_NO_MEMORY, "out of memory for an MPE2 task");
  model->scenario = scenario;
  read_options(model, options);
  scenario->build(model, options);
  if (model->agents.end < 1) {
    return shoal_fail(error, SHOAL_BAD_VALUE, "num_good and num_adversaries cannot both be 0");
  }

  lay_out_state(model, layout);
  if (!lay_out_observation(model, layout) || !lay_out_action(model, layout)) {
    return shoal_fail(error, SHOAL_NO_MEMORY, "out of memory for an MPE2 task's spaces");
  }
  if (model->has_benchmark) lay_out_benchmark(model, layout);
  layout->num_players = model->agents.end;
  layout->step_nanos_ = 30 + 2.0 * model->agents.end * (double)model->observation_width;

  layout->time_limit_ = mpe2_whole_option(options, "max_cycles");
  return SHOAL_OK;
}

void mpe2_close(void* opened) {
  mpe2_model* model = opened;
  free(model->observation_low);
  free(model->observation_high);
  free(model->action_low);
  free(model->action_high);
  free(model);
}

const char* mpe2_name_player(const void* opened, size_t player) {
  return ((const mpe2_model*)opened)->names[player];
}
