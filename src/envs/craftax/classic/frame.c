// The frame for `render`: the symbolic observation, drawn in simple tiles.

#include <string.h>

#include "envs/craftax/classic/systems.h"
#include "envs/craftax/palette.h"
#include "envs/craftax/tiles.h"

static const uint32_t backgrounds[NUM_BLOCKS] = {
    [BLOCK_GRASS] = GREEN, [BLOCK_WATER] = BLUE,   [BLOCK_STONE] = GREY,
    [BLOCK_TREE] = GREEN,  [BLOCK_WOOD] = BROWN,   [BLOCK_PATH] = EARTH,
    [BLOCK_COAL] = GREY,   [BLOCK_IRON] = GREY,    [BLOCK_DIAMOND] = GREY,
    [BLOCK_TABLE] = EARTH, [BLOCK_FURNACE] = GREY, [BLOCK_SAND] = YELLOW,
    [BLOCK_LAVA] = ORANGE, [BLOCK_PLANT] = GREEN,  [BLOCK_RIPE_PLANT] = GREEN,
};

// What each channel of a cell draws on its background.
static const craftax_sprite channel_sprites[CHANNELS] = {
    [BLOCK_INVALID] = {CRAFTAX_SQUARE, PURPLE},
    [BLOCK_WATER] = {CRAFTAX_WAVES, PALE_BLUE},
    [BLOCK_TREE] = {CRAFTAX_TREE, DARK_GREEN},
    [BLOCK_COAL] = {CRAFTAX_SPECKS, BLACK},
    [BLOCK_IRON] = {CRAFTAX_SPECKS, RUST},
    [BLOCK_DIAMOND] = {CRAFTAX_SPECKS, PALE_BLUE},
    [BLOCK_TABLE] = {CRAFTAX_SQUARE, BROWN},
    [BLOCK_FURNACE] = {CRAFTAX_DISC, ORANGE},
    [BLOCK_LAVA] = {CRAFTAX_WAVES, YELLOW},
    [BLOCK_PLANT] = {CRAFTAX_SPROUT, LIME},
    [BLOCK_RIPE_PLANT] = {CRAFTAX_SPROUT, RED},
    [NUM_BLOCKS] = {CRAFTAX_FIGURE, LIME},  // a zombie, a cow, a skeleton and an arrow
    {CRAFTAX_ANIMAL, BROWN},
    {CRAFTAX_FIGURE, WHITE},
    {CRAFTAX_DOT, BLACK},
};

// The icons of the vitals, and then of the items.
static const craftax_sprite icons[NUM_VITALS + NUM_ITEMS] = {
    {CRAFTAX_HEART, RED},    {CRAFTAX_DISC, BROWN},    {CRAFTAX_DISC, BLUE},
    {CRAFTAX_DISC, YELLOW},  {CRAFTAX_SQUARE, BROWN},  {CRAFTAX_SQUARE, GREY},
    {CRAFTAX_SPECKS, GREY},  {CRAFTAX_SPECKS, RUST},   {CRAFTAX_SPECKS, PALE_BLUE},
    {CRAFTAX_SPROUT, LIME},  {CRAFTAX_PICKAXE, BROWN}, {CRAFTAX_PICKAXE, GREY},
    {CRAFTAX_PICKAXE, RUST}, {CRAFTAX_SWORD, BROWN},   {CRAFTAX_SWORD, GREY},
    {CRAFTAX_SWORD, RUST},
};

static void draw_cell(craftax_tile tile, const float channels[CHANNELS], float brightness) {
  for (int i = 0; i < CHANNELS; i++) {
    if (channels[i] == 0) continue;
    if (i < NUM_BLOCKS) {
      shoal_craftax_draw_sprite(tile, (craftax_sprite){CRAFTAX_FULL, backgrounds[i]}, brightness);
    }
    shoal_craftax_draw_sprite(tile, channel_sprites[i], brightness);
  }
}

static void draw_amounts(const classic_game* game, uint8_t* rgb) {
  int32_t amounts[NUM_VITALS + NUM_ITEMS] = {game->health, game->food, game->drink, game->energy};
  memcpy(amounts + NUM_VITALS, game->inventory, sizeof game->inventory);
  for (int i = 0; i < NUM_VITALS + NUM_ITEMS; i++) {
    craftax_tile tile = {rgb, FRAME_COLUMNS, VIEW_ROWS + i / FRAME_COLUMNS, i % FRAME_COLUMNS};
    shoal_craftax_draw_amount(tile, icons[i], (float)amounts[i] / MAX_AMOUNT);
  }
}

void shoal_classic_draw(const classic_game* game, uint8_t* rgb) {
  memset(rgb, 0, (size_t)FRAME_ROWS * FRAME_COLUMNS * CRAFTAX_TILE * CRAFTAX_TILE * 3);
  float obs[OBS_SIZE];
  shoal_classic_observe(game, obs);
  float brightness = craftax_brightness(game->light_level, game->is_sleeping);
  for (int i = 0; i < VIEW_ROWS * VIEW_COLUMNS; i++) {
    craftax_tile tile = {rgb, FRAME_COLUMNS, i / VIEW_COLUMNS, i % VIEW_COLUMNS};
    draw_cell(tile, &obs[(size_t)i * CHANNELS], brightness);
  }
  craftax_tile middle = {rgb, FRAME_COLUMNS, VIEW_ROWS / 2, VIEW_COLUMNS / 2};
  shoal_craftax_draw_player(middle, game->direction, game->is_sleeping);
  draw_amounts(game, rgb);
}
