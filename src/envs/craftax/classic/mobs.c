// The mobs' turns: zombies chase and bite, cows wander, and skeletons keep away and shoot arrows.

#include "envs/craftax/classic/systems.h"

enum { CHASE_DISTANCE = 10, BITE = 2, BITE_IN_SLEEP = 7, BITE_COOLDOWN = 5 };
enum { FLEE_DISTANCE = 3, SHOT_DISTANCE = 5, APPROACH_DISTANCE = 10 };
enum { SHOT_COOLDOWN = 4, ARROW_DAMAGE = 2 };

static const float zombie_chase_chance = 0.75F;
static const float skeleton_wander_chance = 0.85F;

// One mob's draws.
typedef struct mob_luck {
  uint32_t wander;
  float axis, intent;
} mob_luck;

static mob_luck luck_of(const classic_mob_draws* draws, int mob) {
  return (mob_luck){draws->wander[mob], draws->axis[mob], draws->intent[mob]};
}

// Returns the step of one of `count` actions from LEFT on. Only four of them are moves.
static craftax_point random_step(mob_luck luck, uint32_t count) {
  return step_of(ACTION_LEFT + (int32_t)(luck.wander % count));
}

// Returns a step towards the player, on the axis along which that is further.
static craftax_point step_to_player(const classic_game* game, craftax_point from, mob_luck luck) {
  craftax_point gap = subtract_points(game->position, from);
  return step_across(gap, is_diagonal(gap) && luck.axis < 0.5F);
}

// Takes a step if the way is free, and despawns a mob that was too far from the player.
static void walk(classic_game* game, classic_mob* mob, craftax_point step,
                 const classic_params* params) {
  craftax_point from = mob->position;
  craftax_point to = add_points(from, step);
  if (is_walkable(game, to)) mob->position = to;
  if (!mob->is_present) return;

  set_mob_map(game, from, false);
  mob->is_present = distance_to(game, from) < params->despawn_distance;
  if (mob->is_present) set_mob_map(game, mob->position, true);
}

// Returns a zombie's step, which is none if it bites.
static craftax_point play_zombie(classic_game* game, classic_mob* zombie, mob_luck luck) {
  int32_t distance = distance_to(game, zombie->position);
  if (zombie->is_present && distance == 1 && zombie->cooldown <= 0) {
    game->health -= game->is_sleeping ? BITE_IN_SLEEP : BITE;
    if (game->is_sleeping) game->achievements[WAKE_UP] = true;
    game->is_sleeping = false;
    zombie->cooldown = BITE_COOLDOWN;
    return (craftax_point){0, 0};
  }
  zombie->cooldown--;
  if (distance < CHASE_DISTANCE && luck.intent < zombie_chase_chance) {
    return step_to_player(game, zombie->position, luck);
  }
  return random_step(luck, NUM_DIRECTIONS);
}

static craftax_point plan_skeleton_step(const classic_game* game, craftax_point from,
                                        mob_luck luck) {
  int32_t distance = distance_to(game, from);
  bool is_content = distance > FLEE_DISTANCE && distance < APPROACH_DISTANCE;
  if (is_content || luck.intent <= skeleton_wander_chance) {
    return random_step(luck, NUM_DIRECTIONS);
  }
  craftax_point step = step_to_player(game, from, luck);
  return distance <= FLEE_DISTANCE ? (craftax_point){-step.row, -step.column} : step;
}

// Returns a skeleton's step, which is none if it shoots. One that is close shoots only if cornered.
static craftax_point play_skeleton(classic_game* game, classic_mob* skeleton, mob_luck luck) {
  craftax_point from = skeleton->position;
  craftax_point step = plan_skeleton_step(game, from, luck);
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
    game->arrow_directions[arrow - game->arrows] = step_to_player(game, from, luck);
  }
  skeleton->cooldown = SHOT_COOLDOWN;
  return (craftax_point){0, 0};
}

// Moves an arrow. It crosses water, and breaks a table or a furnace.
static void fly(classic_game* game, classic_mob* arrow, craftax_point direction) {
  craftax_point to = add_points(arrow->position, direction);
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

void shoal_classic_move_mobs(classic_game* game, const classic_mob_draws* draws,
                             const classic_params* params) {
  for (int i = 0; i < MAX_ZOMBIES; i++) {
    classic_mob* zombie = &game->zombies[i];
    walk(game, zombie, play_zombie(game, zombie, luck_of(draws, i)), params);
  }
  for (int i = 0; i < MAX_COWS; i++) {
    craftax_point step = random_step(luck_of(draws, FIRST_COW + i), 2 * NUM_DIRECTIONS);
    walk(game, &game->cows[i], step, params);
  }
  for (int i = 0; i < MAX_SKELETONS; i++) {
    classic_mob* skeleton = &game->skeletons[i];
    walk(game, skeleton, play_skeleton(game, skeleton, luck_of(draws, FIRST_SKELETON + i)), params);
  }
  for (int i = 0; i < MAX_ARROWS; i++) fly(game, &game->arrows[i], game->arrow_directions[i]);
}
