// Seaquest: bring divers to the surface in a submarine, past fish and enemy submarines, before the
// oxygen runs out. Reference: gymnax's MinSeaquest.

#include "envs/minatar/seaquest_state.h"

// clang-format off
enum { PLAYER, STERN, FRIENDLY_BULLET, TRAIL, ENEMY_BULLET, ENEMY_FISH, ENEMY_SUB, OXYGEN_GAUGE,
       DIVER_GAUGE, DIVER, CHANNELS };
enum { RAMPING = FIRST_PARAM, RAMP_INTERVAL, INIT_SPAWN_SPEED, INIT_MOVE_INTERVAL, MAX_OXYGEN,
       DIVER_SPAWN_SPEED, SHOT_COOL_DOWN, ENEMY_SHOT_INTERVAL, ENEMY_MOVE_INTERVAL,
       DIVER_MOVE_INTERVAL };
// clang-format on

static void reset(state* self, shoal_key key, shoal_env_call* call) {
  (void)key;
  self->sub_x = 5;
  self->sub_y = self->sub_or = self->shot_timer = self->diver_count = self->ramp_index = 0;
  self->surface = 1;
  self->oxygen = self->full_oxygen = param(call, MAX_OXYGEN);
  self->e_spawn_speed = self->e_spawn_timer = param(call, INIT_SPAWN_SPEED);
  self->d_spawn_timer = param(call, DIVER_SPAWN_SPEED);
  self->move_speed = param(call, INIT_MOVE_INTERVAL);
  for (int kind = 0; kind < KINDS; kind++) shorten(&self->objects, kind, 0);
}

static int32_t count_down(int32_t timer) {
  return timer > 0 ? timer - 1 : 0;
}

// Returns an amount of oxygen in tenths of a full tank, rounded down.
static int32_t in_tenths(const state* self, int32_t oxygen) {
  int32_t full = self->full_oxygen > 0 ? self->full_oxygen : 1;
  return oxygen * 10 / full - (oxygen * 10 % full < 0);
}

//-------------------------------------------- spawning -------------------------------------------

// Returns a swimmer at the start of a random row, in a random direction. Its key's first child
// gives the direction, and for an enemy also the kind.
static object draw_swimmer(shoal_key key, int32_t move_timer) {
  bool is_rightward = shoal_key_bernoulli(shoal_key_child(key, 0), 0, 0.5F);
  int32_t y = shoal_key_randint(shoal_key_child(key, 1), 0, 1, DEEPEST + 1);
  object drawn = {cell_at(is_rightward ? 0 : LAST, y), is_rightward, move_timer, 0};
  return drawn;
}

// Returns whether an enemy of a kind swims the other way in a newcomer's row.
static bool is_opposed(const lists* all, int kind, object newcomer) {
  for (int i = 0; i < count_of(all, kind); i++) {
    object each = load(all, kind, i);
    if (y_of(each.cell) == y_of(newcomer.cell) && each.is_rightward != newcomer.is_rightward) {
      return true;
    }
  }
  return false;
}

static void spawn_enemy(state* self, shoal_key key, const shoal_env_call* call) {
  object enemy = draw_swimmer(key, self->move_speed);
  if (is_opposed(&self->objects, SUBS, enemy) || is_opposed(&self->objects, FISH, enemy)) return;
  enemy.shot_timer = param(call, ENEMY_SHOT_INTERVAL);
  bool is_sub = shoal_key_bernoulli(shoal_key_child(key, 0), 1, 1.0F / 3);
  append(&self->objects, is_sub ? SUBS : FISH, enemy);
}

static void spawn(state* self, shoal_key key, const shoal_env_call* call) {
  if (!self->e_spawn_timer) {
    self->e_spawn_timer = self->e_spawn_speed;
    spawn_enemy(self, shoal_key_child(key, 0), call);
  }
  if (!self->d_spawn_timer) {
    self->d_spawn_timer = param(call, DIVER_SPAWN_SPEED);
    object diver = draw_swimmer(shoal_key_child(key, 1), param(call, DIVER_MOVE_INTERVAL));
    append(&self->objects, DIVERS, diver);
  }
}

//--------------------------------------------- moving --------------------------------------------

static int find_at_player(const state* self, int kind) {
  return find(&self->objects, kind, cell_at(self->sub_x, self->sub_y), 0);
}

static void steer(state* self, int32_t action, const shoal_env_call* call) {
  self->sub_x = clamp(self->sub_x + sideways(action), 0, LAST);
  self->sub_y = clamp(self->sub_y + downwards(action), 0, DEEPEST);
  self->sub_or = (action == RIGHT) | (self->sub_or & (action != LEFT));
  if ((action == FIRE) & !self->shot_timer) {
    object bullet = {cell_at(self->sub_x, self->sub_y), self->sub_or, 0, 0};
    append(&self->objects, FRIENDLY_BULLETS, bullet);
    self->shot_timer = param(call, SHOT_COOL_DOWN);
  }
}

// Scores the hits on a kind of enemy. In each cell, the newest bullet takes the oldest enemy.
static inline void shoot(lists* all, int kind, shoal_env_call* call) {
  for (int i = 0; all->counts[kind] && i < count_of(all, FRIENDLY_BULLETS); i++) {
    int32_t cell = all->slots[i].cell[FRIENDLY_BULLETS];
    int target = find(all, kind, cell, 0);
    if (target < 0 || find(all, FRIENDLY_BULLETS, cell, i + 1) >= 0) continue;
    remove_at(all, kind, target);
    remove_at(all, FRIENDLY_BULLETS, i--);
    call->reward += 1;
  }
}

static void pick_up_divers(state* self) {
  while (self->diver_count < MOST_DIVERS) {
    int diver = find_at_player(self, DIVERS);
    if (diver < 0) return;
    remove_at(&self->objects, DIVERS, diver);
    self->diver_count++;
  }
}

static void move_divers(state* self, const shoal_env_call* call) {
  if (!self->objects.counts[DIVERS]) return;
  pick_up_divers(self);
  advance(&self->objects, DIVERS, param(call, DIVER_MOVE_INTERVAL));
  pick_up_divers(self);
}

// Moves enemies or their bullets. Touching the player, before the move or after, ends the episode.
static inline void move_hazards(state* self, int kind, shoal_env_call* call) {
  if (!self->objects.counts[kind]) return;
  call->terminated |= find_at_player(self, kind) >= 0;
  advance(&self->objects, kind, self->move_speed);
  call->terminated |= find_at_player(self, kind) >= 0;
}

static void fire_from_subs(lists* all, const shoal_env_call* call) {
  for (int i = 0; i < count_of(all, SUBS); i++) {
    int32_t* timer = &all->slots[i].shot_timer;
    if (!*timer) append(all, ENEMY_BULLETS, load(all, SUBS, i));
    *timer = *timer ? count_down(*timer) : param(call, ENEMY_SHOT_INTERVAL);
  }
}

//------------------------------------------- surfacing -------------------------------------------

// Makes spawns more frequent, and every other time also moves.
static void ramp(state* self) {
  if (self->e_spawn_speed <= 1 && self->move_speed <= 2) return;
  self->move_speed -= self->move_speed > 2 && (self->ramp_index & 1);
  self->e_spawn_speed -= self->e_spawn_speed > 1;
  self->ramp_index++;
}

// Trades a diver for oxygen, or all six for points too. As in the reference, the count is then -1,
// and only a count of exactly 0 ends the episode.
static void reach_surface(state* self, shoal_env_call* call) {
  bool is_full = self->diver_count == MOST_DIVERS;
  call->terminated |= !self->diver_count;
  call->reward += is_full ? in_tenths(self, self->oxygen) : 0;
  self->diver_count = is_full ? -1 : self->diver_count - 1;
  self->oxygen = self->full_oxygen;
  if (param(call, RAMPING)) ramp(self);
}

static void breathe(state* self, shoal_env_call* call) {
  bool is_submerged = self->sub_y > 0;
  call->terminated |= self->oxygen <= 0;
  self->full_oxygen = param(call, MAX_OXYGEN);
  self->oxygen -= is_submerged;
  if (!is_submerged & !self->surface) reach_surface(self, call);
  self->surface = !is_submerged;
}

//---------------------------------------------- env ----------------------------------------------

static void step(state* self, const int32_t* action, shoal_key key, shoal_env_call* call) {
  lists* all = &self->objects;
  spawn(self, key, call);

  // the player's turn; both sets of actions are the same
  steer(self, *action, call);
  advance(all, FRIENDLY_BULLETS, 0);
  shoot(all, FISH, call);
  shoot(all, SUBS, call);
  move_divers(self, call);

  // the enemies' turn, in which they may also swim into bullets
  move_hazards(self, SUBS, call);
  shoot(all, SUBS, call);
  fire_from_subs(all, call);
  move_hazards(self, ENEMY_BULLETS, call);
  move_hazards(self, FISH, call);
  shoot(all, FISH, call);

  self->e_spawn_timer = count_down(self->e_spawn_timer);
  self->d_spawn_timer = count_down(self->d_spawn_timer);
  self->shot_timer = count_down(self->shot_timer);
  breathe(self, call);
}

static inline void draw_list(const lists* all, int kind, canvas obs, int channel) {
  for (int i = 0; i < count_of(all, kind); i++) {
    object each = load(all, kind, i);
    int32_t x = x_of(each.cell);
    mark(obs, x, y_of(each.cell), channel);
    if (kind < SWIMMERS) mark(obs, x - heading(each.is_rightward), y_of(each.cell), TRAIL);
  }
}

static void draw(const state* self, canvas obs) {
  // the reference takes an x of -1 for the last column
  int32_t stern = self->sub_x - heading(self->sub_or);
  mark(obs, self->sub_x, self->sub_y, PLAYER);
  mark(obs, stern < 0 ? LAST : stern, self->sub_y, STERN);

  // oxygen fills the bottom row from the left, and divers from the last column but one
  int32_t oxygen = clamp(in_tenths(self, self->oxygen > 0 ? self->oxygen : 0), 0, SIDE);
  int32_t divers = clamp(self->diver_count, 0, MOST_DIVERS);
  mark_row(obs, bit_of(oxygen) - 1U, LAST, OXYGEN_GAUGE);
  mark_row(obs, (bit_of(divers) - 1U) << (LAST - divers), LAST, DIVER_GAUGE);

  draw_list(&self->objects, FISH, obs, ENEMY_FISH);
  draw_list(&self->objects, SUBS, obs, ENEMY_SUB);
  draw_list(&self->objects, DIVERS, obs, DIVER);
  draw_list(&self->objects, FRIENDLY_BULLETS, obs, FRIENDLY_BULLET);
  draw_list(&self->objects, ENEMY_BULLETS, obs, ENEMY_BULLET);
}

// The reference has ramp_interval and enemy_move_interval, and ignores them.
// clang-format off
MINATAR_ENV(NUM_ACTIONS,
    .options[RAMPING] = FLAG_PARAM("ramping"),
    .options[RAMP_INTERVAL] = PARAM("ramp_interval", 100),
    .options[INIT_SPAWN_SPEED] = PARAM("init_spawn_speed", 20),
    .options[INIT_MOVE_INTERVAL] = PARAM("init_move_interval", 5),
    .options[MAX_OXYGEN] = {"max_oxygen", 200, 1, INT32_MAX, .whole = true, .is_param = true},
    .options[DIVER_SPAWN_SPEED] = PARAM("diver_spawn_speed", 30),
    .options[SHOT_COOL_DOWN] = PARAM("shot_cool_down", 5),
    .options[ENEMY_SHOT_INTERVAL] = PARAM("enemy_shot_interval", 10),
    .options[ENEMY_MOVE_INTERVAL] = PARAM("enemy_move_interval", 5),
    .options[DIVER_MOVE_INTERVAL] = PARAM("diver_move_interval", 5),
    .get = get,
    .set = set,
    .check_set = check_set,
    .step_nanos = 150,
);
// clang-format on
