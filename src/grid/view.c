// Computing the agent's view: a plain version for any size, and a fast one for 7 by 7.

#include "grid/view.h"

#include <string.h>

enum { SIDE = GRID_DEFAULT_VIEW, LAST = SIDE - 1, NUM_MASKS = GRID_NUM_MASKS };

static int clamp(int value, int low, int high) {
  value = value < low ? low : value;
  return value > high ? high : value;
}

// Returns the cells of a line that its `seen` cells reveal. Visibility runs sideways through
// transparent cells, up to and including the first opaque one. The same mask is what is seen of the
// next line.
static uint32_t propagate_visibility(uint32_t seen, uint32_t transparent, int size) {
  uint32_t seen_through = seen & transparent;
  for (uint32_t before = 0; seen_through != before;) {
    before = seen_through;
    seen_through |= (seen_through << 1 | seen_through >> 1) & transparent;
  }
  return (seen_through | seen_through << 1 | seen_through >> 1) & ((1U << size) - 1);
}

void shoal_grid_fill_view_tables(grid_view_tables* tables) {
  memset(tables, 0, sizeof *tables);
  shoal_grid_fill_encodings(tables->encodings);
  for (uint32_t mask = 0; mask < NUM_MASKS; mask++) {
    for (uint32_t seen = 0; seen < NUM_MASKS; seen++) {
      tables->visibility[mask][seen] = (uint8_t)propagate_visibility(seen, mask, SIDE);
    }
    for (int i = 0; i < SIDE; i++) {
      tables->unseen_masks[mask] |= mask >> i & 1 ? 0 : (uint64_t)UNSEEN << 8 * i;
    }
  }
}

void shoal_grid_encode(const grid_view_config* view, const grid_cell* cells,
                       uint8_t* restrict image) {
  for (int x = 0; x < view->width; x++) {
    for (int y = 0; y < view->height; y++, image += GRID_CHANNELS) {
      memcpy(image, view->tables->encodings[cells[y * view->width + x]], GRID_CHANNELS);
    }
  }
}

//----------------------------------------- any size ----------------------------------------------

static void view_any_size(const grid_view_config* view, const grid_cell* cells,
                          grid_episode episode, uint8_t* image) {
  int size = view->size;
  int half = size / 2;
  uint32_t seen = 1U << half;
  for (int depth = 0; depth < size; depth++) {
    grid_cell line[GRID_MAX_VIEW];
    uint32_t transparent = 0;
    for (int i = 0; i < size; i++) {
      grid_point at = grid_point_in_view(&episode, depth, i - half);
      line[i] = grid_view_contains(view, at) ? cells[at.y * view->width + at.x] : WALL;
      transparent |= (uint32_t)grid_is_transparent(line[i]) << i;
    }
    if (depth == 0) line[half] = episode.carried;

    uint32_t visible = UINT32_MAX;
    if (!view->sees_through_walls) {
      visible = seen;
      seen = propagate_visibility(seen, transparent, size);
      visible |= seen;
    }
    for (int i = 0; i < size; i++) {
      size_t pixel = (size_t)(i * size + size - 1 - depth);
      memcpy(image + GRID_CHANNELS * pixel,
             view->tables->encodings[visible >> i & 1 ? line[i] : UNSEEN], GRID_CHANNELS);
    }
  }
}

//-------------------------------------- the default size -----------------------------------------

// The view's square is kept in the grid's orientation until the image is written. Each of its rows
// is a 64-bit word with a byte per cell, the westernmost lowest. A set of cells is a bitboard: a
// word with a byte per row and a bit per cell. Nothing here branches on the state.

static uint64_t as_little_endian(uint64_t word) {
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
  word = __builtin_bswap64(word);
#endif
  return word;
}

// A branchless `condition ? if_so : if_not`.
static uint64_t choose(bool condition, uint64_t if_so, uint64_t if_not) {
  return if_not ^ ((if_so ^ if_not) & -(uint64_t)condition);
}

// Transposes a bitboard, as an 8 by 8 matrix of bits.
static uint64_t transposed(uint64_t set) {
  uint64_t swap = (set ^ set >> 7) & 0x00AA00AA00AA00AA;
  set ^= swap ^ swap << 7;
  swap = (set ^ set >> 14) & 0x0000CCCC0000CCCC;
  set ^= swap ^ swap << 14;
  swap = (set ^ set >> 28) & 0x00000000F0F0F0F0;
  return set ^ swap ^ swap << 28;
}

// Reverses the order of a bitboard's seven rows.
static uint64_t flipped_vertically(uint64_t set) {
  return __builtin_bswap64(set) >> 8;
}

// Reads the square whose north-west cell is `corner`, with walls for cells off the grid. The square
// must overlap the grid. Each 8-byte load is clamped to the grid's memory, and then rotated into
// place.
static void read_square(const grid_view_config* view, const grid_cell* cells, grid_point corner,
                        uint64_t rows[SIDE]) {
  int width = view->width;
  int last_load = width * view->height - 8;
  uint64_t columns = UINT64_MAX << 8 * clamp(-corner.x, 0, LAST) &
                     UINT64_MAX >> 8 * (8 - clamp(width - corner.x, 1, SIDE));
#pragma GCC unroll 7
  for (int row = 0; row < SIDE; row++) {
    int y = corner.y + row;
    int start = y * width + corner.x;
    int load = clamp(start, 0, last_load);
    uint64_t word = 0;
    memcpy(&word, cells + load, sizeof word);
    word = as_little_endian(word);
    unsigned rotation = 8U * (unsigned)(start - load);
    word = word >> (rotation & 63) | word << (-rotation & 63);
    rows[row] = choose((unsigned)y < (unsigned)view->height, word & columns, WALL);
  }
}

// Replaces the square's hidden cells by UNSEEN.
static void mask_unseen(const grid_view_tables* tables, uint64_t rows[SIDE], int direction) {
  uint64_t transparent = 0;
#pragma GCC unroll 7
  for (int row = 0; row < SIDE; row++) {
    // the multiplication gathers each cell's top bit, its transparency, into the top byte
    transparent |= ((rows[row] & 0x0080808080808080) * 0x0002040810204081 >> 56) << 8 * row;
  }

  // Reorient the bitboard so that the agent's line is the lowest byte. It may end up mirrored, as
  // visibility is the same to the left and to the right.
  bool is_sideways = direction == EAST || direction == WEST;
  bool is_backwards = direction >= WEST;
  transparent = choose(is_sideways, transposed(transparent), transparent);
  transparent = choose(is_backwards, flipped_vertically(transparent), transparent);

  uint64_t visible = 0;
  uint64_t seen = 1 << SIDE / 2;
#pragma GCC unroll 7
  for (int depth = 0; depth < SIDE; depth++) {
    uint64_t reached = tables->visibility[transparent >> 8 * depth & (NUM_MASKS - 1)][seen];
    visible |= (seen | reached) << 8 * depth;
    seen = reached;
  }

  visible = choose(is_backwards, flipped_vertically(visible), visible);
  visible = choose(is_sideways, transposed(visible), visible);
#pragma GCC unroll 7
  for (int row = 0; row < SIDE; row++) {
    rows[row] |= tables->unseen_masks[visible >> 8 * row & (NUM_MASKS - 1)];
  }
}

static void view_default_size(const grid_view_config* view, const grid_cell* cells,
                              grid_episode episode, uint8_t* restrict image) {
  // For each direction: the agent's (x, y) in the square, and then, as byte offsets in `rows`, the
  // image's first cell and the strides to the agent's right and towards the agent.
  static const struct {
    int x, y, first, right, nearer;
  } directions[GRID_NUM_DIRECTIONS] = {{0, SIDE / 2, LAST, 8, -1},
                                       {SIDE / 2, 0, 8 * LAST + LAST, -1, -8},
                                       {LAST, SIDE / 2, 8 * LAST, -8, 1},
                                       {SIDE / 2, LAST, 0, 1, 8}};
  // read the square, and hide what the agent cannot see
  int direction = episode.direction & 3;
  grid_point corner = {clamp(episode.agent.x, 0, view->width - 1) - directions[direction].x,
                       clamp(episode.agent.y, 0, view->height - 1) - directions[direction].y};
  uint64_t rows[SIDE];
  read_square(view, cells, corner, rows);
  if (!view->sees_through_walls) mask_unseen(view->tables, rows, direction);
  for (int row = 0; row < SIDE; row++) rows[row] = as_little_endian(rows[row]);

  // encode the cells in the image's order; the next store overwrites each one's padding byte
  const grid_cell* first = (const grid_cell*)rows + directions[direction].first;
  ptrdiff_t right = directions[direction].right;
  ptrdiff_t nearer = directions[direction].nearer;
#pragma GCC unroll 7
  for (int i = 0; i < SIDE; i++) {
    const grid_cell* column = first + i * right;
#pragma GCC unroll 7
    for (int j = 0; j < SIDE; j++, image += GRID_CHANNELS) {
      grid_cell cell = i == SIDE / 2 && j == LAST ? episode.carried : column[j * nearer];
      memcpy(image, view->tables->encodings[cell],
             i == LAST && j == LAST ? GRID_CHANNELS : GRID_CHANNELS + 1);
    }
  }
}

void shoal_grid_view(const grid_view_config* view, const grid_cell* cells,
                     const grid_episode* episodes, size_t count, uint8_t* images) {
  grid_view_config local = *view;  // a copy, which stores to the images cannot alias
  size_t area = (size_t)local.width * (size_t)local.height;
  size_t image_bytes = (size_t)local.size * (size_t)local.size * GRID_CHANNELS;
  for (size_t i = 0; i < count; i++) {
    if (local.size == SIDE) {
      view_default_size(&local, cells + i * area, episodes[i], images + i * image_bytes);
    } else {
      view_any_size(&local, cells + i * area, episodes[i], images + i * image_bytes);
    }
  }
}
