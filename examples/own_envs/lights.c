// Lights Out: declares to Shoal an env whose rules are in C++ or Rust. Link it with either one.

#include "lights.h"

#include "shoal/plain.h"

enum { PRESSES };  // the options, in the order declared

int32_t lights_random_integer(shoal_random* random, int32_t low, int32_t high) {
  return shoal_random_integer(random, low, high);
}

static void reset(lights_board* self, shoal_env_call* call) {
  lights_scramble(self, call->random, (int32_t)shoal_env_option(call, PRESSES));
}

static void step(lights_board* self, const int32_t* action, shoal_env_call* call) {
  call->terminated = lights_press(self, *action);
  call->reward = call->terminated;
}

// clang-format off
SHOAL_PLAIN_ENV(lights_board,
    .name = "LightsOut-v0",
    .max_episode_steps = 25,
    .layout.outputs = {{"obs", SHOAL_UINT8, {LIGHTS_SIDE, LIGHTS_SIDE}, .range = {0, 1},
                        SHOAL_MEMBER(lights_board, is_on)}},
    .layout.action = {"action", SHOAL_INT32, .choices = LIGHTS_CELLS},
    .options = {{"presses", 3, .low = 1, .high = 100, .whole = true}},
    .step_nanos = 100,
);
// clang-format on
