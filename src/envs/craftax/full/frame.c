// The frame for `render`: the symbolic observation, drawn in simple tiles.

#include <string.h>

#include "envs/craftax/full/systems.h"
#include "envs/craftax/palette.h"
#include "envs/craftax/tiles.h"

// clang-format off
// Each block's background, and what it has on that.
static const struct {
  uint32_t background;
  craftax_sprite sprite;
} blocks[NUM_BLOCKS] = {
    [INVALID] = {0, {CRAFTAX_SQUARE, PURPLE}},
    [GRASS] = {GREEN}, [FIRE_GRASS] = {MAROON}, [ICE_GRASS] = {PALE_BLUE}, [PATH] = {EARTH},
    [SAND] = {YELLOW}, [STONE] = {GREY}, [WALL] = {SLATE}, [WOOD] = {BROWN},
    [WATER] = {BLUE, {CRAFTAX_WAVES, PALE_BLUE}},
    [LAVA] = {ORANGE, {CRAFTAX_WAVES, YELLOW}},
    [TREE] = {GREEN, {CRAFTAX_TREE, DARK_GREEN}},
    [FIRE_TREE] = {MAROON, {CRAFTAX_TREE, ORANGE}},
    [ICE_SHRUB] = {PALE_BLUE, {CRAFTAX_TREE, WHITE}},
    [STALAGMITE] = {EARTH, {CRAFTAX_TREE, GREY}},
    [COAL] = {GREY, {CRAFTAX_SPECKS, BLACK}},
    [IRON] = {GREY, {CRAFTAX_SPECKS, RUST}},
    [DIAMOND] = {GREY, {CRAFTAX_SPECKS, PALE_BLUE}},
    [SAPPHIRE] = {GREY, {CRAFTAX_SPECKS, BLUE}},
    [RUBY] = {GREY, {CRAFTAX_SPECKS, RED}},
    [GRAVEL] = {EARTH, {CRAFTAX_SPECKS, GREY}},
    [WALL_MOSS] = {SLATE, {CRAFTAX_SPECKS, GREEN}},
    [PLANT] = {GREEN, {CRAFTAX_SPROUT, LIME}},
    [RIPE_PLANT] = {GREEN, {CRAFTAX_SPROUT, RED}},
    [CRAFTING_TABLE] = {EARTH, {CRAFTAX_SQUARE, BROWN}},
    [FURNACE] = {GREY, {CRAFTAX_DISC, ORANGE}},
    [CHEST] = {EARTH, {CRAFTAX_SQUARE, GOLD}},
    [FOUNTAIN] = {EARTH, {CRAFTAX_DISC, BLUE}},
    [FIRE_TABLE] = {EARTH, {CRAFTAX_SQUARE, RED}},
    [ICE_TABLE] = {EARTH, {CRAFTAX_SQUARE, BLUE}},
    [GRAVE] = {EARTH, {CRAFTAX_SWORD, GREY}},
    [GRAVE2] = {EARTH, {CRAFTAX_SWORD, SLATE}},
    [GRAVE3] = {EARTH, {CRAFTAX_SWORD, BLACK}},
    [NECROMANCER] = {PURPLE, {CRAFTAX_FIGURE, BLACK}},
    [VULNERABLE_NECROMANCER] = {RED, {CRAFTAX_FIGURE, BLACK}},
};

static const craftax_sprite items[NUM_ITEMS] = {
    [TORCH] = {CRAFTAX_DOT, GOLD}, [LADDER_DOWN] = {CRAFTAX_DISC, BLACK},
    [LADDER_UP] = {CRAFTAX_DISC, WHITE}, [BLOCKED_LADDER] = {CRAFTAX_DISC, MAROON}};

// A mob's class gives its shape, and its type its colour.
static const craftax_shape mob_shapes[NUM_MOB_CLASSES] = {
    CRAFTAX_FIGURE, CRAFTAX_ANIMAL, CRAFTAX_FIGURE, CRAFTAX_DOT, CRAFTAX_DOT};
static const uint32_t mob_colours[NUM_MOB_CLASSES][NUM_MOB_TYPES] = {
    [MELEE] = {LIME, RED, DARK_GREEN, GREEN, SLATE, BROWN, PINK, BLUE},
    [PASSIVE] = {BROWN, BLACK, GOLD, BROWN, BROWN, BROWN, BROWN, BROWN},
    [RANGED] = {WHITE, GOLD, MAROON, ORANGE, BLACK, LIME, YELLOW, SLATE},
    [MOB_PROJECTILE] = {BLACK, WHITE, RED, BLUE, BLACK, LIME, RED, BLUE},
    [PLAYER_PROJECTILE] = {BLACK, WHITE, RED, BLUE, BLACK, LIME, RED, BLUE}};

// The icon of each place in the inventory, and the amount that fills its bar.
static const struct {
  craftax_sprite icon;
  float full;
} holdings[NUM_HOLDINGS] = {
    {{CRAFTAX_SQUARE, BROWN}, 16}, {{CRAFTAX_SQUARE, GREY}, 16}, {{CRAFTAX_SPECKS, GREY}, 16},
    {{CRAFTAX_SPECKS, RUST}, 16}, {{CRAFTAX_SPECKS, PALE_BLUE}, 16}, {{CRAFTAX_SPROUT, LIME}, 16},
    [HELD_PICKAXE] = {{CRAFTAX_PICKAXE, GREY}, 4}, {{CRAFTAX_SWORD, GREY}, 4},
    [HELD_BOW] = {{CRAFTAX_PICKAXE, BROWN}, 1}, {{CRAFTAX_SWORD, BROWN}, 16},
    [HELD_ARMOUR] = {{CRAFTAX_FIGURE, GREY}, 2}, {{CRAFTAX_FIGURE, GREY}, 2},
    {{CRAFTAX_FIGURE, GREY}, 2}, {{CRAFTAX_FIGURE, GREY}, 2},
    [HELD_TORCHES] = {{CRAFTAX_DOT, GOLD}, 16}, {{CRAFTAX_SPECKS, RED}, 16},
    {{CRAFTAX_SPECKS, BLUE}, 16},
    [HELD_POTIONS] = {{CRAFTAX_DOT, RED}, 16}, {{CRAFTAX_DOT, GREEN}, 16},
    {{CRAFTAX_DOT, BLUE}, 16}, {{CRAFTAX_DOT, PINK}, 16}, {{CRAFTAX_DOT, PALE_BLUE}, 16},
    {{CRAFTAX_DOT, YELLOW}, 16},
    [HELD_BOOKS] = {{CRAFTAX_SQUARE, PURPLE}, 16}};
// clang-format on

// Draws one channel of a cell. The boss and a ladder down also show whether they are open.
static void draw_channel(const game* self, craftax_tile tile, int channel, float brightness) {
  craftax_sprite sprite;
  if (channel < ITEM_CHANNEL) {
    int block =
        channel == NECROMANCER && is_boss_vulnerable(self) ? VULNERABLE_NECROMANCER : channel;
    shoal_craftax_draw_sprite(tile, (craftax_sprite){CRAFTAX_FULL, blocks[block].background},
                              brightness);
    sprite = blocks[block].sprite;
  } else if (channel < MOB_CHANNEL) {
    int item = channel - ITEM_CHANNEL;
    sprite = items[item == LADDER_DOWN && !is_cleared(self) ? BLOCKED_LADDER : item];
  } else {
    int kind = (channel - MOB_CHANNEL) / NUM_MOB_TYPES;
    int type = (channel - MOB_CHANNEL) % NUM_MOB_TYPES;
    sprite = (craftax_sprite){mob_shapes[kind], mob_colours[kind][type]};
  }
  shoal_craftax_draw_sprite(tile, sprite, brightness);
}

static void draw_view(const game* self, uint8_t* rgb) {
  float obs[OBS_SIZE];
  shoal_full_observe(self, obs);
  float daylight = self->floor == OVERWORLD ? self->daylight : 1;
  float brightness = craftax_brightness(daylight, self->is_sleeping);
  for (int cell = 0; cell < VIEW_ROWS * VIEW_COLUMNS; cell++) {
    craftax_tile tile = {rgb, FRAME_COLUMNS, cell / VIEW_COLUMNS, cell % VIEW_COLUMNS};
    for (int channel = 0; channel < LIT_CHANNEL; channel++) {
      if (obs[cell * NUM_CHANNELS + channel] != 0) draw_channel(self, tile, channel, brightness);
    }
  }

  craftax_tile middle = {rgb, FRAME_COLUMNS, VIEW_ROWS / 2, VIEW_COLUMNS / 2};
  shoal_craftax_draw_player(middle, self->direction, self->is_sleeping);
}

// Draws an amount in the given tile below the view.
static void draw_amount(uint8_t* rgb, int place, craftax_sprite icon, float fraction) {
  craftax_tile tile = {rgb, FRAME_COLUMNS, VIEW_ROWS + place / FRAME_COLUMNS,
                       place % FRAME_COLUMNS};
  shoal_craftax_draw_amount(tile, icon, fraction);
}

// Fills the first row below the view: health, food, drink, energy, mana, the spells and the depth.
static void draw_vitals(const game* self, uint8_t* rgb) {
  float need = (float)max_need(self);
  const struct {
    craftax_sprite icon;
    float fraction;
  } vitals[] = {{{CRAFTAX_HEART, RED}, self->health / max_health(self)},
                {{CRAFTAX_DISC, BROWN}, (float)self->food / need},
                {{CRAFTAX_DISC, BLUE}, (float)self->drink / need},
                {{CRAFTAX_DISC, YELLOW}, (float)self->energy / need},
                {{CRAFTAX_DISC, PURPLE}, (float)self->mana / (float)max_mana(self)},
                {{CRAFTAX_WAVES, RED}, self->knows_spell[0]},
                {{CRAFTAX_WAVES, BLUE}, self->knows_spell[1]},
                {{CRAFTAX_DISC, SLATE}, (float)self->floor / GRAVEYARD}};
  for (int i = 0; i < (int)(sizeof vitals / sizeof *vitals); i++) {
    draw_amount(rgb, i, vitals[i].icon, vitals[i].fraction);
  }
}

void shoal_full_draw(const game* self, uint8_t* rgb) {
  memset(rgb, 0, (size_t)FRAME_ROWS * FRAME_COLUMNS * CRAFTAX_TILE * CRAFTAX_TILE * 3);
  draw_view(self, rgb);
  draw_vitals(self, rgb);
  for (int i = 0; i < NUM_HOLDINGS; i++) {
    float fraction = (float)self->inventory[i] / holdings[i].full;
    draw_amount(rgb, FRAME_COLUMNS + i, holdings[i].icon, fraction);
  }
}
