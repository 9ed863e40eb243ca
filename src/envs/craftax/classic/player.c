// The player's body: walking, sleep, and the counters behind food, drink, energy and health.

#include "envs/craftax/classic/systems.h"

// The bounds past which a counter starts again, and changes its vital by one.
enum { HUNGRY = 25, THIRSTY = 20, TIRED = 30, RESTED = -10, HEALED = 25, WEAKENED = -15 };

void shoal_classic_move_player(classic_game* game, int32_t action) {
  if (action < ACTION_LEFT || action > ACTION_DOWN) return;
  game->direction = action;

  // unlike a mob, the player can walk into lava
  craftax_point to = faced_cell(game);
  if (is_walkable(game, to) || block_at(game, to) == BLOCK_LAVA) game->position = to;
}

static void update_sleep(classic_game* game, int32_t action) {
  if (game->energy < MAX_AMOUNT) {
    game->is_sleeping = game->is_sleeping || action == ACTION_SLEEP;
  } else if (game->is_sleeping) {
    game->is_sleeping = false;
    game->achievements[WAKE_UP] = true;
  }
}

static void drain_past(float bound, float* counter, int32_t* vital) {
  if (!(*counter > bound)) return;
  *counter = 0;
  *vital = *vital > 0 ? *vital - 1 : 0;
}

static void update_food_and_drink(classic_game* game) {
  float rate = game->is_sleeping ? 0.5F : 1;
  game->hunger += rate;
  game->thirst += rate;
  drain_past(HUNGRY, &game->hunger, &game->food);
  drain_past(THIRSTY, &game->thirst, &game->drink);
}

static void update_energy(classic_game* game) {
  game->fatigue += game->is_sleeping ? -1 : 1;
  if (game->is_sleeping && game->fatigue > 0) game->fatigue = 0;
  drain_past(TIRED, &game->fatigue, &game->energy);
  if (game->fatigue < RESTED) {
    game->fatigue = 0;
    game->energy = capped(game->energy + 1);
  }
}

static void update_health(classic_game* game) {
  if (game->food > 0 && game->drink > 0 && (game->energy > 0 || game->is_sleeping)) {
    game->recover += game->is_sleeping ? 2 : 1;
  } else {
    game->recover -= game->is_sleeping ? 0.5F : 1;
  }
  if (game->recover > HEALED || game->recover < WEAKENED) {
    game->health = game->recover > 0 ? capped(game->health + 1) : game->health - 1;
    game->recover = 0;
  }
  if (game->health < 0 || block_at(game, game->position) == BLOCK_LAVA) game->health = 0;
}

void shoal_classic_update_vitals(classic_game* game, int32_t action) {
  update_sleep(game, action);
  update_food_and_drink(game);
  update_energy(game);
  update_health(game);
}
