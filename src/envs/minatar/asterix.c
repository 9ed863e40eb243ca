// Asterix: collect the gold and dodge the enemies that cross eight lanes. Reference: gymnax's
// MinAsterix.

#include "envs/minatar/game.h"

enum { LANES = 8 };

// The slot for the one object that a lane may have. Slot i is for row i + 1.
typedef struct entity {
  int32_t x, y, is_rightward, is_gold, is_active;
} entity;

// A "speed" is the number of steps from one event to the next.
typedef struct state {
  int32_t player_x, player_y;
  int32_t spawn_speed, spawn_timer;
  int32_t move_speed, move_timer;
  int32_t ramp_timer, ramp_index;  // the steps until the game gets harder; how often it has
  entity entities[LANES];
} state;

enum { PLAYER, ENEMY, TRAIL, GOLD, CHANNELS };
enum { RAMPING = FIRST_PARAM, RAMP_INTERVAL, INIT_SPAWN_SPEED, INIT_MOVE_INTERVAL, SHOT_COOL_DOWN };

static void clear(entity* slot) {
  slot->x = slot->y = slot->is_rightward = slot->is_gold = slot->is_active = 0;
}

static void reset(state* self, shoal_key key, shoal_env_call* call) {
  (void)key;
  self->player_x = self->player_y = 5;
  self->spawn_speed = self->spawn_timer = param(call, INIT_SPAWN_SPEED);
  self->move_speed = self->move_timer = param(call, INIT_MOVE_INTERVAL);
  self->ramp_timer = param(call, RAMP_INTERVAL);
  self->ramp_index = 0;
  for (int i = 0; i < LANES; i++) clear(&self->entities[i]);
}

// Returns the first free lane in a random order, or else the last lane of that order. As in the
// reference, the search starts at the second.
static uint32_t draw_lane(const state* self, shoal_key key) {
  uint32_t order[LANES];
  uint32_t bits[LANES];
  shoal_key_permutation(key, order, bits, LANES);
  int place = 1;
  while (place < LANES - 1 && self->entities[order[place]].is_active) place++;
  return order[place];
}

// Starts an enemy or gold at an end of a lane. A lane that was taken is emptied instead.
static void spawn(state* self, shoal_key key) {
  const float gold_then_enemy[] = {1.0F / 3, 1};
  uint32_t lane = draw_lane(self, shoal_key_child(key, 2));
  entity* slot = &self->entities[lane];
  slot->is_rightward = !shoal_key_randint(shoal_key_child(key, 0), 0, 0, 2);
  slot->is_gold = !shoal_key_choice(shoal_key_child(key, 1), 0, gold_then_enemy, 2);
  slot->is_active = !slot->is_active;
  slot->x = slot->is_rightward ? 0 : LAST;
  slot->y = (int32_t)lane + 1;
}

// Collects the gold in the player's cell, or ends the episode if an enemy is there.
static void touch(state* self, shoal_env_call* call) {
  entity* slot = &self->entities[self->player_y - 1];
  if (!slot->is_active || slot->x != self->player_x) return;
  if (slot->is_gold) {
    call->reward += 1;
    clear(slot);
  } else {
    call->terminated = true;
  }
}

static void move_entities(state* self) {
  for (entity* slot = self->entities; slot < self->entities + LANES; slot++) {
    slot->x += heading(slot->is_rightward);
    if (!slot->is_active || !is_on_board(slot->x)) clear(slot);
  }
}

// Makes spawns more frequent at the end of each interval, and moves at the end of every other. The
// reference lets `move_speed` reach 0, and then nothing moves again.
static void ramp(state* self, const shoal_env_call* call) {
  bool is_ramping = param(call, RAMPING) && (self->spawn_speed > 1 || self->move_speed > 1);
  if (is_ramping && self->ramp_timer >= 0) {
    self->ramp_timer--;
    return;
  }
  self->ramp_timer = param(call, RAMP_INTERVAL);
  if (!is_ramping) return;
  self->move_speed -= self->move_speed && (self->ramp_index & 1);
  self->spawn_speed -= self->spawn_speed > 1;
  self->ramp_index++;
}

static void step(state* self, const int32_t* action, shoal_key key, shoal_env_call* call) {
  if (!self->spawn_timer) {
    self->spawn_timer = self->spawn_speed;
    spawn(self, key);
  }

  // both sets of actions start alike
  self->player_x = clamp(self->player_x + sideways(*action), 0, LAST);
  self->player_y = clamp(self->player_y + downwards(*action), 1, LANES);
  touch(self, call);

  if (!self->move_timer) {
    self->move_timer = self->move_speed;
    move_entities(self);
    touch(self, call);
  }
  self->spawn_timer--;
  self->move_timer--;
  ramp(self, call);
}

static void draw(const state* self, canvas obs) {
  mark(obs, self->player_x, self->player_y, PLAYER);

  // an empty lane writes zeros, as a branch on that would mispredict
  for (int lane = 0; lane < LANES; lane++) {
    const entity* slot = &self->entities[lane];
    int32_t is_active = slot->is_active != 0;
    int32_t behind = slot->x - heading(slot->is_rightward);
    put(obs, clamp(slot->x, 0, LAST), lane + 1, slot->is_gold ? GOLD : ENEMY, is_active);
    put(obs, clamp(behind, 0, LAST), lane + 1, TRAIL, is_active & is_on_board(behind));
  }
}

#ifndef __CUDACC__
// clang-format off
static const shoal_part parts[] = {
    PART(player_x), PART(player_y), PART(spawn_speed), PART(spawn_timer), PART(move_speed),
    PART(move_timer), PART(ramp_timer), PART(ramp_index), PART(entities), {NULL}};

static const shoal_field fields[] = {
    {"entities", SHOAL_INT32, {LANES, 5}, .low = EACH_LANE(0, 0, 0, 0, 0),
     .high = EACH_LANE(LAST, LANES, 1, 1, 1), SHOAL_MEMBER(state, entities)},
    FIELD(player_x, 0, LAST), FIELD(player_y, 1, LANES), TIMER_FIELD(spawn_speed),
    TIMER_FIELD(spawn_timer), TIMER_FIELD(move_speed), TIMER_FIELD(move_timer),
    TIMER_FIELD(ramp_timer), TIMER_FIELD(ramp_index), {NULL}};
// clang-format on

static shoal_status check_set(const shoal_data* data, size_t row, const void* const* values,
                              shoal_error* error) {
  (void)data, (void)row;
  const entity* entities = values[0];
  for (int i = 0; entities && i < LANES; i++) {
    if (!entities[i].is_active || entities[i].y == i + 1) continue;
    return shoal_fail(error, SHOAL_BAD_VALUE, "entities[%d] is active, so its y must be %d, not %d",
                      i, i + 1, entities[i].y);
  }
  return SHOAL_OK;
}
#endif

// clang-format off
MINATAR_ENV(5,
    .options[RAMPING] = FLAG_PARAM("ramping"),
    .options[RAMP_INTERVAL] = PARAM("ramp_interval", 100),
    .options[INIT_SPAWN_SPEED] = PARAM("init_spawn_speed", 10),
    .options[INIT_MOVE_INTERVAL] = PARAM("init_move_interval", 5),
    .options[SHOT_COOL_DOWN] = PARAM("shot_cool_down", 5),  // the reference has it, and ignores it
    .check_set = check_set,
    .step_nanos = 80,
);
// clang-format on
