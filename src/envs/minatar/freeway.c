// Freeway: walk a chicken across eight lanes of traffic. Reference: gymnax's MinFreeway.

#include "envs/minatar/game.h"

enum { LANES = 8, CHICKEN_X = 4, SLOWEST = 5 };

// A car waits |speed| steps between moves, and goes right if its speed is positive.
typedef struct car {
  int32_t x, y, timer, speed;
} car;

typedef struct state {
  int32_t pos;         // the chicken's row
  int32_t move_timer;  // the steps until it may move
  car cars[LANES];
} state;

// The cell behind a car is marked in a channel for its wait, from 1 to SLOWEST.
enum { CHICKEN, CAR, CHANNELS = CAR + SLOWEST + 1 };
enum { PLAYER_SPEED = FIRST_PARAM };

static int32_t wait_of(const car* each) {
  return each->speed < 0 ? -each->speed : each->speed;
}

// Returns the column of an x that may be one past either edge.
static int32_t wrap(int32_t x) {
  return x < 0 ? LAST : x > LAST ? 0 : x;
}

static void draw_speeds(state* self, shoal_key key) {
  shoal_key wait_key = shoal_key_child(key, 0);
  shoal_key direction_key = shoal_key_child(key, 1);
  for (uint32_t i = 0; i < LANES; i++) {
    car* each = &self->cars[i];
    each->timer = shoal_key_randint(wait_key, i, 1, SLOWEST + 1);
    each->speed = each->timer * heading(shoal_key_randint(direction_key, i, 0, 2));
  }
}

static void reset(state* self, shoal_key key, shoal_env_call* call) {
  self->pos = LAST;
  self->move_timer = param(call, PLAYER_SPEED);
  for (int i = 0; i < LANES; i++) self->cars[i].x = 0, self->cars[i].y = i + 1;
  draw_speeds(self, key);
}

// Moves the cars that are due. One that leaves or enters the chicken's cell, or waits in it, sends
// the chicken back. The loop has no branch, as the cars' timers would make one mispredict.
static void drive(state* self) {
  int32_t is_hit = 0;
  for (car* each = self->cars; each < self->cars + LANES; each++) {
    int32_t is_due = !each->timer;
    int32_t x = wrap(each->x + is_due * heading(each->speed > 0));
    is_hit |= (each->y == self->pos) & ((each->x == CHICKEN_X) | (x == CHICKEN_X));
    each->x = x;
    each->timer += is_due * (wait_of(each) + 1) - 1;
  }
  self->pos = is_hit ? LAST : self->pos;
}

static void step(state* self, const int32_t* action, shoal_key key, shoal_env_call* call) {
  const int32_t minimal_set[] = {NOOP, UP, DOWN};
  int32_t move = self->move_timer ? 0 : downwards(full_action(call, *action, minimal_set));
  self->pos = clamp(self->pos + move, 0, LAST);
  self->move_timer = move ? param(call, PLAYER_SPEED) : self->move_timer;

  // a chicken that has crossed starts again, among cars with new speeds
  if (!self->pos) {
    call->reward = 1;
    self->pos = LAST;
    draw_speeds(self, key);
  }
  drive(self);
  self->move_timer -= self->move_timer > 0;
}

static void draw(const state* self, canvas obs) {
  mark(obs, CHICKEN_X, self->pos, CHICKEN);
  for (const car* each = self->cars; each < self->cars + LANES; each++) {
    // only `set` can give a speed of 0, whose trail the reference puts in the chicken's channel
    int32_t wait = wait_of(each);
    int trail = wait >= 1 && wait <= SLOWEST ? CAR + wait : CHICKEN;
    mark(obs, each->x, each->y, CAR);
    mark(obs, wrap(each->x - heading(each->speed > 0)), each->y, trail);
  }
}

#ifndef __CUDACC__
// clang-format off
static const shoal_part parts[] = {
    PART(pos), PART(move_timer), PART(cars), {NULL}};

static const shoal_field fields[] = {
    FIELD(pos, 0, LAST), TIMER_FIELD(move_timer),
    {"cars", SHOAL_INT32, {LANES, 4}, .low = EACH_LANE(0, 0, 0, -SLOWEST),
     .high = EACH_LANE(LAST, LAST, INT32_MAX, SLOWEST), SHOAL_MEMBER(state, cars)},
    {NULL}};
// clang-format on
#endif

MINATAR_ENV(3, .options[PLAYER_SPEED] = PARAM("player_speed", 3), .step_nanos = 100);
