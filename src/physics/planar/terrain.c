#include "physics/planar/terrain.h"

static int first_edge(const planar_terrain* terrain) {
  return terrain->has_floor + terrain->num_blocks;
}

static bool is_block(const planar_terrain* terrain, int piece) {
  return piece >= terrain->has_floor && piece < first_edge(terrain);
}

// The two ends of an edge, or two opposite corners of a block.
typedef struct corner_pair {
  planar_vec left, right;
} corner_pair;

static corner_pair ends_of(const planar_terrain* terrain, int piece) {
  if (piece < terrain->has_floor) {
    return (corner_pair){{0, 0}, vec_of(terrain->num_edges * terrain->spacing, 0)};
  }
  if (is_block(terrain, piece)) {
    planar_box block = terrain->blocks[piece - terrain->has_floor];
    return (corner_pair){block.low, block.high};
  }
  int i = piece - first_edge(terrain);
  return (corner_pair){vec_of(i * terrain->spacing, terrain->heights[i]),
                       vec_of((i + 1) * terrain->spacing, terrain->heights[i + 1])};
}

planar_shape shoal_planar_piece(const planar_terrain* terrain, int piece) {
  corner_pair at = ends_of(terrain, piece);
  if (!is_block(terrain, piece)) return shoal_planar_edge(at.left, at.right);
  planar_vec corners[] = {{at.right.x, at.left.y}, at.right, {at.left.x, at.right.y}, at.left};
  return shoal_planar_polygon(corners, 4);
}

bool shoal_planar_is_near(const planar_terrain* terrain, int piece, planar_box box) {
  corner_pair at = ends_of(terrain, piece);
  planar_box bounds = box_with((planar_box){at.left, at.left}, at.right);
  return overlap(box, widened(widened(bounds, PLANAR_SKIN), PLANAR_PADDING));
}

// Returns the piece of the line's edge at x, or of the nearest one. x may be NaN.
static int edge_at(const planar_terrain* terrain, float x) {
  float index = clamped(x / (float)terrain->spacing, 0, (float)(terrain->num_edges - 1));
  return first_edge(terrain) + (int)index;
}

int shoal_planar_find_near(const planar_terrain* terrain, planar_box box,
                           int pieces[PLANAR_MAX_PIECES]) {
  int count = 0;
  for (int piece = 0; piece < first_edge(terrain); piece++) {
    if (shoal_planar_is_near(terrain, piece, box)) pieces[count++] = piece;
  }
  int last = edge_at(terrain, box.high.x + 2 * PLANAR_PADDING);
  for (int piece = edge_at(terrain, box.low.x - 2 * PLANAR_PADDING); piece <= last; piece++) {
    if (shoal_planar_is_near(terrain, piece, box)) pieces[count++] = piece;
  }
  return count;
}

void shoal_planar_cast_rays(const planar_terrain* terrain, planar_vec start, const planar_vec* ends,
                            int count, float* fractions) {
  planar_box fan = {start, start};
  for (int ray = 0; ray < count; ray++) {
    fan = box_with(fan, ends[ray]);
    fractions[ray] = 1;
  }
  int pieces[PLANAR_MAX_PIECES];
  int num_near = shoal_planar_find_near(terrain, fan, pieces);
  for (int i = 0; i < num_near; i++) {
    planar_shape shape = shoal_planar_piece(terrain, pieces[i]);
    for (int ray = 0; ray < count; ray++) {
      fractions[ray] =
          shoal_planar_meet_ray(&shape, start, minus(ends[ray], start), fractions[ray]);
    }
  }
}
