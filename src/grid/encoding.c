// Converting between cells and the reference's encoding.

#include "grid/encoding.h"

#include <string.h>

// The encoding of one kind of cell. Its color is `color` XOR the cell's low bits, unless fixed.
typedef struct appearance {
  grid_cell kind;
  uint8_t type, state, color;
  bool has_fixed_color;
} appearance;

// The plain kind of each encoding comes first, as decoding takes the first that fits.
static const appearance appearances[] = {
    {EMPTY, TYPE_EMPTY, .has_fixed_color = true},
    {WALL, TYPE_WALL, .color = GREY},
    {FLOOR, TYPE_FLOOR},
    {OPEN_DOOR, TYPE_DOOR, STATE_OPEN},
    {CLOSED_DOOR, TYPE_DOOR, STATE_CLOSED},
    {LOCKED_DOOR, TYPE_DOOR, STATE_LOCKED},
    {KEY, TYPE_KEY},
    {BALL, TYPE_BALL},
    {BOX, TYPE_BOX},
    {GOAL, TYPE_GOAL, .color = GREEN},
    {LAVA, TYPE_LAVA, .color = RED, .has_fixed_color = true},
    {BOXED_KEY, TYPE_BOX, .color = GREY, .has_fixed_color = true},
    {WANTED_KEY, TYPE_KEY},
    {UNWANTED_BALL, TYPE_BALL},
    {UNWANTED_BOX, TYPE_BOX},
    {FULL_BOX, TYPE_BOX},
};
enum { NUM_APPEARANCES = sizeof appearances / sizeof *appearances };

void shoal_grid_fill_encodings(grid_encodings encodings) {
  memset(encodings, 0, sizeof(grid_encodings));
  for (const appearance* each = appearances; each < appearances + NUM_APPEARANCES; each++) {
    for (int color = 0; color < GRID_NUM_COLORS; color++) {
      uint8_t* code = encodings[each->kind + (each->has_fixed_color ? color : color ^ each->color)];
      code[GRID_TYPE] = each->type;
      code[GRID_COLOR] = each->has_fixed_color ? each->color : (uint8_t)color;
      code[GRID_STATE] = each->state;
    }
  }
}

grid_cell shoal_grid_decode(const uint8_t code[GRID_CHANNELS]) {
  int color = code[GRID_COLOR];
  for (const appearance* each = appearances; each < appearances + NUM_APPEARANCES; each++) {
    bool has_color = each->has_fixed_color ? color == each->color : color < GRID_NUM_COLORS;
    if (has_color && code[GRID_TYPE] == each->type && code[GRID_STATE] == each->state) {
      return (grid_cell)(each->kind + (color ^ each->color));
    }
  }
  return UNSEEN;
}
