// collect_treasure: collectors pick up treasures, and carry each to the deposit of its type, which
// is an agent too. A treasure that was picked up comes back elsewhere in the next step.

#include "envs/mpe2/outline.h"

enum { TYPES = MPE2_OWN_PARTS, ALIVE, HOLDING, RESPAWNS };
enum { COLLECTORS, DEPOSITS };  // the groups; deposit number i takes type i
enum { MOST_TYPES = 6, NOTHING = -1 };

static void build(mpe2_model* model, const shoal_option* options) {
  int collectors = mpe2_whole_option(options, "num_collectors");
  int types = mpe2_whole_option(options, "num_deposits");
  int treasures = mpe2_whole_option(options, "num_treasures");
  mpe2_body collector = {.accel = 1.5, .max_speed = 1};
  mpe2_body deposit = {.size = 0.075, .accel = 1.5, .max_speed = 1, .mass = 2.25};
  model->groups[COLLECTORS] = mpe2_add_agents(model, "collector", collectors, collector);
  model->groups[DEPOSITS] = mpe2_add_agents(model, "deposit", types, deposit);
  mpe2_add_landmarks(model, treasures, (mpe2_body){.size = 0.025});

  mpe2_add_part(model, TYPES, (shoal_field){"type", SHOAL_INT32, {treasures}, .choices = types});
  mpe2_add_part(model, ALIVE, (shoal_field){"alive", SHOAL_BOOL, {treasures}});
  mpe2_add_part(model, HOLDING,
                (shoal_field){"holding", SHOAL_INT32, {collectors}, .range = {NOTHING, types - 1}});
  int32_t words = sizeof(shoal_random) / sizeof(uint64_t);
  mpe2_add_part(model, RESPAWNS,
                (shoal_field){"_respawns", SHOAL_UINT64, {words}, .is_info = true});
  model->benchmark_shape[0] = 2;

  // this task sorts its slots even where it sees everything
  model->agent_sight.is_compact = model->landmark_sight.is_compact = mpe2_asks_for_compact(options);
}

//------------------------------------------- the state -------------------------------------------

static int count_types(const mpe2_world* world) {
  return mpe2_count(world->model->groups[DEPOSITS]);
}

static uint8_t* alive_flag(const mpe2_world* world, int treasure) {
  return (uint8_t*)mpe2_part(world, ALIVE) + (treasure - world->model->landmarks.first);
}

// Returns the type of a treasure or a deposit, or NOTHING for a collector or nobody.
static int type_of(const mpe2_world* world, int entity) {
  const mpe2_model* model = world->model;
  if (mpe2_is_in(model->groups[DEPOSITS], entity)) return entity - model->groups[DEPOSITS].first;
  if (!mpe2_is_in(model->landmarks, entity)) return NOTHING;
  return mpe2_choice(world, TYPES, entity - model->landmarks.first, count_types(world));
}

// Returns the type that an agent carries, which is NOTHING for any but a collector.
static int held_by(const mpe2_world* world, int agent) {
  if (!mpe2_is_in(world->model->groups[COLLECTORS], agent)) return NOTHING;
  int32_t type = ((const int32_t*)mpe2_part(world, HOLDING))[agent];
  return type >= 0 && type < count_types(world) ? type : NOTHING;
}

static void hold(const mpe2_world* world, int collector, int type) {
  ((int32_t*)mpe2_part(world, HOLDING))[collector] = type;
}

static void draw_type(const mpe2_world* world, int treasure, shoal_random* random) {
  mpe2_draw_choice(world, TYPES, treasure - world->model->landmarks.first, count_types(world),
                   random);
}

static void reset(const mpe2_world* world, shoal_random* random) {
  const mpe2_model* model = world->model;
  *(shoal_random*)mpe2_part(world, RESPAWNS) = *random;  // MPE2 copies its generator here
  mpe2_scatter(world, model->agents, 1, random);
  for (int agent = 0; agent < model->groups[COLLECTORS].end; agent++) hold(world, agent, NOTHING);
  for (int treasure = model->landmarks.first; treasure < model->landmarks.end; treasure++) {
    draw_type(world, treasure, random);
    world->positions[treasure] = mpe2_draw_point(random, 0.95);
    *alive_flag(world, treasure) = true;
  }
}

//------------------------------------------- the rules -------------------------------------------

static void respawn(const mpe2_world* world, int treasure) {
  shoal_random* random = mpe2_part(world, RESPAWNS);
  shoal_random_bits(random);  // MPE2 draws whether to respawn, with a chance of 1
  world->positions[treasure] = mpe2_draw_point(random, 0.95);
  draw_type(world, treasure, random);
  *alive_flag(world, treasure) = true;
}

// Gives a treasure to the first free collector that touches it, and returns whether there is one.
static bool pick_up(const mpe2_world* world, int treasure) {
  for (int agent = 0; agent < world->model->groups[COLLECTORS].end; agent++) {
    if (held_by(world, agent) != NOTHING || !mpe2_touch(world, agent, treasure)) continue;
    hold(world, agent, type_of(world, treasure));
    *alive_flag(world, treasure) = false;
    world->positions[treasure] = (mpe2_vector){-999, -999};
    return true;
  }
  return false;
}

// Empties a collector that touches the right deposit, and returns whether it does.
static bool deliver(const mpe2_world* world, int collector) {
  int type = held_by(world, collector);
  int deposit = world->model->groups[DEPOSITS].first + type;
  if (type == NOTHING || !mpe2_touch(world, collector, deposit)) return false;
  hold(world, collector, NOTHING);
  return true;
}

// Returns a collector's distance from the deposit for its load, or else from the nearest treasure.
static double collector_distance(const mpe2_world* world, int collector) {
  const mpe2_model* model = world->model;
  int type = held_by(world, collector);
  if (type != NOTHING) return mpe2_distance(world, collector, model->groups[DEPOSITS].first + type);
  double least = INFINITY;
  for (int treasure = model->landmarks.first; treasure < model->landmarks.end; treasure++) {
    double squared = mpe2_squared_distance(world, collector, treasure);
    if (*alive_flag(world, treasure) && squared < least) least = squared;
  }
  return isinf(least) ? 0 : sqrt(least);
}

// Returns a deposit's distance from the nearest carrier of its type, or else from the centroid of
// the collectors.
static double deposit_distance(const mpe2_world* world, int deposit) {
  int collectors = world->model->groups[COLLECTORS].end;
  double least = INFINITY;
  mpe2_vector sum = {0};
  for (int agent = 0; agent < collectors; agent++) {
    double squared = mpe2_squared_distance(world, deposit, agent);
    if (held_by(world, agent) == type_of(world, deposit) && squared < least) least = squared;
    sum = (mpe2_vector){sum.x + world->positions[agent].x, sum.y + world->positions[agent].y};
  }
  if (!isinf(least)) return sqrt(least);
  mpe2_vector centroid = {sum.x / collectors, sum.y / collectors};
  return mpe2_length(mpe2_minus(centroid, world->positions[deposit]));
}

static bool reward(const mpe2_world* world, double* rewards) {
  const mpe2_model* model = world->model;
  mpe2_group collectors = model->groups[COLLECTORS];
  int handovers = 0;
  for (int treasure = model->landmarks.first; treasure < model->landmarks.end; treasure++) {
    if (*alive_flag(world, treasure)) {
      handovers += pick_up(world, treasure);
    } else {
      respawn(world, treasure);
    }
  }
  for (int agent = 0; agent < collectors.end; agent++) handovers += deliver(world, agent);

  for (int agent = 0; agent < collectors.end; agent++) {
    rewards[agent] = -5 * mpe2_count_touching(world, agent, collectors) -
                     0.1 * collector_distance(world, agent) + 5 * handovers;
  }
  for (int agent = collectors.end; agent < model->agents.end; agent++) {
    rewards[agent] = 5 * handovers - 0.1 * deposit_distance(world, agent);
  }
  return false;
}

//------------------------------------------ the outputs ------------------------------------------

static float* put_others(float* out, const mpe2_world* world, int agent) {
  mpe2_slots slots;
  mpe2_look(world, agent, world->model->agents, &world->model->agent_sight, NULL, &slots);
  for (int slot = 0; slot < slots.count; slot++) {
    int other = slots.entities[slot];
    out = mpe2_put_offset(out, world, agent, other);
    out = mpe2_put_velocity(out, world, other);
    out = mpe2_put_one_hot(out, count_types(world), type_of(world, other));
    out = mpe2_put_one_hot(out, count_types(world), held_by(world, other));
  }
  return out;
}

static float* put_treasures(float* out, const mpe2_world* world, int agent) {
  mpe2_group treasures = world->model->landmarks;
  bool is_gone[MPE2_MAX_GROUP] = {0};
  for (int i = treasures.first; i < treasures.end; i++) {
    is_gone[i - treasures.first] = !*alive_flag(world, i);
  }
  mpe2_slots slots;
  mpe2_look(world, agent, treasures, &world->model->landmark_sight, is_gone, &slots);
  for (int slot = 0; slot < slots.count; slot++) {
    out = mpe2_put_offset(out, world, agent, slots.entities[slot]);
    out = mpe2_put_one_hot(out, count_types(world), type_of(world, slots.entities[slot]));
  }
  return out;
}

static float* observe(const mpe2_world* world, int agent, float* out) {
  out = mpe2_put_vector(out, world->positions[agent]);
  out = mpe2_put_velocity(out, world, agent);
  if (mpe2_is_in(world->model->groups[COLLECTORS], agent)) {
    out = mpe2_put_one_hot(out, count_types(world), held_by(world, agent));
  }
  out = put_others(out, world, agent);
  return put_treasures(out, world, agent);
}

// Writes a collector's load or the number of a deposit's carriers, and the number of treasures.
static void benchmark(const mpe2_world* world, int agent, double* out) {
  const mpe2_model* model = world->model;
  mpe2_group collectors = model->groups[COLLECTORS];
  if (mpe2_is_in(collectors, agent)) {
    out[0] = held_by(world, agent);
  } else {
    for (int i = 0; i < collectors.end; i++) out[0] += held_by(world, i) == type_of(world, agent);
  }
  for (int i = model->landmarks.first; i < model->landmarks.end; i++) {
    out[1] += *alive_flag(world, i) != 0;
  }
}

static const mpe2_scenario scenario = {build, reset, reward, observe, benchmark};

MPE2_ENV(scenario, MPE2_COUNT("num_collectors", 6, 1),
         {"num_deposits", 2, 1, MOST_TYPES, .whole = true, .must_match = true},
         MPE2_COUNT("num_treasures", 6, 1), MPE2_COMMON_OPTIONS, MPE2_SIGHT_OPTIONS);
