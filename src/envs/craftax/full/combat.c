// Damage, to creatures and to the player.
//
// An attack has a strength in each element, and a defence stops a fraction of each. Health often
// comes within rounding of zero, so the order of these float operations decides who dies.

#include "envs/craftax/full/systems.h"

typedef struct elements {
  float of[NUM_ELEMENTS];
} elements;

enum { MEAT_FOOD = 6 };

static const elements blows[NUM_MOB_TYPES] = {{{2, 0, 0}}, {{4, 0, 0}}, {{3, 0, 0}}, {{5, 0, 0}},
                                              {{6, 0, 0}}, {{6, 1, 1}}, {{3, 5, 0}}, {{4, 0, 5}}};

static const elements shots[NUM_MOB_TYPES] = {
    [ARROW] = {{2, 0, 0}},           [DAGGER] = {{4, 0, 0}},        [FIREBALL] = {{0, 3, 0}},
    [ICEBALL] = {{0, 0, 3}},         [STRONG_ARROW] = {{5, 0, 0}},  [SLIMEBALL] = {{4, 3, 3}},
    [STRONG_FIREBALL] = {{3, 5, 0}}, [STRONG_ICEBALL] = {{4, 0, 5}}};

static const elements defences[RANGED + 1][NUM_MOB_TYPES] = {
    [MELEE] = {[4] = {{0.5F, 0, 0}}, {{0.2F, 0, 0}}, {{0.9F, 1, 0}}, {{0.9F, 0, 1}}},
    [RANGED] = {[4] = {{0.5F, 0, 0}}, {{0, 0, 0}}, {{0.9F, 1, 0}}, {{0.9F, 0, 1}}}};

// The achievement for killing each type. The passive types that never spawn have the first.
static const uint8_t trophies[RANGED + 1][NUM_MOB_TYPES] = {
    [MELEE] = {DEFEATED_ZOMBIE, DEFEATED_GNOME_WARRIOR, DEFEATED_ORC_SOLDIER, DEFEATED_LIZARD,
               DEFEATED_KNIGHT, DEFEATED_TROLL, DEFEATED_PIGMAN, DEFEATED_FROST_TROLL},
    [PASSIVE] = {ATE_COW, ATE_BAT, ATE_SNAIL},
    [RANGED] = {DEFEATED_SKELETON, DEFEATED_GNOME_ARCHER, DEFEATED_ORC_MAGE, DEFEATED_KOBOLD,
                DEFEATED_ARCHER, DEFEATED_DEEP_THING, DEFEATED_FIRE_ELEMENTAL,
                DEFEATED_ICE_ELEMENTAL}};

static elements scaled(elements attack, float factor) {
  for (int i = 0; i < NUM_ELEMENTS; i++) attack.of[i] *= factor;
  return attack;
}

static float damage_through(elements attack, elements defence) {
  float damage = 0;
  for (int i = 0; i < NUM_ELEMENTS; i++) damage = fused(1 - defence.of[i], attack.of[i], damage);
  return damage;
}

//------------------------------------- the player's attacks --------------------------------------

static elements sword_attack(const game* self) {
  static const float by_level[] = {1, 2, 3, 5, 8};
  float base = by_level[clamp(self->inventory[HELD_SWORD], 0, 4)];
  elements attack = {{base * (1 + 0.25F * bonus(self, STRENGTH))}};
  int32_t element = self->enchantments[ON_SWORD];
  if (element == FIRE || element == ICE) {
    attack.of[element] = base / 2 * fused(0.05F, bonus(self, INTELLIGENCE), 1);
  }
  return attack;
}

static elements projectile_attack(const game* self, enum projectile type) {
  elements attack = shots[type];
  if (type == FIREBALL || type == ICEBALL) {
    return scaled(attack, 1 + 0.5F * bonus(self, INTELLIGENCE));
  }
  if (type != ARROW && type != STRONG_ARROW) return attack;
  int32_t element = self->enchantments[ON_BOW];
  if (element == FIRE || element == ICE) attack.of[element] = attack.of[PHYSICAL] / 2;
  return scaled(attack, fused(0.2F, bonus(self, DEXTERITY), 1));
}

// Hurts a live creature. A passive one that dies is eaten only if it was killed by hand.
static void wound(game* self, int slot, elements attack, bool is_by_hand) {
  mob* victim = &mobs_of(self)[slot];
  enum mob_class kind = least(class_of(slot), RANGED);
  float* health = &self->mob_health[floor_of(self)][slot];
  *health -= damage_through(attack, defences[kind][type_of(victim)]);
  if (*health > 0) return;

  victim->is_alive = 0;
  if (kind == PASSIVE && !is_by_hand) return;
  achieve(self, trophies[kind][type_of(victim)]);
  if (kind == PASSIVE) {
    eat(self, MEAT_FOOD);
  } else {
    self->kills[floor_of(self)]++;
  }
}

bool shoal_full_strike(game* self, point at) {
  int slot = creature_at(self, at);
  if (slot >= 0) wound(self, slot, sword_attack(self), true);
  return slot >= 0;
}

bool shoal_full_hit_with(game* self, point at, enum projectile type) {
  int slot = creature_at(self, at);
  if (slot >= 0) wound(self, slot, projectile_attack(self, type), false);
  return slot >= 0;
}

//------------------------------------- attacks on the player -------------------------------------

static elements armour_defence(const game* self) {
  elements defence = {{0}};
  for (int i = 0; i < NUM_ARMOUR_PIECES; i++) {
    float level = (float)self->inventory[HELD_ARMOUR + i];
    defence.of[PHYSICAL] += level * 0.1F;
    int32_t element = self->enchantments[ON_ARMOUR + i];
    if (element == FIRE || element == ICE) defence.of[element] += 0.2F;
  }
  return defence;
}

static void suffer(game* self, elements attack) {
  if (is_fighting_boss(self)) attack = scaled(attack, 1.5F);
  self->health -= damage_through(attack, armour_defence(self));
  self->is_sleeping = self->is_resting = 0;
}

void shoal_full_suffer_blow(game* self, int melee_type) {
  if (self->is_sleeping) achieve(self, WOKE_UP);
  suffer(self, scaled(blows[melee_type], self->is_sleeping ? 3.5F : 1));
}

void shoal_full_suffer_shot(game* self, enum projectile type) {
  suffer(self, shots[type]);
}
