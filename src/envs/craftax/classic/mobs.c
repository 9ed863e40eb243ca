// The mobs' turns: zombies chase and bite, cows wander, and skeletons keep away and shoot arrows.
//
// The reference splits a key for each draw that a mob might use. Here a mob keeps the parents of
// those keys, and computes only the draws that decide its move.

#include "envs/craftax/classic/systems.h"

enum { CHASE_DISTANCE = 10, BITE = 2, BITE_IN_SLEEP = 7, BITE_COOLDOWN = 5 };
enum { FLEE_DISTANCE = 3, SHOT_DISTANCE = 5, APPROACH_DISTANCE = 10 };
enum { SHOT_COOLDOWN = 4, ARROW_DAMAGE = 2 };

static const float zombie_chase_chance = 0.75F;
static const float skeleton_wander_chance = 0.85F;

// The keys from which a zombie or a skeleton would split those of its three draws.
typedef struct mob_keys {
  shoal_key wander;  // a random step
  shoal_key axis;    // the axis of a step towards the player, if both are as good
  shoal_key intent;  // which of the two to take
} mob_keys;

// Returns a key, and leaves the first half of its split in its place.
static shoal_key advance(shoal_key* key) {
  shoal_key parent = *key;
  *key = shoal_key_child(parent, 0);
  return parent;
}

static mob_keys take_keys(shoal_key* key) {
  mob_keys keys;
  keys.wander = advance(key);
  keys.axis = advance(key);
  keys.intent = advance(key);
  return keys;
}

// Returns the step of one of `count` actions from LEFT on. Only four of them are moves.
static classic_point random_step(shoal_key parent, int32_t count) {
  return step_of(ACTION_LEFT + shoal_key_randint(shoal_key_child(parent, 1), 0, 0, count));
}

// Returns a step towards the player, on the axis along which that is further.
static classic_point step_to_player(const classic_game* game, classic_point from, shoal_key key) {
  classic_point way = subtract_points(game->position, from);
  int32_t rows = magnitude(way.row);
  int32_t columns = magnitude(way.column);
  if (rows == columns ? draw_uniform(&key) < 0.5F : columns > rows) {
    return (classic_point){0, (way.column > 0) - (way.column < 0)};
  }
  return (classic_point){(way.row > 0) - (way.row < 0), 0};
}

// Takes a step if the way is free, and despawns a mob that was too far from the player.
static void walk(classic_game* game, classic_mob* mob, classic_point step,
                 const classic_params* params) {
  classic_point from = mob->position;
  classic_point to = add_points(from, step);
  if (is_walkable(game, to)) mob->position = to;
  if (!mob->is_present) return;

  set_mob_map(game, from, false);
  mob->is_present = distance_to(game, from) < params->despawn_distance;
  if (mob->is_present) set_mob_map(game, mob->position, true);
}

// Returns a zombie's step, which is none if it bites.
static classic_point play_zombie(classic_game* game, classic_mob* zombie, mob_keys keys) {
  int32_t distance = distance_to(game, zombie->position);
  if (zombie->is_present && distance == 1 && zombie->cooldown <= 0) {
    game->health -= game->is_sleeping ? BITE_IN_SLEEP : BITE;
    if (game->is_sleeping) game->achievements[WAKE_UP] = true;
    game->is_sleeping = false;
    zombie->cooldown = BITE_COOLDOWN;
    return (classic_point){0, 0};
  }
  zombie->cooldown--;
  if (distance < CHASE_DISTANCE && draw_uniform(&keys.intent) < zombie_chase_chance) {
    return step_to_player(game, zombie->position, keys.axis);
  }
  return random_step(keys.wander, NUM_DIRECTIONS);
}

static classic_point plan_skeleton_step(const classic_game* game, classic_point from,
                                        mob_keys keys) {
  int32_t distance = distance_to(game, from);
  bool is_content = distance > FLEE_DISTANCE && distance < APPROACH_DISTANCE;
  if (is_content || draw_uniform(&keys.intent) <= skeleton_wander_chance) {
    return random_step(keys.wander, NUM_DIRECTIONS);
  }
  classic_point step = step_to_player(game, from, keys.axis);
  return distance <= FLEE_DISTANCE ? (classic_point){-step.row, -step.column} : step;
}

// Returns a skeleton's step, which is none if it shoots. One that is close shoots only if cornered.
static classic_point play_skeleton(classic_game* game, classic_mob* skeleton, mob_keys keys) {
  classic_point from = skeleton->position;
  classic_point step = plan_skeleton_step(game, from, keys);
  int32_t distance = distance_to(game, from);
  if (!skeleton->is_present || skeleton->cooldown > 0 || distance > SHOT_DISTANCE ||
      (distance <= FLEE_DISTANCE && is_walkable(game, add_points(from, step)))) {
    skeleton->cooldown--;
    return step;
  }

  classic_mob* arrow = find_free_slot(game->arrows, MAX_ARROWS);
  if (arrow) {
    arrow->position = from;
    arrow->is_present = true;
    game->arrow_directions[arrow - game->arrows] = step_to_player(game, from, keys.axis);
  }
  skeleton->cooldown = SHOT_COOLDOWN;
  return (classic_point){0, 0};
}

// Moves an arrow. It crosses water, and breaks a table or a furnace.
static void fly(classic_game* game, classic_mob* arrow, classic_point direction) {
  classic_point to = add_points(arrow->position, direction);
  arrow->position = to;
  if (!arrow->is_present) return;

  uint8_t block = block_at(game, to);
  arrow->is_present = is_vacant(game, to) && (!is_solid(block) || block == BLOCK_WATER);
  if (block == BLOCK_TABLE || block == BLOCK_FURNACE) set_block(game, to, BLOCK_PATH);
  if (is_same_point(to, game->position)) {
    game->health -= ARROW_DAMAGE;
    game->is_sleeping = false;
  }
}

void shoal_classic_move_mobs(classic_game* game, shoal_key key, const classic_params* params) {
  // The keys form one chain, whose latency is most of a step's time. It comes first, so that no
  // mispredicted branch interrupts it.
  mob_keys zombies[MAX_ZOMBIES];
  shoal_key cows[MAX_COWS];
  mob_keys skeletons[MAX_SKELETONS];
  advance(&key);
  for (int i = 0; i < MAX_ZOMBIES; i++) {
    zombies[i] = take_keys(&key);
    key = shoal_key_child(key, 1);
  }
  advance(&key);
  for (int i = 0; i < MAX_COWS; i++) cows[i] = advance(&key);
  advance(&key);
  for (int i = 0; i < MAX_SKELETONS; i++) skeletons[i] = take_keys(&key);

  for (int i = 0; i < MAX_ZOMBIES; i++) {
    walk(game, &game->zombies[i], play_zombie(game, &game->zombies[i], zombies[i]), params);
  }
  for (int i = 0; i < MAX_COWS; i++) {
    walk(game, &game->cows[i], random_step(cows[i], 2 * NUM_DIRECTIONS), params);
  }
  for (int i = 0; i < MAX_SKELETONS; i++) {
    walk(game, &game->skeletons[i], play_skeleton(game, &game->skeletons[i], skeletons[i]), params);
  }
  for (int i = 0; i < MAX_ARROWS; i++) fly(game, &game->arrows[i], game->arrow_directions[i]);
}
