// Starter: steer to a goal on a plane. `shoal check` tests this file, and shoal.load_env loads it.

#include <math.h>

#include "shoal/plain.h"

// All that one env must remember, with its outputs. It holds no pointer.
typedef struct state {
  float obs[2];  // the way to the goal
  float distance;
} state;

enum { SPEED, NOISE };  // the options, in the order declared

static void reset(state* self, shoal_env_call* call) {
  for (int axis = 0; axis < 2; axis++) {
    self->obs[axis] = (float)shoal_random_uniform(call->random, -1, 1);
  }
  self->distance = sqrtf(self->obs[0] * self->obs[0] + self->obs[1] * self->obs[1]);
}

// The actions are left, right, down and up.
static void step(state* self, const int32_t* action, shoal_env_call* call) {
  double noise = shoal_env_option(call, NOISE);
  double stride = shoal_env_option(call, SPEED) + shoal_random_uniform(call->random, -noise, noise);
  float* way = &self->obs[*action / 2];
  *way = (float)fmax(-1, fmin(1, *way + (*action % 2 ? -stride : stride)));
  self->distance = sqrtf(self->obs[0] * self->obs[0] + self->obs[1] * self->obs[1]);

  call->terminated = self->distance < 0.1;
  call->reward = call->terminated ? 1 : -0.01;
}

// clang-format off
SHOAL_PLAIN_ENV(state,
    .name = "Starter-v0",
    .max_episode_steps = 50,
    .layout.outputs = {
        {"obs", SHOAL_FLOAT32, {2}, .range = {-1, 1}, SHOAL_MEMBER(state, obs)},
        {"distance", SHOAL_FLOAT32, .is_info = true, SHOAL_MEMBER(state, distance)}},
    .layout.action = {"action", SHOAL_INT32, .choices = 4},
    .options = {{"speed", 0.1, .low = 0.01, .high = 1},
                {"noise", 0.02, .low = 0, .high = 1}},
    .step_nanos = 20,     // roughly, to decide when threads pay
    .is_portable = true,  // a GPU can run this file too
);
// clang-format on
