// Breakout: bounce a ball off a paddle, into three rows of bricks. Reference: gymnax's MinBreakout.

#include "envs/minatar/game.h"

typedef struct state {
  int32_t pos;  // the paddle's column
  int32_t ball_x, ball_y, ball_dir;
  int32_t last_x, last_y;  // where the ball was a step ago
  int32_t strike;          // the ball met a brick in the last step, so it passes through the next
  bitmap brick_map;
} state;

enum { PADDLE, BALL, TRAIL, BRICK, CHANNELS };

// The ball's directions, and what to XOR one with for each kind of bounce.
enum { UP_LEFT, UP_RIGHT, DOWN_RIGHT, DOWN_LEFT };
enum { FLIP_X = 1, FLIP_BOTH = 2, FLIP_Y = 3 };

static void lay_bricks(state* self) {
  for (int y = 0; y < SIDE; y++) self->brick_map.rows[y] = y >= 1 && y <= 3 ? FULL_ROW : 0;
}

static void reset(state* self, shoal_key key, shoal_env_call* call) {
  (void)call;
  bool starts_right = shoal_key_randint(key, 0, 0, 2);
  self->pos = 4;
  self->ball_x = self->last_x = starts_right ? LAST : 0;
  self->ball_y = self->last_y = 3;
  self->ball_dir = starts_right ? DOWN_LEFT : DOWN_RIGHT;
  self->strike = 0;
  lay_bricks(self);
}

// Moves the ball along its diagonal. At a side wall it keeps its column, and turns.
static void move_ball(state* self) {
  self->last_x = self->ball_x;
  self->last_y = self->ball_y;
  int32_t x = self->ball_x + heading(self->ball_dir == UP_RIGHT || self->ball_dir == DOWN_RIGHT);
  self->ball_dir ^= is_on_board(x) ? 0 : FLIP_X;
  self->ball_x = clamp(x, 0, LAST);
  self->ball_y += self->ball_dir >= DOWN_RIGHT ? 1 : -1;
}

// Returns the ball to the row that it came from, with a new direction.
static void bounce(state* self, int32_t flip) {
  self->ball_y = self->last_y;
  self->ball_dir ^= flip;
}

// Returns whether the paddle sends back a ball that has reached its row: onwards if it is under the
// cell that the ball left, and back the same way if it is in the ball's new cell.
static bool meet_paddle(state* self) {
  if (self->pos != self->last_x && self->pos != self->ball_x) return false;
  bounce(self, self->pos == self->last_x ? FLIP_Y : FLIP_BOTH);
  return true;
}

static void step(state* self, const int32_t* action, shoal_key key, shoal_env_call* call) {
  (void)key;
  const int32_t minimal_set[] = {NOOP, LEFT, RIGHT};
  self->pos = clamp(self->pos + sideways(full_action(call, *action, minimal_set)), 0, LAST);
  move_ball(self);

  // the ball meets the ceiling, a brick or the bottom row
  uint16_t* bricks = &self->brick_map.rows[clamp(self->ball_y, 0, LAST)];
  bool meets_brick = self->ball_y >= 0 && (*bricks & bit_of(self->ball_x));
  if (self->ball_y < 0) {
    bounce(self, FLIP_Y);
  } else if (meets_brick && !self->strike) {
    // the reference's brick survives a ball that was set to leave the board below it
    if (self->ball_y <= LAST) *bricks ^= bit_of(self->ball_x);
    bounce(self, FLIP_Y);
    call->reward = 1;
  } else if (!meets_brick && self->ball_y == LAST) {
    if (!columns_of(&self->brick_map)) lay_bricks(self);
    call->terminated = !meet_paddle(self);
  }
  self->strike = meets_brick;
}

static void draw(const state* self, canvas obs) {
  mark_bitmap(obs, &self->brick_map, BRICK);
  mark(obs, self->pos, LAST, PADDLE);
  mark(obs, self->ball_x, self->ball_y, BALL);
  mark(obs, self->last_x, self->last_y, TRAIL);
}

#ifndef __CUDACC__
// clang-format off
static const shoal_part parts[] = {
    PART(pos), PART(ball_x), PART(ball_y), PART(ball_dir), PART(last_x), PART(last_y),
    PART(strike), BITMAP_PART(brick_map), {NULL}};

static const shoal_field fields[] = {
    FIELD(pos, 0, LAST), FIELD(ball_x, 0, LAST), FIELD(ball_y, 0, LAST),
    FIELD(ball_dir, 0, DOWN_LEFT), FIELD(last_x, 0, LAST), FIELD(last_y, 0, LAST),
    FIELD(strike, 0, 1), BITMAP_FIELD(brick_map), {NULL}};
// clang-format on

DEFINE_GET_AND_SET()
#endif

MINATAR_ENV(3, .get = get, .set = set, .step_nanos = 70);
