// The particle world that all of MPE2's tasks share: discs on a plane without walls.
//
// An entity is an agent or a landmark. They are numbered with the agents first, and an agent's
// number is its player's. Landmarks never move. The model says what the entities are, and a world
// is a view of one env's state, which is a row of bytes divided into parts.

#ifndef SHOAL_ENVS_MPE2_WORLD_H_
#define SHOAL_ENVS_MPE2_WORLD_H_

#include <math.h>

#include "shoal/env.h"

enum {
  MPE2_MAX_GROUP = 256,  // the most entities that one option may ask for
  MPE2_MAX_GROUPS = 5,
  MPE2_MAX_AGENTS = 2 * MPE2_MAX_GROUP,
  MPE2_MAX_ENTITIES = MPE2_MAX_GROUPS * MPE2_MAX_GROUP,
  MPE2_MAX_SLOTS = 1024,  // for the entities of one group, in an observation
  MPE2_NOBODY = -1,
};

// The parts of the state that any task may have. A scenario numbers its own from MPE2_OWN_PARTS.
enum {
  MPE2_POSITIONS,
  MPE2_VELOCITIES,
  MPE2_MESSAGES,
  MPE2_STEPS,
  MPE2_CAMERA_RANGE,
  MPE2_OWN_PARTS,
  MPE2_MAX_PARTS = MPE2_OWN_PARTS + 4,
};

typedef struct mpe2_vector {
  double x, y;
} mpe2_vector;

// The entities from `first` to before `end`.
typedef struct mpe2_group {
  int first, end;
} mpe2_group;

// An entity's constants. Where a scenario leaves a number zero, it gets the default.
typedef struct mpe2_body {
  double size;       // the radius; 0.05
  double accel;      // the force of a full move; 5
  double max_speed;  // none
  double mass;       // 1
  bool collides;
  bool is_fixed;  // an agent that cannot move
  bool speaks;
} mpe2_body;

// Which entities of a group an agent observes, and in what order. sight.h has the rules.
typedef struct mpe2_sight {
  int neighbours;  // 0 for any number
  double radius;   // NaN for any distance
  bool is_compact;
} mpe2_sight;

typedef struct mpe2_model {
  const struct mpe2_scenario* scenario;

  // the options
  bool is_continuous, has_benchmark, has_curriculum, ends_on_success;
  double local_ratio;
  mpe2_sight agent_sight, landmark_sight;

  // what the scenario builds
  mpe2_group agents, landmarks;
  mpe2_group groups[MPE2_MAX_GROUPS];  // the scenario's own, such as its adversaries
  mpe2_body bodies[MPE2_MAX_ENTITIES];
  char names[MPE2_MAX_AGENTS][32];
  int message_length;
  int32_t benchmark_shape[2];  // of one agent's benchmark data

  // the state
  size_t state_bytes, offsets[MPE2_MAX_PARTS];
  int num_parts;
  shoal_part parts[MPE2_MAX_PARTS + 1];
  shoal_field fields[MPE2_MAX_PARTS + 1];

  // the spaces; a width is the length of one agent's row, with its padding
  size_t observation_width, action_width, benchmark_width;
  int32_t choices[MPE2_MAX_AGENTS];
  double *observation_low, *observation_high, *action_low, *action_high;
} mpe2_model;

typedef struct mpe2_world {
  const mpe2_model* model;
  uint8_t* state;
  mpe2_vector* positions;   // of every entity
  mpe2_vector* velocities;  // of the agents
} mpe2_world;

//------------------------------------------- building --------------------------------------------

// Adds agents that are named ROLE_0, ROLE_1 and so on. All agents come before any landmark.
mpe2_group mpe2_add_agents(mpe2_model* model, const char* role, int count, mpe2_body body);

void mpe2_name_agent(mpe2_model* model, int agent, const char* role, int number);

mpe2_group mpe2_add_landmarks(mpe2_model* model, int count, mpe2_body body);

// Adds a part to the state, as a field that users can get and, unless it `is_info`, set.
void mpe2_add_part(mpe2_model* model, int part, shoal_field field);

//------------------------------------------- the state -------------------------------------------

static inline mpe2_world mpe2_world_of(const mpe2_model* model, uint8_t* state) {
  return (mpe2_world){model, state, (void*)(state + model->offsets[MPE2_POSITIONS]),
                      (void*)(state + model->offsets[MPE2_VELOCITIES])};
}

static inline void* mpe2_part(const mpe2_world* world, int part) {
  return world->state + world->model->offsets[part];
}

// Returns what an agent said in the last step.
static inline double* mpe2_message(const mpe2_world* world, int agent) {
  double* messages = mpe2_part(world, MPE2_MESSAGES);
  return messages + (ptrdiff_t)agent * world->model->message_length;
}

// Returns an element of an int32 part as a number below `count`, as state may be arbitrary bytes.
static inline int mpe2_choice(const mpe2_world* world, int part, int element, int count) {
  int32_t value = ((const int32_t*)mpe2_part(world, part))[element];
  return value >= 0 && value < count ? value : 0;
}

// Draws an element of an int32 part, from 0 to before `count`.
static inline void mpe2_draw_choice(const mpe2_world* world, int part, int element, int count,
                                    shoal_random* random) {
  ((int32_t*)mpe2_part(world, part))[element] = shoal_random_integer(random, 0, count);
}

// Draws a point with both coordinates within `bound` of zero.
static inline mpe2_vector mpe2_draw_point(shoal_random* random, double bound) {
  double x = shoal_random_uniform(random, -bound, bound);
  return (mpe2_vector){x, shoal_random_uniform(random, -bound, bound)};
}

static inline void mpe2_scatter(const mpe2_world* world, mpe2_group group, double bound,
                                shoal_random* random) {
  for (int i = group.first; i < group.end; i++)
    world->positions[i] = mpe2_draw_point(random, bound);
}

//------------------------------------------- geometry --------------------------------------------

static inline int mpe2_count(mpe2_group group) {
  return group.end - group.first;
}

static inline bool mpe2_is_in(mpe2_group group, int entity) {
  return entity >= group.first && entity < group.end;
}

static inline mpe2_vector mpe2_minus(mpe2_vector a, mpe2_vector b) {
  return (mpe2_vector){a.x - b.x, a.y - b.y};
}

static inline double mpe2_squared_length(mpe2_vector v) {
  return v.x * v.x + v.y * v.y;
}

static inline double mpe2_length(mpe2_vector v) {
  return sqrt(mpe2_squared_length(v));
}

static inline double mpe2_squared_distance(const mpe2_world* world, int a, int b) {
  return mpe2_squared_length(mpe2_minus(world->positions[a], world->positions[b]));
}

static inline double mpe2_distance(const mpe2_world* world, int a, int b) {
  return sqrt(mpe2_squared_distance(world, a, b));
}

// Returns the distance from an entity to the nearest of a group, which must not be empty.
static inline double mpe2_nearest(const mpe2_world* world, int entity, mpe2_group group) {
  double least = mpe2_squared_distance(world, entity, group.first);
  for (int other = group.first + 1; other < group.end; other++) {
    double squared = mpe2_squared_distance(world, entity, other);
    least = squared < least ? squared : least;
  }
  return sqrt(least);
}

static inline bool mpe2_touch(const mpe2_world* world, int a, int b) {
  const mpe2_body* bodies = world->model->bodies;
  return mpe2_distance(world, a, b) < bodies[a].size + bodies[b].size;
}

// Returns how many others of a group an entity touches.
static inline int mpe2_count_touching(const mpe2_world* world, int entity, mpe2_group group) {
  int count = 0;
  for (int other = group.first; other < group.end; other++) {
    count += other != entity && mpe2_touch(world, entity, other);
  }
  return count;
}

#endif  // SHOAL_ENVS_MPE2_WORLD_H_
