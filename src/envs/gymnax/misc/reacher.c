// Reacher: accelerate the two links of an arm, to hold its tip near a goal. Each link has length 1,
// and its angle is from the x axis. Reference: gymnax's Reacher.

#include "envs/gymnax/plane.h"

enum { NUM_LINKS = 2 };  // gymnax has an option for this, but fails with any other number

typedef struct state {
  float angles[NUM_LINKS], angle_vels[NUM_LINKS];
  float goal_xy[2];
} state;

typedef struct observation {
  float cosines[NUM_LINKS], sines[NUM_LINKS], angle_vels[NUM_LINKS];
  float goal_xy[2];
} observation;

enum { NUM_JOINTS, TORQUE_SCALE, DT };

// Draws two numbers from -reach to reach.
static void draw_pair(shoal_key key, float reach, float* pair) {
  for (uint32_t i = 0; i < 2; i++) pair[i] = shoal_key_uniform(key, i, -reach, reach);
}

static void reset(state* self, shoal_key key, shoal_env_call* call) {
  (void)call;
  draw_pair(shoal_key_child(key, 0), (float)SHOAL_PI, self->angles);
  draw_pair(shoal_key_child(key, 1), 1, self->angle_vels);
  draw_pair(shoal_key_child(key, 2), NUM_LINKS, self->goal_xy);
}

static void step(state* self, const float* action, shoal_key key, shoal_env_call* call) {
  // semi-implicit Euler; the action is not clipped
  (void)key;
  float dt = real_param(call, DT);
  for (int i = 0; i < NUM_LINKS; i++) {
    self->angle_vels[i] += dt * (real_param(call, TORQUE_SCALE) * action[i]);
    self->angles[i] += dt * self->angle_vels[i];
  }

  observation arm;
  resolve_angles(self->angles, arm.cosines, arm.sines);
  float tip[] = {arm.cosines[0] + arm.cosines[1], arm.sines[0] + arm.sines[1]};
  call->reward = decay(squared_distance(tip, self->goal_xy));
}

static void observe(const shoal_data* data, size_t first, size_t count, void* const* outputs) {
  for (size_t i = 0; i < count; i++) {
    const state* self = (const state*)data->state[0] + first + i;
    observation* obs = (observation*)outputs[0] + i;
    resolve_angles(self->angles, obs->cosines, obs->sines);
    for (int j = 0; j < NUM_LINKS; j++) obs->angle_vels[j] = self->angle_vels[j];
    obs->goal_xy[X] = self->goal_xy[X], obs->goal_xy[Y] = self->goal_xy[Y];
  }
}

#ifndef __CUDACC__
static const shoal_part parts[] = {PART(angles), PART(angle_vels), PART(goal_xy), {NULL}};

static const shoal_field fields[] = {
    FIELD(angles, PAIR), FIELD(angle_vels, PAIR), FIELD(goal_xy, PAIR), {NULL}};

// Draws the goal, and each link as a row of discs.
static void render(const shoal_data* data, size_t row, uint8_t* rgb) {
  enum { DISCS = 32 };
  const float extent = 2.2F;
  const state* self = (const state*)data->state[0] + row;
  observation arm;
  resolve_angles(self->angles, arm.cosines, arm.sines);
  shoal_gymnax_clear(rgb);
  shoal_gymnax_draw_disc(rgb, extent, self->goal_xy, 0.15F, GREEN);
  float point[] = {0, 0};
  for (int i = 0; i < NUM_LINKS * DISCS; i++) {
    shoal_gymnax_draw_disc(rgb, extent, point, 0.05F, GREY);
    point[X] += arm.cosines[i / DISCS] / DISCS, point[Y] += arm.sines[i / DISCS] / DISCS;
  }
  shoal_gymnax_draw_disc(rgb, extent, point, 0.1F, BLUE);
}
#endif

// clang-format off
SHOAL_KEYED_ENV(state, COMMON_MEMBERS,
    .layout.outputs = {{"obs", SHOAL_FLOAT32, {sizeof(observation) / sizeof(float)}, ANY_FLOAT}},
    .layout.action = {"action", SHOAL_FLOAT32, {NUM_LINKS}, .range = {-1, 1}},
    .options = {[NUM_JOINTS] = SIZE("num_joints", NUM_LINKS, NUM_LINKS, NUM_LINKS),
                [TORQUE_SCALE] = REAL_PARAM("torque_scale", 1),
                [DT] = REAL_PARAM("dt", 0.05)},
    .observe = observe,
    .step_nanos = 60,
);
// clang-format on
