// Space Invaders: shoot waves of aliens before they land. Reference: gymnax's MinSpaceInvaders.

#include "envs/minatar/game.h"

typedef struct state {
  int32_t pos;         // the cannon's column
  int32_t shot_timer;  // the steps until it may fire
  int32_t alien_dir;   // -1 for left, 1 for right
  int32_t alien_move_timer, alien_shot_timer;
  int32_t enemy_move_interval;  // the most steps between the aliens' moves
  int32_t ramping, ramp_index;  // whether each wave is faster than the last; how many have been
  bitmap alien_map;
  bitmap f_bullet_map, e_bullet_map;  // the cannon's bullets, and the aliens'
} state;

enum { CANNON, ALIEN, ALIEN_LEFTWARD, ALIEN_RIGHTWARD, FRIENDLY_BULLET, ENEMY_BULLET, CHANNELS };
enum { SHOT_COOL_DOWN = FIRST_PARAM, ENEMY_MOVE_INTERVAL, ENEMY_SHOT_INTERVAL };
enum { WAVE_ROWS = 4, WAVE_COLUMNS = 0x3f << 2, SHORTEST_RAMPED_INTERVAL = 6 };

static void start_wave(state* self) {
  for (int y = 0; y < SIDE; y++) self->alien_map.rows[y] = y < WAVE_ROWS ? WAVE_COLUMNS : 0;
}

static void reset(state* self, shoal_key key, shoal_env_call* call) {
  (void)key;
  self->pos = 5;
  self->shot_timer = self->ramp_index = 0;
  self->alien_dir = -1;
  self->alien_move_timer = self->enemy_move_interval = param(call, ENEMY_MOVE_INTERVAL);
  self->alien_shot_timer = param(call, ENEMY_SHOT_INTERVAL);
  self->ramping = 1;
  for (int y = 0; y < SIDE; y++) self->f_bullet_map.rows[y] = self->e_bullet_map.rows[y] = 0;
  start_wave(self);
}

static int32_t count_cells(uint32_t row) {
  int32_t count = 0;
  for (; row; row &= row - 1) count++;
  return count;
}

// Moves a bitmap down a row, and gives it a new top row.
static void lower(bitmap* map, uint16_t top) {
  bitmap old = *map;
  map->rows[0] = top;
  for (int y = 0; y < LAST; y++) map->rows[y + 1] = old.rows[y];
}

static bool covers_cannon(const state* self, const bitmap* map) {
  return map->rows[LAST] & bit_of(self->pos);
}

static void work_cannon(state* self, int32_t action, const shoal_env_call* call) {
  bool fires = (action == FIRE) & !self->shot_timer;
  self->f_bullet_map.rows[LAST] |= fires ? bit_of(self->pos) : 0;
  self->shot_timer = fires ? param(call, SHOT_COOL_DOWN) : self->shot_timer;
  self->pos = clamp(self->pos + sideways(action), 0, LAST);
}

static void move_bullets(state* self) {
  for (int y = 0; y < LAST; y++) self->f_bullet_map.rows[y] = self->f_bullet_map.rows[y + 1];
  self->f_bullet_map.rows[LAST] = 0;
  lower(&self->e_bullet_map, 0);
}

// Moves the aliens sideways, or at an edge down, and returns whether any left the bottom row. The
// fewer they are, the sooner they move again.
static bool move_aliens(state* self) {
  uint16_t* rows = self->alien_map.rows;
  int32_t count = 0;
  for (int y = 0; y < SIDE; y++) count += count_cells(rows[y]);
  self->alien_move_timer = count < self->enemy_move_interval ? count : self->enemy_move_interval;

  int is_leftward = self->alien_dir < 0;
  int is_rightward = self->alien_dir > 0;
  if (!(columns_of(&self->alien_map) & (is_leftward | is_rightward << LAST))) {
    for (int y = 0; y < SIDE; y++) rows[y] = (uint16_t)(rows[y] << is_rightward >> is_leftward);
    return false;
  }
  self->alien_dir = -self->alien_dir;
  lower(&self->alien_map, rows[LAST]);  // the last observation has such aliens at the top
  return rows[0];
}

// Fires from the lowest alien of the column nearest the cannon. Of two columns, it takes the left.
static void shoot_back(state* self) {
  uint32_t columns = columns_of(&self->alien_map);
  uint32_t left = bit_of(self->pos);
  uint32_t right = left;
  for (int i = 0; i < SIDE && !(columns & (left | right)); i++) left >>= 1, right <<= 1;
  uint32_t column = columns & (columns & left ? left : right);
  int y = LAST;
  while (y > 0 && !(self->alien_map.rows[y] & column)) y--;
  self->e_bullet_map.rows[y] |= (uint16_t)column;
}

// Removes each alien that shares a cell with a bullet, and that bullet. Returns how many there
// were.
static int32_t shoot_aliens(state* self) {
  int32_t count = 0;
  for (int y = 0; y < SIDE; y++) {
    uint16_t hits = self->alien_map.rows[y] & self->f_bullet_map.rows[y];
    if (!hits) continue;
    self->alien_map.rows[y] ^= hits;
    self->f_bullet_map.rows[y] ^= hits;
    count += count_cells(hits);
  }
  return count;
}

static void step(state* self, const int32_t* action, shoal_key key, shoal_env_call* call) {
  (void)key;
  const int32_t minimal_set[] = {NOOP, LEFT, RIGHT, FIRE};
  work_cannon(self, full_action(call, *action, minimal_set), call);
  move_bullets(self);
  call->terminated =
      covers_cannon(self, &self->e_bullet_map) || covers_cannon(self, &self->alien_map);

  // the aliens' turn
  if (!self->alien_move_timer) {
    call->terminated |= move_aliens(self) || covers_cannon(self, &self->alien_map);
  }
  if (!self->alien_shot_timer) {
    self->alien_shot_timer = param(call, ENEMY_SHOT_INTERVAL);
    shoot_back(self);
  }
  call->reward = shoot_aliens(self);

  self->shot_timer -= self->shot_timer > 0;
  self->alien_move_timer--;
  self->alien_shot_timer--;
  if (!columns_of(&self->alien_map)) {
    bool ramps = self->ramping && self->enemy_move_interval > SHORTEST_RAMPED_INTERVAL;
    self->enemy_move_interval -= ramps;
    self->ramp_index += ramps;
    start_wave(self);
  }
}

static void draw(const state* self, canvas obs) {
  mark(obs, self->pos, LAST, CANNON);
  mark_bitmap(obs, &self->alien_map, ALIEN);
  mark_bitmap(obs, &self->alien_map, self->alien_dir < 0 ? ALIEN_LEFTWARD : ALIEN_RIGHTWARD);
  mark_bitmap(obs, &self->f_bullet_map, FRIENDLY_BULLET);
  mark_bitmap(obs, &self->e_bullet_map, ENEMY_BULLET);
}

#ifndef __CUDACC__
// clang-format off
static const shoal_part parts[] = {
    PART(pos), PART(shot_timer), PART(alien_dir), PART(alien_move_timer), PART(alien_shot_timer),
    PART(enemy_move_interval), PART(ramping), PART(ramp_index), BITMAP_PART(alien_map),
    BITMAP_PART(f_bullet_map), BITMAP_PART(e_bullet_map), {NULL}};

static const shoal_field fields[] = {
    FIELD(pos, 0, LAST), TIMER_FIELD(shot_timer), FIELD(alien_dir, -1, 1),
    TIMER_FIELD(alien_move_timer), TIMER_FIELD(alien_shot_timer),
    // gymnax's name for this is also that of a param, which a pool has among its fields
    {"wave_move_interval", SHOAL_INT32, SHOAL_MEMBER(state, enemy_move_interval)},
    FIELD(ramping, 0, 1), TIMER_FIELD(ramp_index), BITMAP_FIELD(alien_map),
    BITMAP_FIELD(f_bullet_map), BITMAP_FIELD(e_bullet_map), {NULL}};
// clang-format on

DEFINE_GET_AND_SET()
#endif

// clang-format off
MINATAR_ENV(4,
    .options[SHOT_COOL_DOWN] = PARAM("shot_cool_down", 5),
    .options[ENEMY_MOVE_INTERVAL] = PARAM("enemy_move_interval", 12),
    .options[ENEMY_SHOT_INTERVAL] = PARAM("enemy_shot_interval", 10),
    .get = get,
    .set = set,
    .step_nanos = 120,
);
// clang-format on
