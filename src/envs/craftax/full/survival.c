// The player's body: attributes, sleep and rest, food, drink and energy, health and mana.
// Against the boss, the player's needs do not grow, and unmet ones do no harm.

#include "envs/craftax/full/systems.h"

enum { GOD_HEALTH = 9 };

void shoal_full_level_up(game* self, enum attribute which, const params* rules) {
  if (self->xp < 1 || self->attributes[which] >= rules->max_attribute) return;
  self->xp--;
  self->attributes[which]++;
}

// Starts and ends sleep, which lasts until energy is full, and rest, until health is.
static void sleep_or_rest(game* self, int32_t action) {
  bool is_tired = self->energy < max_need(self);
  if (self->is_sleeping && !is_tired) achieve(self, WOKE_UP);
  self->is_sleeping = (self->is_sleeping || action == SLEEP) && is_tired;

  bool can_heal = self->health < max_health(self) && self->food > 0 && self->drink > 0;
  self->is_resting = (self->is_resting || action == REST) && can_heal;
}

// Returns 1 if a counter is above `high`, or -1 if it is below `low`, and then starts it again.
static int overflow(float* counter, float low, float high) {
  int passed = (*counter > high) - (*counter < low);
  if (passed) *counter = 0;
  return passed;
}

static void use_up(const game* self, int32_t* need) {
  *need = most(*need - !is_fighting_boss(self), 0);
}

static void grow_needs(game* self) {
  float* counters = self->counters;
  float pace = 1 - 0.125F * bonus(self, DEXTERITY);
  counters[HUNGER] += self->is_sleeping ? pace / 2 : pace;
  if (overflow(&counters[HUNGER], -INFINITY, 25)) use_up(self, &self->food);
  counters[THIRST] += self->is_sleeping ? pace / 2 : pace;
  if (overflow(&counters[THIRST], -INFINITY, 20)) use_up(self, &self->drink);

  // sleep forgives all fatigue at once, and then counts towards energy
  counters[FATIGUE] += self->is_sleeping ? -1 : pace;
  if (self->is_sleeping && counters[FATIGUE] > 0) counters[FATIGUE] = 0;
  int tiring = overflow(&counters[FATIGUE], -10, 30);
  if (tiring > 0) use_up(self, &self->energy);
  if (tiring < 0) self->energy++;
}

static void recover(game* self) {
  float* counters = self->counters;
  if (self->food > 0 && self->drink > 0 && (self->energy > 0 || self->is_sleeping)) {
    counters[RECOVERY] += self->is_sleeping ? 2 : 1;
  } else if (!is_fighting_boss(self)) {
    counters[RECOVERY] -= self->is_sleeping ? 0.5F : 1;
  }
  self->health += (float)overflow(&counters[RECOVERY], -15, 25);

  // intelligence multiplies the whole counter in each step, and not just what is added
  counters[MANA_RECOVERY] += self->is_sleeping ? 2 : 1;
  counters[MANA_RECOVERY] *= 1 + 0.25F * bonus(self, INTELLIGENCE);
  self->mana += overflow(&counters[MANA_RECOVERY], -INFINITY, 30);
}

static void apply_limits(game* self, const params* rules) {
  for (int i = 0; i < NUM_HOLDINGS; i++) self->inventory[i] = least(self->inventory[i], MOST_HELD);
  float lowest = rules->god_mode ? GOD_HEALTH : 0;
  self->health = self->health > lowest ? self->health : lowest;
  self->health = self->health < max_health(self) ? self->health : max_health(self);
  self->food = clamp(self->food, 0, max_need(self));
  self->drink = clamp(self->drink, 0, max_need(self));
  self->energy = clamp(self->energy, 0, max_need(self));
  self->mana = clamp(self->mana, 0, max_mana(self));
}

void shoal_full_live(game* self, int32_t action, const params* rules) {
  sleep_or_rest(self, action);
  grow_needs(self);
  recover(self);
  apply_limits(self, rules);
}
