// simple_world_comm: a chase in which the prey also seek food, and a forest hides those in it from
// those outside. The first agent is the leader, who sees into the forests and speaks to the
// adversaries.

#include "envs/mpe2/chase.h"

enum { FOOD = MPE2_CHASE_GROUPS, FORESTS };
enum { LEADER };

static void build(mpe2_model* model, const shoal_option* options) {
  mpe2_build_chase(model, options, 0.045);
  model->groups[FOOD] =
      mpe2_add_landmarks(model, mpe2_whole_option(options, "num_food"), (mpe2_body){.size = 0.03});
  model->groups[FORESTS] = mpe2_add_landmarks(model, mpe2_whole_option(options, "num_forests"),
                                              (mpe2_body){.size = 0.3});
  model->bodies[LEADER].speaks = true;
  model->message_length = 4;
  mpe2_name_agent(model, LEADER, "leadadversary", 0);
  for (int agent = 1; agent < model->groups[MPE2_ADVERSARIES].end; agent++) {
    mpe2_name_agent(model, agent, "adversary", agent - 1);
  }
}

static void reset(const mpe2_world* world, shoal_random* random) {
  const mpe2_model* model = world->model;
  mpe2_scatter(world, model->agents, 1, random);
  mpe2_scatter(world, model->landmarks, 0.9, random);

  // MPE2 draws these twice
  mpe2_scatter(world, model->groups[FOOD], 0.9, random);
  mpe2_scatter(world, model->groups[FORESTS], 0.9, random);
}

static bool reward(const mpe2_world* world, double* rewards) {
  const mpe2_group* groups = world->model->groups;
  int all_catches = 0;
  for (int agent = groups[MPE2_PREY].first; agent < groups[MPE2_PREY].end; agent++) {
    int catches = mpe2_count_touching(world, agent, groups[MPE2_ADVERSARIES]);
    mpe2_vector at = world->positions[agent];
    rewards[agent] = -5 * catches - 2 * mpe2_edge_fine(at.x) - 2 * mpe2_edge_fine(at.y) +
                     2 * mpe2_count_touching(world, agent, groups[FOOD]) -
                     0.05 * mpe2_nearest(world, agent, groups[FOOD]);
    all_catches += catches;
  }
  for (int agent = 0; agent < groups[MPE2_ADVERSARIES].end; agent++) {
    rewards[agent] = 5 * all_catches - 0.1 * mpe2_nearest(world, agent, groups[MPE2_PREY]);
  }
  return false;
}

// Returns whether an agent sees another: the two share a forest, or neither is in any.
static bool can_see(const mpe2_world* world, int agent, int other) {
  if (agent == LEADER || agent == other) return true;
  mpe2_group forests = world->model->groups[FORESTS];
  bool are_in_the_open = true;
  for (int forest = forests.first; forest < forests.end; forest++) {
    int inside = mpe2_touch(world, agent, forest) + mpe2_touch(world, other, forest);
    if (inside == 2) return true;
    are_in_the_open &= inside == 0;
  }
  return are_in_the_open;
}

static float* put_forests(float* out, const mpe2_world* world, int agent) {
  mpe2_group forests = world->model->groups[FORESTS];
  for (int forest = forests.first; forest < forests.end; forest++) {
    *out++ = mpe2_touch(world, agent, forest) ? 1 : -1;
  }
  return out;
}

// A compact slot may hold anyone, so these two say what kind of entity each has.

static float* put_colours(float* out, const mpe2_world* world, const mpe2_slots* landmarks) {
  const mpe2_group* groups = world->model->groups;
  for (int slot = 0; slot < landmarks->count; slot++) {
    int landmark = landmarks->entities[slot];
    if (mpe2_is_in(groups[FOOD], landmark)) {
      out = mpe2_put_colour(out, 2, 0.65F, 0.15F);
    } else if (mpe2_is_in(groups[FORESTS], landmark)) {
      out = mpe2_put_colour(out, 1, 0.9F, 0.6F);
    } else {
      float grey = landmark == MPE2_NOBODY ? 0 : 0.25F;
      out = mpe2_put_colour(out, 0, grey, grey);
    }
  }
  return out;
}

static float* put_roles(float* out, const mpe2_world* world, const mpe2_slots* others) {
  for (int slot = 0; slot < others->count; slot++) {
    int other = others->entities[slot];
    *out++ = mpe2_is_prey(world, other) ? 1 : 0;
    *out++ = other > LEADER && !mpe2_is_prey(world, other) ? 1 : 0;
    *out++ = other == LEADER ? 1 : 0;
  }
  return out;
}

static float* observe(const mpe2_world* world, int agent, float* out) {
  const mpe2_model* model = world->model;
  mpe2_slots slots;
  out = mpe2_put_motion(out, world, agent);
  out = mpe2_put_landmarks(out, world, agent, &slots);
  if (model->landmark_sight.is_compact) out = put_colours(out, world, &slots);

  mpe2_group agents = {0, model->agents.end};
  bool is_hidden[MPE2_MAX_AGENTS];
  for (int other = 0; other < agents.end; other++) is_hidden[other] = !can_see(world, agent, other);
  mpe2_look(world, agent, agents, &model->agent_sight, is_hidden, &slots);
  out = mpe2_put_offsets(out, world, agent, &slots);
  if (model->agent_sight.is_compact) out = put_roles(out, world, &slots);

  if (agent != LEADER && mpe2_is_prey(world, agent)) {
    out = put_forests(out, world, agent);
    return mpe2_put_prey_velocities(out, world, agent, &slots);
  }
  out = mpe2_put_prey_velocities(out, world, agent, &slots);
  out = put_forests(out, world, agent);
  return mpe2_put_message(out, world, LEADER);
}

static const mpe2_scenario scenario = {build, reset, reward, observe, mpe2_count_catches};

MPE2_ENV(scenario, MPE2_COUNT("num_good", 2, 1), MPE2_COUNT("num_adversaries", 4, 0),
         MPE2_COUNT("num_obstacles", 1, 0), MPE2_COUNT("num_food", 2, 1),
         MPE2_COUNT("num_forests", 2, 0), MPE2_COMMON_OPTIONS, MPE2_SIGHT_OPTIONS);
