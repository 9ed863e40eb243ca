// Potions, books, spells and enchantments.

#include "envs/craftax/full/systems.h"

enum { SPELL_MANA = 2, ENCHANTING_MANA = 9, POTION_GAIN = 8, POTION_LOSS = 3 };

// The effects come in pairs of a gain and a loss: of health, of mana and of energy.
void shoal_full_drink_potion(game* self, int colour) {
  if (self->inventory[HELD_POTIONS + colour] <= 0) return;
  self->inventory[HELD_POTIONS + colour]--;
  achieve(self, DRANK_POTION);

  int32_t effect = self->potion_effects[colour];
  int32_t change = effect % 2 ? -POTION_LOSS : POTION_GAIN;
  if (effect / 2 == 0) self->health += (float)change;
  if (effect / 2 == 1) self->mana += change;
  if (effect / 2 == 2) self->energy += change;
}

// A book teaches a spell that the player lacks. With both known, it teaches the first again.
void shoal_full_read_book(game* self, shoal_key key) {
  if (self->inventory[HELD_BOOKS] <= 0) return;
  self->inventory[HELD_BOOKS]--;

  float weights[NUM_SPELLS] = {(float)!self->knows_spell[0], (float)!self->knows_spell[1]};
  uint32_t spell = choose_weighted(nth_subkey(key, 0), weights, NUM_SPELLS);
  self->knows_spell[spell] = 1;
  achieve(self, spell ? LEARNED_ICEBALL : LEARNED_FIREBALL);
}

void shoal_full_cast(game* self, int spell) {
  if (!self->knows_spell[spell] || self->mana < SPELL_MANA) return;
  point heading = step_of(self->direction);
  if (!shoal_full_launch(self, PLAYER_PROJECTILE, FIREBALL + spell, self->position, heading))
    return;
  self->mana -= SPELL_MANA;
  achieve(self, spell ? HAS_CAST_ICEBALL : HAS_CAST_FIREBALL);
}

// Draws the piece of armour to enchant, worn or not: a plain one, or else one of the other element.
static uint32_t choose_piece(const game* self, enum element element, shoal_key key) {
  const int32_t* pieces = &self->enchantments[ON_ARMOUR];
  bool has_plain = false;
  for (int i = 0; i < NUM_ARMOUR_PIECES; i++) has_plain |= pieces[i] == PHYSICAL;
  float weights[NUM_ARMOUR_PIECES];
  for (int i = 0; i < NUM_ARMOUR_PIECES; i++) {
    weights[i] = (float)(has_plain ? pieces[i] == PHYSICAL : pieces[i] != (int32_t)element);
  }
  return choose_weighted(nth_subkey(key, 0), weights, NUM_ARMOUR_PIECES);
}

static bool has_target(const game* self, int32_t action) {
  const int32_t* armour = &self->inventory[HELD_ARMOUR];
  if (action == ENCHANT_ARMOUR) return armour[0] + armour[1] + armour[2] + armour[3] > 0;
  return self->inventory[action == ENCHANT_SWORD ? HELD_SWORD : HELD_BOW] > 0;
}

void shoal_full_enchant(game* self, int32_t action, shoal_key key) {
  uint8_t table = block_at(self, faced_place(self));
  if (table != FIRE_TABLE && table != ICE_TABLE) return;
  enum element element = table == FIRE_TABLE ? FIRE : ICE;
  int32_t* gems = &self->inventory[element == FIRE ? HELD_RUBY : HELD_SAPPHIRE];
  if (*gems < 1 || self->mana < ENCHANTING_MANA || !has_target(self, action)) return;

  --*gems;
  self->mana -= ENCHANTING_MANA;
  if (action == ENCHANT_BOW) {
    self->enchantments[ON_BOW] = element;
  } else if (action == ENCHANT_SWORD) {
    self->enchantments[ON_SWORD] = element;
    achieve(self, ENCHANTED_SWORD);
  } else {
    self->enchantments[ON_ARMOUR + choose_piece(self, element, key)] = element;
    achieve(self, ENCHANTED_ARMOUR);
  }
}
