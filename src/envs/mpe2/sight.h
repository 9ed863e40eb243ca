// What an agent sees of other entities, and the pieces that observations are written from.
//
// An observation has slots for a group of entities, and a slot that holds nobody is all zeros. An
// agent sees those within its sight's radius, up to the nearest `neighbours`. Compact slots list
// them nearest first, and there are `neighbours` of those if that is given. Otherwise every entity
// but the agent itself has its own slot.
//
// Each mpe2_put function writes at `out`, and returns the end of what it wrote.

#ifndef SHOAL_ENVS_MPE2_SIGHT_H_
#define SHOAL_ENVS_MPE2_SIGHT_H_

#include "envs/mpe2/world.h"

typedef struct mpe2_slots {
  int count;
  int entities[MPE2_MAX_SLOTS];  // or MPE2_NOBODY
} mpe2_slots;

static inline bool mpe2_is_limited(const mpe2_sight* sight) {
  return sight->neighbours || !isnan(sight->radius);
}

// Empties the slots of those whom a sight leaves out, and sorts the rest if it is compact.
void mpe2_narrow(const mpe2_world* world, int agent, const mpe2_sight* sight, mpe2_slots* slots);

// Fills an agent's slots for a group. `is_hidden` is NULL, or has a flag for each of the group.
static inline void mpe2_look(const mpe2_world* world, int agent, mpe2_group group,
                             const mpe2_sight* sight, const bool* is_hidden, mpe2_slots* slots) {
  int count = 0;
  for (int entity = group.first; entity < group.end; entity++) {
    if (entity == agent) continue;
    slots->entities[count++] = is_hidden && is_hidden[entity - group.first] ? MPE2_NOBODY : entity;
  }
  slots->count = count;
  if (sight->is_compact || mpe2_is_limited(sight)) mpe2_narrow(world, agent, sight, slots);
}

static inline float* mpe2_put_vector(float* out, mpe2_vector vector) {
  out[0] = (float)vector.x;
  out[1] = (float)vector.y;
  return out + 2;
}

// Writes an agent's velocity, which may be nobody's.
static inline float* mpe2_put_velocity(float* out, const mpe2_world* world, int agent) {
  return mpe2_put_vector(out, agent == MPE2_NOBODY ? (mpe2_vector){0} : world->velocities[agent]);
}

// Writes where an entity is from an agent. The entity may be nobody.
static inline float* mpe2_put_offset(float* out, const mpe2_world* world, int agent, int entity) {
  if (entity == MPE2_NOBODY) return mpe2_put_vector(out, (mpe2_vector){0});
  return mpe2_put_vector(out, mpe2_minus(world->positions[entity], world->positions[agent]));
}

static inline float* mpe2_put_offsets(float* out, const mpe2_world* world, int agent,
                                      const mpe2_slots* slots) {
  for (int i = 0; i < slots->count; i++)
    out = mpe2_put_offset(out, world, agent, slots->entities[i]);
  return out;
}

// These two fill an agent's slots for the landmarks or the other agents, and write their offsets.

static inline float* mpe2_put_landmarks(float* out, const mpe2_world* world, int agent,
                                        mpe2_slots* slots) {
  mpe2_look(world, agent, world->model->landmarks, &world->model->landmark_sight, NULL, slots);
  return mpe2_put_offsets(out, world, agent, slots);
}

static inline float* mpe2_put_others(float* out, const mpe2_world* world, int agent,
                                     mpe2_slots* slots) {
  mpe2_look(world, agent, world->model->agents, &world->model->agent_sight, NULL, slots);
  return mpe2_put_offsets(out, world, agent, slots);
}

// Writes an agent's own velocity and position.
static inline float* mpe2_put_motion(float* out, const mpe2_world* world, int agent) {
  out = mpe2_put_vector(out, world->velocities[agent]);
  return mpe2_put_vector(out, world->positions[agent]);
}

static inline float* mpe2_put_message(float* out, const mpe2_world* world, int speaker) {
  const double* message = mpe2_message(world, speaker);
  for (int i = 0; i < world->model->message_length; i++) *out++ = (float)message[i];
  return out;
}

// Writes `length` numbers, which are all 0 unless `index` is among them.
static inline float* mpe2_put_one_hot(float* out, int length, int index) {
  for (int i = 0; i < length; i++) *out++ = i == index ? 1 : 0;
  return out;
}

// Writes an RGB colour with one bright channel.
static inline float* mpe2_put_colour(float* out, int channel, float bright, float dim) {
  for (int i = 0; i < 3; i++) *out++ = i == channel ? bright : dim;
  return out;
}

#endif  // SHOAL_ENVS_MPE2_SIGHT_H_
