// How creatures move and attack: melee monsters chase the player, passive creatures wander, and
// ranged monsters keep their distance and shoot.

#include "envs/craftax/full/systems.h"

enum { MELEE_COOLDOWN = 5, RANGED_COOLDOWN = 4, CHASING_DISTANCE = 10 };
enum { NEAREST_SHOT = 4, FARTHEST_SHOT = 5 };

static const float chasing_chance = 0.75F;
static const float ranged_wandering_chance = 0.85F;

// The blocks that each type moves over.
#define FLYING (~SOLIDS)
#define AMPHIBIOUS (WALKABLE | BLOCK(WATER))
static const uint64_t passable[RANGED + 1][NUM_MOB_TYPES] = {
    [MELEE] = {WALKABLE, WALKABLE, WALKABLE, AMPHIBIOUS, WALKABLE, WALKABLE, WALKABLE, WALKABLE},
    [PASSIVE] = {WALKABLE, FLYING, WALKABLE, WALKABLE, WALKABLE, WALKABLE, WALKABLE, WALKABLE},
    [RANGED] = {WALKABLE, WALKABLE, WALKABLE, WALKABLE, WALKABLE, BLOCK(WATER), FLYING, FLYING}};

static const uint8_t ammunition[NUM_MOB_TYPES] = {
    ARROW, ARROW, FIREBALL, DAGGER, STRONG_ARROW, SLIMEBALL, STRONG_FIREBALL, STRONG_ICEBALL};

// The keys from which a monster's three draws are split. Most steps need only one or two of them.
typedef struct monster_keys {
  shoal_key wandering;
  shoal_key axis;
  shoal_key mood;
} monster_keys;

static monster_keys take_monster_keys(shoal_key* key) {
  monster_keys keys = {*key};
  keys.axis = after_splits(keys.wandering, 1);
  keys.mood = after_splits(keys.axis, 1);
  *key = after_splits(keys.mood, 1);
  return keys;
}

// Draws one of `count` moves. Those after the four directions stay in place.
static point wander(shoal_key key, int32_t count) {
  return step_of(LEFT + shoal_key_randint(nth_subkey(key, 0), 0, 0, count));
}

// Returns a step towards the player, along the axis of greater distance, or either if they tie.
static point approach(const game* self, const mob* monster, shoal_key key) {
  point gap = subtract_points(self->position, monster->at);
  return step_across(gap, is_diagonal(gap) && draw_unit(nth_subkey(key, 0)) < 0.5F);
}

// Takes a step if the way is free. A creature that was too far from the player then despawns,
// unless it is one of the boss's monsters.
static void advance(game* self, mob* one, enum mob_class kind, point step, const params* rules) {
  bool is_far = steps_between(one->at, self->position) >= rules->despawn_distance;
  point to = add_points(one->at, step);
  if (can_enter(self, to, passable[kind][type_of(one)])) one->at = to;
  if (is_far && (kind == PASSIVE || !is_fighting_boss(self))) one->is_alive = 0;
}

static void move_melee(game* self, mob* monster, monster_keys keys, const params* rules) {
  int32_t distance = steps_between(monster->at, self->position);
  point step = {0, 0};
  if (monster->is_alive && distance == 1 && monster->cooldown <= 0) {
    shoal_full_suffer_blow(self, type_of(monster));
    monster->cooldown = MELEE_COOLDOWN;
  } else {
    bool chases = (distance < CHASING_DISTANCE || is_fighting_boss(self)) &&
                  draw_unit(nth_subkey(keys.mood, 0)) < chasing_chance;
    step = chases ? approach(self, monster, keys.axis) : wander(keys.wandering, 4);
    monster->cooldown--;
  }
  advance(self, monster, MELEE, step, rules);
}

static point plan_ranged_step(const game* self, const mob* monster, int32_t distance,
                              monster_keys keys) {
  bool is_in_range = distance >= NEAREST_SHOT && distance <= FARTHEST_SHOT;
  if (is_in_range || draw_unit(nth_subkey(keys.mood, 0)) <= ranged_wandering_chance) {
    return wander(keys.wandering, 4);
  }
  point closer = approach(self, monster, keys.axis);
  return distance > FARTHEST_SHOT ? closer : subtract_points((point){0, 0}, closer);
}

// A ranged monster shoots when the player is in range, or is nearer and its own step is blocked.
static void move_ranged(game* self, mob* monster, monster_keys keys, const params* rules) {
  int32_t distance = steps_between(monster->at, self->position);
  point step = plan_ranged_step(self, monster, distance, keys);
  int type = type_of(monster);
  bool shoots = monster->is_alive && monster->cooldown <= 0 && distance <= FARTHEST_SHOT &&
                (distance >= NEAREST_SHOT ||
                 !can_enter(self, add_points(monster->at, step), passable[RANGED][type]));
  if (shoots) {
    point heading = approach(self, monster, keys.axis);
    shoal_full_launch(self, MOB_PROJECTILE, ammunition[type], monster->at, heading);
    step = (point){0, 0};
  }
  monster->cooldown = shoots ? RANGED_COOLDOWN : monster->cooldown - 1;
  advance(self, monster, RANGED, step, rules);
}

void shoal_full_move_creatures(game* self, shoal_key key, const params* rules) {
  mob* mobs = mobs_of(self);
  key = after_splits(key, 1);
  for (int slot = FIRST_MELEE; slot < FIRST_PASSIVE; slot++) {
    monster_keys keys = take_monster_keys(&key);
    key = nth_subkey(key, 0);
    move_melee(self, &mobs[slot], keys, rules);
  }
  key = after_splits(key, 1);
  for (int slot = FIRST_PASSIVE; slot < FIRST_RANGED; slot++) {
    shoal_key own = key;
    key = after_splits(key, 1);
    advance(self, &mobs[slot], PASSIVE, wander(own, 8), rules);
  }
  key = after_splits(key, 1);
  for (int slot = FIRST_RANGED; slot < NUM_CREATURES; slot++) {
    move_ranged(self, &mobs[slot], take_monster_keys(&key), rules);
  }
}
