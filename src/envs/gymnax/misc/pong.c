// Pong: keep a ball in play with the left paddle, for a point in each step. The right paddle
// follows the ball, or else the agent's actions. Reference: gymnax's Pong.
//
// As there, only the bottom wall reflects the ball. One that leaves at the top shows in row 0.

#include "envs/gymnax/gymnax.h"

enum { ROW, COLUMN };
enum { LEFT_PADDLE, RIGHT_PADDLE };

typedef struct state {
  float paddle_centers[2];  // their rows
  float ball_position[2], last_ball_position[2], ball_velocity[2];
} state;

enum { WIDTH, HEIGHT, HALF_HEIGHT, MAX_Y_SPEED, PADDLE_SPEED, X_SPEED, USE_AI_POLICY };
enum { STAY, GO_UP, GO_DOWN, NUM_ACTIONS };
enum { PADDLES, BALL, LAST_BALL, NUM_CHANNELS };
enum { MAX_SPEED = 1 << 20 };

// Returns a number without its fraction, or 0 for NaN. Any huge one gives a million or so.
static int32_t truncated(float x) {
  return x == x ? (int32_t)clipped(x, -MAX_SPEED, MAX_SPEED) : 0;
}

// Returns the row or column in which a place shows.
static int32_t cell_of(float place, int32_t count) {
  return within(truncated(place), count);
}

static void reset(state* self, shoal_key key, shoal_env_call* call) {
  (void)key;
  float middle = (float)whole_option(call->data, HEIGHT) / 2;
  self->paddle_centers[LEFT_PADDLE] = self->paddle_centers[RIGHT_PADDLE] = middle;
  self->ball_position[ROW] = self->last_ball_position[ROW] = middle;
  self->ball_position[COLUMN] = (float)whole_option(call->data, WIDTH) / 2;
  self->last_ball_position[COLUMN] = self->ball_position[COLUMN];
  self->ball_velocity[ROW] = 0;
  self->ball_velocity[COLUMN] = real_param(call, X_SPEED);
}

static void move_paddles(state* self, int32_t action, const shoal_env_call* call) {
  float top = (float)whole_option(call->data, HALF_HEIGHT);
  float bottom = (float)whole_option(call->data, HEIGHT) - top - 1;
  float speed = real_param(call, PADDLE_SPEED);
  float asked = (float)((action == GO_DOWN) - (action == GO_UP)) * speed;
  float moves[] = {asked, asked};

  // the computer's paddle never stays, and goes down unless up is nearer to the ball
  if (flag_param(call, USE_AI_POLICY)) {
    float centre = self->paddle_centers[RIGHT_PADDLE];
    float if_up = fabsf(self->ball_position[ROW] - clipped(centre - speed, top, bottom));
    float if_down = fabsf(self->ball_position[ROW] - clipped(centre + speed, top, bottom));
    moves[RIGHT_PADDLE] = if_up < if_down ? -speed : speed;
  }
  for (int i = 0; i < 2; i++) {
    float moved = (float)truncated(self->paddle_centers[i]) + moves[i];
    self->paddle_centers[i] = clipped(moved, top, bottom);
  }
}

static void move_ball(state* self, float height) {
  for (int axis = ROW; axis <= COLUMN; axis++) {
    self->last_ball_position[axis] = self->ball_position[axis];
    self->ball_position[axis] += self->ball_velocity[axis];
  }
  if (self->ball_position[ROW] >= height) {
    self->ball_position[ROW] = 2 * (height - 1) - self->ball_position[ROW];
    self->ball_velocity[ROW] = -self->ball_velocity[ROW];
  }
}

// Sends the ball back from `column`. Its `offset` from the paddle's centre turns it.
static void bounce(state* self, float column, float offset, const shoal_env_call* call) {
  const float rounder = 0x1.8p23F;  // adding this rounds to a whole number, with ties to even
  float most = real_param(call, MAX_Y_SPEED);
  float turned = self->ball_velocity[ROW] + offset / (float)whole_option(call->data, HALF_HEIGHT);
  self->ball_velocity[ROW] = (float)truncated(clipped(turned, -most, most) + rounder - rounder);
  self->ball_velocity[COLUMN] = -self->ball_velocity[COLUMN];
  self->ball_position[COLUMN] = column;
}

// Reflects the ball off either paddle. The right one reaches a little further up and down.
static void hit_paddles(state* self, float width, const shoal_env_call* call) {
  float reach = (float)whole_option(call->data, HALF_HEIGHT);
  float off_left = 2 - self->ball_position[COLUMN];
  float off_right = 2 * (width - 2) - self->ball_position[COLUMN];
  float offset = self->ball_position[ROW] - self->paddle_centers[LEFT_PADDLE];
  if (off_left >= 1 && fabsf(offset) <= reach) bounce(self, off_left, offset, call);
  offset = self->ball_position[ROW] - self->paddle_centers[RIGHT_PADDLE];
  if (off_right < width - 2 && fabsf(offset) < reach + 1) bounce(self, off_right, offset, call);
}

static void step(state* self, const int32_t* action, shoal_key key, shoal_env_call* call) {
  (void)key;
  float width = (float)whole_option(call->data, WIDTH);
  move_paddles(self, *action, call);
  move_ball(self, (float)whole_option(call->data, HEIGHT));
  hit_paddles(self, width, call);
  call->terminated = self->ball_position[COLUMN] < 0 || self->ball_position[COLUMN] >= width;
  call->reward = !call->terminated;
}

static void observe(const shoal_data* data, size_t first, size_t count, void* const* outputs) {
  int32_t width = whole_option(data, WIDTH);
  int32_t height = whole_option(data, HEIGHT);
  int32_t reach = whole_option(data, HALF_HEIGHT);
  size_t size = (size_t)height * width * NUM_CHANNELS;
  for (size_t i = 0; i < count; i++) {
    const state* self = (const state*)data->state[0] + first + i;
    float* court = (float*)outputs[0] + i * size;
    for (size_t j = 0; j < size; j++) court[j] = 0;
    for (int channel = BALL; channel <= LAST_BALL; channel++) {
      const float* ball = channel == BALL ? self->ball_position : self->last_ball_position;
      int32_t cell = cell_of(ball[ROW], height) * width + cell_of(ball[COLUMN], width);
      court[cell * NUM_CHANNELS + channel] = 1;
    }
    for (int paddle = 0; paddle < 2; paddle++) {
      int32_t centre = truncated(self->paddle_centers[paddle]);
      for (int32_t y = within(centre - reach, height); y <= within(centre + reach, height); y++) {
        court[(y * width + paddle * (width - 1)) * NUM_CHANNELS + PADDLES] = 1;
      }
    }
  }
}

#ifndef __CUDACC__
static const shoal_part parts[] = {PART(paddle_centers),
                                   PART(ball_position),
                                   PART(last_ball_position),
                                   PART(ball_velocity),
                                   {NULL}};

static const shoal_field fields[] = {FIELD(paddle_centers, PAIR),
                                     FIELD(ball_position, PAIR),
                                     FIELD(last_ball_position, PAIR),
                                     FIELD(ball_velocity, PAIR),
                                     {NULL}};

static void render(const shoal_data* data, size_t row, uint8_t* rgb) {
  const state* self = (const state*)data->state[0] + row;
  int32_t width = whole_option(data, WIDTH);
  int32_t height = whole_option(data, HEIGHT);
  int32_t reach = whole_option(data, HALF_HEIGHT);
  shoal_gymnax_clear(rgb);
  for (int32_t x = 0; x < width; x++) shoal_gymnax_draw_cell(rgb, height, width, height, x, GREY);
  for (int paddle = 0; paddle < 2; paddle++) {
    int32_t centre = truncated(self->paddle_centers[paddle]);
    for (int32_t y = centre - reach; y <= centre + reach; y++) {
      shoal_gymnax_draw_cell(rgb, height, width, y, paddle * (width - 1), paddle ? RED : BLUE);
    }
  }
  shoal_gymnax_draw_cell(rgb, height, width, cell_of(self->ball_position[ROW], height),
                         cell_of(self->ball_position[COLUMN], width), WHITE);
}

static shoal_status open_model(const shoal_option* options, shoal_layout* layout, void** made,
                               shoal_error* error) {
  (void)made, (void)error;
  layout->outputs[0].shape[0] = (int32_t)options[HEIGHT].number;
  layout->outputs[0].shape[1] = (int32_t)options[WIDTH].number;
  return SHOAL_OK;
}
#endif

// clang-format off
SHOAL_KEYED_ENV(state, COMMON_MEMBERS,
    .layout.outputs = {{"obs", SHOAL_FLOAT32, {0, 0, NUM_CHANNELS}, .range = {0, 2}}},
    .layout.action = {"action", SHOAL_INT32, .choices = NUM_ACTIONS},
    .options = {[WIDTH] = SIZE("width", 40, 1, MAX_SIDE),
                [HEIGHT] = SIZE("height", 30, 1, MAX_SIDE),
                [HALF_HEIGHT] = SIZE("paddle_half_height", 2, 0, MAX_SIDE),
                [MAX_Y_SPEED] = {"ball_max_y_speed", 3, -MAX_SPEED, MAX_SPEED, .is_param = true},
                [PADDLE_SPEED] = {"paddle_y_speed", 1, -MAX_SPEED, MAX_SPEED, .whole = true,
                                  .is_param = true},
                [X_SPEED] = REAL_PARAM("ball_x_speed", 1),
                [USE_AI_POLICY] = FLAG_PARAM("use_ai_policy", 1)},
    .observe = observe,
    .open = open_model,
    .step_nanos = 600,
);
// clang-format on
