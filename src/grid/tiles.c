// The shapes of Minigrid's objects, and a scan-line rasterizer for them.

#include "grid/tiles.h"

#include <math.h>
#include <string.h>

enum { RGB = 3, SAMPLES = 3 };  // samples along each side of a pixel

//------------------------------------------- figures ---------------------------------------------

// The colors of one tile. The last three depend on its object's color.
typedef enum ink { BLACK, LINE_GREY, AGENT_RED, ORANGE, OWN, HALF_OWN, DARK_OWN, NUM_INKS } ink;

// A convex shape. A rectangle has the corners (x0, y0) and (x1, y1). A disc and a stroke are the
// points within `radius` of their center, and of the segment between those two points.
typedef struct shape {
  enum { NO_SHAPE, RECTANGLE, DISC, STROKE, AGENT } form;
  ink ink;
  double x0, y0, x1, y1, radius;
  int direction;  // of the agent
} shape;

enum { MAX_FIGURE_SHAPES = 13, MAX_SHAPES = MAX_FIGURE_SHAPES + 3 };

// clang-format off
#define SQUARE(ink, from, to) {RECTANGLE, ink, from, from, to, to}
#define CIRCLE(ink, x, y, radius) {DISC, ink, x, y, x, y, radius}
#define LINE(x0, y0, x1, y1) {STROKE, BLACK, x0, y0, x1, y1, 0.03}
#define WAVE(crest, trough)                                     \
  LINE(0.1, crest, 0.3, trough), LINE(0.3, trough, 0.5, crest), \
  LINE(0.5, crest, 0.7, trough), LINE(0.7, trough, 0.9, crest)

// Each figure's shapes, from the bottom up.
static const shape figures[GRID_NUM_FIGURES][MAX_FIGURE_SHAPES] = {
    [TYPE_WALL] = {SQUARE(OWN, 0, 1)},
    [TYPE_FLOOR] = {SQUARE(HALF_OWN, 0.031, 1)},
    [TYPE_DOOR] = {{RECTANGLE, OWN, 0.88, 0, 1, 1}, {RECTANGLE, BLACK, 0.92, 0.04, 0.96, 0.96}},
    [TYPE_KEY] = {{RECTANGLE, OWN, 0.50, 0.31, 0.63, 0.88},
                  {RECTANGLE, OWN, 0.38, 0.59, 0.50, 0.66},
                  {RECTANGLE, OWN, 0.38, 0.81, 0.50, 0.88},
                  CIRCLE(OWN, 0.56, 0.28, 0.19), CIRCLE(BLACK, 0.56, 0.28, 0.064)},
    [TYPE_BALL] = {CIRCLE(OWN, 0.5, 0.5, 0.31)},
    [TYPE_BOX] = {SQUARE(OWN, 0.12, 0.88), SQUARE(BLACK, 0.18, 0.82),
                  {RECTANGLE, OWN, 0.16, 0.47, 0.84, 0.53}},
    [TYPE_GOAL] = {SQUARE(OWN, 0, 1)},
    [TYPE_LAVA] = {SQUARE(ORANGE, 0, 1), WAVE(0.3, 0.4), WAVE(0.5, 0.6), WAVE(0.7, 0.8)},
    [TYPE_LAVA + STATE_CLOSED] = {SQUARE(OWN, 0, 1), SQUARE(BLACK, 0.04, 0.96),
                                  SQUARE(OWN, 0.08, 0.92), SQUARE(BLACK, 0.12, 0.88),
                                  CIRCLE(OWN, 0.75, 0.5, 0.08)},
    [TYPE_LAVA + STATE_LOCKED] = {SQUARE(OWN, 0, 1), SQUARE(DARK_OWN, 0.06, 0.94),
                                  {RECTANGLE, OWN, 0.52, 0.50, 0.75, 0.56}},
};
// clang-format on

// Lists a tile's shapes from the bottom up, and returns their number.
static int list_shapes(grid_tile tile, shape shapes[MAX_SHAPES]) {
  int count = 0;
  shapes[count++] = (shape){RECTANGLE, LINE_GREY, 0, 0, 0.031, 1};
  shapes[count++] = (shape){RECTANGLE, LINE_GREY, 0, 0, 1, 0.031};
  const shape* figure = figures[tile / GRID_FIGURE_STRIDE];
  for (int i = 0; i < MAX_FIGURE_SHAPES && figure[i].form; i++) shapes[count++] = figure[i];
  int agent = tile % GRID_COLOR_STRIDE / GRID_AGENT_STRIDE;
  if (agent) shapes[count++] = (shape){AGENT, AGENT_RED, 0.1, 0.1, 0.9, 0.9, 0, agent - 1};
  return count;
}

static void mix_inks(grid_tile tile, uint8_t inks[NUM_INKS][RGB]) {
  static const uint8_t fixed[OWN][RGB] = {{0, 0, 0}, {100, 100, 100}, {255, 0, 0}, {255, 128, 0}};
  static const uint8_t colors[GRID_NUM_COLORS][RGB] = {
      {255, 0, 0}, {0, 255, 0}, {0, 0, 255}, {112, 39, 195}, {255, 255, 0}, {100, 100, 100}};
  memcpy(inks, fixed, sizeof fixed);
  const uint8_t* own = colors[tile % GRID_FIGURE_STRIDE / GRID_COLOR_STRIDE];
  for (int c = 0; c < RGB; c++) {
    inks[OWN][c] = own[c];
    inks[HALF_OWN][c] = own[c] / 2;
    inks[DARK_OWN][c] = (uint8_t)(0.45 * own[c]);
    for (int i = 0; tile & GRID_HIGHLIGHTED && i < NUM_INKS; i++) {
      inks[i][c] = (uint8_t)(inks[i][c] + 0.3 * (255 - inks[i][c]));
    }
  }
}

//------------------------------------------- coverage --------------------------------------------

// The reference's float32 arithmetic shifts the ends of strokes and the agent's corners by up to
// 3e-8. The shapes here are the shifted ones: from a tile size of 100, that decides some samples.

typedef struct vector {
  double x, y;
} vector;

static vector minus(vector a, vector b) {
  return (vector){a.x - b.x, a.y - b.y};
}
static double dot(vector a, vector b) {
  return a.x * b.x + a.y * b.y;
}
static double cross(vector a, vector b) {
  return a.x * b.y - a.y * b.x;
}

// Returns the vector from a stroke's start to its end: a float32 direction times a float32 length.
static vector stroke_span(const shape* stroke) {
  float x = (float)stroke->x1 - (float)stroke->x0;
  float y = (float)stroke->y1 - (float)stroke->y0;
  float length = sqrtf(x * x + y * y);
  return (vector){(double)(x / length) * length, (double)(y / length) * length};
}

// A stroke is a band between two round caps.
static bool stroke_covers(const shape* stroke, vector point) {
  vector span = stroke_span(stroke);
  vector from_start = minus(point, (vector){(float)stroke->x0, (float)stroke->y0});
  vector from_end = minus(from_start, span);
  double radius_squared = stroke->radius * stroke->radius;
  if (dot(from_start, span) <= 0) return dot(from_start, from_start) <= radius_squared;
  if (dot(from_end, span) >= 0) return dot(from_end, from_end) <= radius_squared;
  double area = cross(span, from_start);
  return area * area <= radius_squared * dot(span, span);
}

// The agent is a triangle: the points on the inner side of all three edges. Facing east, its
// corners are (0.12, 0.19), (0.87, 0.5) and (0.12, 0.81) before the shift.
static bool agent_covers(int direction, vector point) {
  static const vector corners[3] = {{0.11999999731779099, 0.1899999976158142},
                                    {0.8699999761101426, 0.5000000110425692},
                                    {0.11999999731779099, 0.8100000244693241}};
  for (int turn = 0; turn < direction; turn++) point = (vector){point.y, 1 - point.x};
  for (int i = 0; i < 3; i++) {
    if (cross(minus(corners[(i + 1) % 3], corners[i]), minus(point, corners[i])) < 0) return false;
  }
  return true;
}

static bool covers(const shape* self, double x, double y) {
  double dx = x - self->x0;
  double dy = y - self->y0;
  switch (self->form) {
    case DISC: return dx * dx + dy * dy <= self->radius * self->radius;
    case STROKE: return stroke_covers(self, (vector){x, y});
    case AGENT: return agent_covers(self->direction, (vector){x, y});
    default: return x >= self->x0 && x <= self->x1;  // `paint_line` has checked y
  }
}

//----------------------------------------- rasterizing -------------------------------------------

// Paints a shape on the line of `count` samples at height y. Being convex, it covers one run of
// them, whose ends are found by walking in from its bounding box.
static void paint_line(const shape* self, double y, int count, uint8_t* line) {
  if (y < self->y0 - self->radius && y < self->y1 - self->radius) return;
  if (y > self->y0 + self->radius && y > self->y1 + self->radius) return;
  int first = (int)((self->x0 - self->radius) * count);
  int last = (int)((self->x1 + self->radius) * count);
  if (last >= count) last = count - 1;
  while (first <= last && !covers(self, (first + 0.5) / count, y)) first++;
  while (last > first && !covers(self, (last + 0.5) / count, y)) last--;
  if (first <= last) memset(line + first, (int)self->ink, (size_t)(last + 1 - first));
}

void shoal_grid_draw_tile(grid_tile tile, int size, uint8_t* pixels, size_t pitch) {
  shape shapes[MAX_SHAPES];
  int num_shapes = list_shapes(tile, shapes);
  uint8_t inks[NUM_INKS][RGB];
  mix_inks(tile, inks);

  int count = size * SAMPLES;
  for (int row = 0; row < size; row++, pixels += pitch) {
    // find the ink of each sample in this row of pixels
    uint8_t lines[SAMPLES][SAMPLES * GRID_MAX_TILE_SIZE];
    for (int i = 0; i < SAMPLES; i++) {
      double y = (row * SAMPLES + i + 0.5) / count;
      memset(lines[i], BLACK, (size_t)count);
      for (int s = 0; s < num_shapes; s++) paint_line(&shapes[s], y, count, lines[i]);
    }

    // Average along each line and then over the lines. One division by 9 would round differently.
    for (size_t column = 0; column < (size_t)size; column++) {
      for (size_t c = 0; c < RGB; c++) {
        double sum = 0;
        for (int i = 0; i < SAMPLES; i++) {
          const uint8_t* at = &lines[i][SAMPLES * column];
          sum += (inks[at[0]][c] + inks[at[1]][c] + inks[at[2]][c]) / (double)SAMPLES;
        }
        pixels[RGB * column + c] = (uint8_t)(sum / SAMPLES);
      }
    }
  }
}
