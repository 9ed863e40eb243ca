// The symbolic observation: the cells around the player, and then the player's own state.

#include <string.h>

#include "envs/craftax/classic/systems.h"

typedef float view_cells[VIEW_ROWS][VIEW_COLUMNS][CHANNELS];

// Returns a tenth of an amount, as the reference's product of two float16 numbers gives it.
static float tenth_of(int32_t amount) {
  static const float tenths[] = {0,    0x1.998p-4F, 0x1.998p-3F, 0x1.33p-2F,  0x1.998p-2F,
                                 0.5F, 0x1.33p-1F,  0x1.664p-1F, 0x1.998p-1F, 0x1.cccp-1F};
  return tenths[amount > 0 ? capped(amount) : 0];
}

static void mark_blocks(const classic_game* game, craftax_point corner, view_cells view) {
  for (int row = 0; row < VIEW_ROWS; row++) {
    for (int column = 0; column < VIEW_COLUMNS; column++) {
      craftax_point at = add_points(corner, (craftax_point){row, column});
      uint8_t block = is_on_map(at) ? game->map[at.row][at.column] : BLOCK_OUT_OF_BOUNDS;
      if (block < NUM_BLOCKS) view[row][column][block] = 1;
    }
  }
}

// Marks the mobs of one kind. As in the reference, every slot writes its cell, and a negative index
// counts from the view's far side. So a slot that is empty or out of view can hide an earlier one.
static void mark_mobs(const classic_mob* mobs, int count, int channel, craftax_point corner,
                      view_cells view) {
  for (int i = 0; i < count; i++) {
    craftax_point at = subtract_points(mobs[i].position, corner);
    int32_t row = craftax_written_index(at.row, VIEW_ROWS);
    int32_t column = craftax_written_index(at.column, VIEW_COLUMNS);
    if (row < 0 || column < 0) continue;
    view[row][column][channel] = (float)(mobs[i].is_present && at.row >= 0 && at.column >= 0);
  }
}

void shoal_classic_observe(const classic_game* game, float obs[OBS_SIZE]) {
  memset(obs, 0, sizeof(view_cells));
  view_cells* view = (view_cells*)obs;
  craftax_point middle = {VIEW_ROWS / 2, VIEW_COLUMNS / 2};
  craftax_point corner = subtract_points(game->position, middle);
  mark_blocks(game, corner, *view);
  mark_mobs(game->zombies, MAX_ZOMBIES, NUM_BLOCKS, corner, *view);
  mark_mobs(game->cows, MAX_COWS, NUM_BLOCKS + 1, corner, *view);
  mark_mobs(game->skeletons, MAX_SKELETONS, NUM_BLOCKS + 2, corner, *view);
  mark_mobs(game->arrows, MAX_ARROWS, NUM_BLOCKS + 3, corner, *view);

  float* next = obs + sizeof(view_cells) / sizeof(float);
  for (int item = 0; item < NUM_ITEMS; item++) *next++ = tenth_of(game->inventory[item]);
  const int32_t vitals[] = {game->health, game->food, game->drink, game->energy};
  for (int i = 0; i < NUM_VITALS; i++) *next++ = tenth_of(vitals[i]);
  for (int i = 0; i < NUM_DIRECTIONS; i++) *next++ = (float)(game->direction == ACTION_LEFT + i);
  *next++ = game->light_level;
  *next = (float)(game->is_sleeping != 0);
}
