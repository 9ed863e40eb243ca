#include "envs/minigrid/view.h"

#include <string.h>

enum { CHANNELS = 3, SIDE = GRID_USUAL_VIEW, LAST = SIDE - 1, NUM_MASKS = GRID_NUM_MASKS };

static int clamp(int value, int low, int high) {
  value = value < low ? low : value;
  return value > high ? high : value;
}

// Light falls on some cells of a line, runs sideways through the clear ones, and stops on the first
// that is not. Returns where it gets to, which is also where it falls on the next line.
static uint32_t spread(uint32_t lit, uint32_t clear, int size) {
  uint32_t glowing = lit & clear;
  for (uint32_t before = 0; glowing != before;) {
    before = glowing;
    glowing |= (glowing << 1 | glowing >> 1) & clear;
  }
  return (glowing | glowing << 1 | glowing >> 1) & ((1U << size) - 1);
}

void shoal_grid_fill_optics(grid_optics* optics) {
  enum { OWN = GRID_NUM_COLORS };
  static const struct {
    grid_cell kind;
    uint8_t type, color, state;
  } looks[] = {{EMPTY, 1},
               {WALL, 2, GREY},
               {OPEN_DOOR, 4, OWN, 0},
               {CLOSED_DOOR, 4, OWN, 1},
               {LOCKED_DOOR, 4, OWN, 2},
               {KEY, 5, OWN},
               {WANTED_KEY, 5, OWN},
               {BALL, 6, OWN},
               {BOX, 7, OWN},
               {BOXED_KEY, 7, GREY},
               {GOAL, 8, GREEN},
               {LAVA, 9, RED}};
  memset(optics, 0, sizeof *optics);
  for (size_t i = 0; i < sizeof looks / sizeof *looks; i++) {
    for (int color = 0; color < GRID_NUM_COLORS; color++) {
      uint8_t* code = optics->codes[looks[i].kind + color];
      code[0] = looks[i].type;
      code[1] = looks[i].color == OWN ? (uint8_t)color : looks[i].color;
      code[2] = looks[i].state;
    }
  }

  for (uint32_t mask = 0; mask < NUM_MASKS; mask++) {
    for (uint32_t lit = 0; lit < NUM_MASKS; lit++) {
      optics->spreads[mask][lit] = (uint8_t)spread(lit, mask, SIDE);
    }
    for (int i = 0; i < SIDE; i++) {
      optics->shadows[mask] |= mask >> i & 1 ? 0 : (uint64_t)UNSEEN << 8 * i;
    }
  }
}

//----------------------------------------- any size ----------------------------------------------

static void view_any(const grid_camera* camera, const grid_cell* cells, grid_episode episode,
                     uint8_t* image) {
  int size = camera->size;
  int half = size / 2;
  grid_point ahead = grid_ahead((grid_point){0, 0}, episode.direction);
  uint32_t lit = 1U << half;
  for (int depth = 0; depth < size; depth++) {
    grid_cell line[GRID_MOST_VIEW];
    uint32_t clear = 0;
    for (int i = 0; i < size; i++) {
      int x = episode.agent.x + ahead.x * depth - ahead.y * (i - half);
      int y = episode.agent.y + ahead.y * depth + ahead.x * (i - half);
      bool is_inside = x >= 0 && x < camera->width && y >= 0 && y < camera->height;
      line[i] = is_inside ? cells[y * camera->width + x] : WALL;
      clear |= (uint32_t)grid_is_clear(line[i]) << i;
    }
    if (depth == 0) line[half] = episode.carried;

    uint32_t visible = UINT32_MAX;
    if (!camera->sees_through_walls) {
      visible = lit;
      lit = spread(lit, clear, size);
      visible |= lit;
    }
    for (int i = 0; i < size; i++) {
      size_t pixel = (size_t)(i * size + size - 1 - depth);
      memcpy(image + CHANNELS * pixel, camera->optics->codes[visible >> i & 1 ? line[i] : UNSEEN],
             CHANNELS);
    }
  }
}

//--------------------------------------- the usual size ------------------------------------------

// Each row of the square is a word, with the western cell lowest, and a set of cells is a word with
// a byte for each row. Nothing here branches on the state.

static uint64_t as_little_endian(uint64_t word) {
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
  word = __builtin_bswap64(word);
#endif
  return word;
}

static uint64_t choose(bool condition, uint64_t if_so, uint64_t if_not) {
  return if_not ^ ((if_so ^ if_not) & -(uint64_t)condition);
}

static uint64_t transposed(uint64_t set) {
  uint64_t swap = (set ^ set >> 7) & 0x00AA00AA00AA00AA;
  set ^= swap ^ swap << 7;
  swap = (set ^ set >> 14) & 0x0000CCCC0000CCCC;
  set ^= swap ^ swap << 14;
  swap = (set ^ set >> 28) & 0x00000000F0F0F0F0;
  return set ^ swap ^ swap << 28;
}

static uint64_t upside_down(uint64_t set) {
  return __builtin_bswap64(set) >> 8;
}

// The square must overlap the grid. Loads stay within the grid, and are then turned into place.
static void read_square(const grid_camera* camera, const grid_cell* cells, grid_point corner,
                        uint64_t rows[SIDE]) {
  int width = camera->width;
  int last_load = width * camera->height - 8;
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
    unsigned turn = 8U * (unsigned)(start - load);
    word = word >> (turn & 63) | word << (-turn & 63);
    rows[row] = choose((unsigned)y < (unsigned)camera->height, word & columns, WALL);
  }
}

static void cast_shadows(const grid_optics* optics, uint64_t rows[SIDE], int direction) {
  uint64_t clear = 0;
#pragma GCC unroll 7
  for (int row = 0; row < SIDE; row++) {
    // the product has each cell's top bit in its top byte
    clear |= ((rows[row] & 0x0080808080808080) * 0x0002040810204081 >> 56) << 8 * row;
  }

  // Bring the agent's own line to the lowest byte. Light treats left and right alike.
  bool is_sideways = direction == EAST || direction == WEST;
  bool is_backwards = direction >= WEST;
  clear = choose(is_sideways, transposed(clear), clear);
  clear = choose(is_backwards, upside_down(clear), clear);

  uint64_t visible = 0;
  uint64_t lit = 1 << SIDE / 2;
#pragma GCC unroll 7
  for (int depth = 0; depth < SIDE; depth++) {
    uint64_t reached = optics->spreads[clear >> 8 * depth & (NUM_MASKS - 1)][lit];
    visible |= (lit | reached) << 8 * depth;
    lit = reached;
  }

  visible = choose(is_backwards, upside_down(visible), visible);
  visible = choose(is_sideways, transposed(visible), visible);
#pragma GCC unroll 7
  for (int row = 0; row < SIDE; row++) {
    rows[row] |= optics->shadows[visible >> 8 * row & (NUM_MASKS - 1)];
  }
}

static void view_usual(const grid_camera* camera, const grid_cell* cells, grid_episode episode,
                       uint8_t* restrict image) {
  // By direction: the agent's place in the square, and in bytes of `rows`, the image's first cell
  // and its steps to the right and towards the agent.
  static const struct {
    int x, y, first, right, nearer;
  } ways[GRID_NUM_DIRECTIONS] = {{0, SIDE / 2, LAST, 8, -1},
                                 {SIDE / 2, 0, 8 * LAST + LAST, -1, -8},
                                 {LAST, SIDE / 2, 8 * LAST, -8, 1},
                                 {SIDE / 2, LAST, 0, 1, 8}};
  int direction = episode.direction & 3;
  grid_point corner = {clamp(episode.agent.x, 0, camera->width - 1) - ways[direction].x,
                       clamp(episode.agent.y, 0, camera->height - 1) - ways[direction].y};
  uint64_t rows[SIDE];
  read_square(camera, cells, corner, rows);
  if (!camera->sees_through_walls) cast_shadows(camera->optics, rows, direction);
  for (int row = 0; row < SIDE; row++) rows[row] = as_little_endian(rows[row]);

  const grid_cell* first = (const grid_cell*)rows + ways[direction].first;
  ptrdiff_t right = ways[direction].right;
  ptrdiff_t nearer = ways[direction].nearer;
#pragma GCC unroll 7
  for (int i = 0; i < SIDE; i++) {
    const grid_cell* column = first + i * right;
#pragma GCC unroll 7
    for (int j = 0; j < SIDE; j++, image += CHANNELS) {
      grid_cell cell = i == SIDE / 2 && j == LAST ? episode.carried : column[j * nearer];
      memcpy(image, camera->optics->codes[cell], i == LAST && j == LAST ? CHANNELS : CHANNELS + 1);
    }
  }
}

void shoal_grid_view(const grid_camera* camera, const grid_cell* cells,
                     const grid_episode* episodes, size_t count, uint8_t* images) {
  grid_camera own = *camera;  // which no store can alias
  size_t area = (size_t)own.width * (size_t)own.height;
  size_t image_bytes = (size_t)own.size * (size_t)own.size * CHANNELS;
  for (size_t i = 0; i < count; i++) {
    if (own.size == SIDE) {
      view_usual(&own, cells + i * area, episodes[i], images + i * image_bytes);
    } else {
      view_any(&own, cells + i * area, episodes[i], images + i * image_bytes);
    }
  }
}
