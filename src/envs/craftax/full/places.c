// Drawing one of a floor's cells that have some block, for a ladder or a diamond.

#include "envs/craftax/full/systems.h"

static void find_cells(const terrain* land, uint8_t block, uint64_t* cells) {
  for (size_t row = 0; row < SIDE; row++) {
    cells[row] = shoal_craftax_find_in_row(&land->blocks[row * SIDE], SIDE, block);
  }
}

point shoal_full_draw_by_share(const terrain* land, uint8_t block, shoal_key key,
                               craftax_scratch* scratch) {
  uint64_t cells[SIDE];
  find_cells(land, block, cells);
  return place_of(shoal_craftax_choose_cell(key, cells, SIDE, scratch));
}

// The running sums are whole numbers here, so the choice is the first that reaches the draw.
point shoal_full_draw_by_count(const terrain* land, uint8_t block, shoal_key key) {
  int count = 0;
  for (int cell = 0; cell < NUM_CELLS; cell++) count += land->blocks[cell] == block;
  int wanted = (int)ceilf((float)count * (1 - draw_unit(key)));
  uint32_t cell = 0;
  while ((wanted -= land->blocks[cell] == block) > 0) cell++;
  return place_of(cell);
}
