// The ground that a mechanism stands on: a line of edges over evenly spaced heights, and blocks.
//
// Each edge or block is a piece. Pieces are numbered in the order in which Gymnasium creates them:
// the floor if there is one, then the blocks, then the line from left to right. The even spacing
// tells which edges are near a body, so there is no tree of bounds.

#ifndef SHOAL_PHYSICS_PLANAR_TERRAIN_H_
#define SHOAL_PHYSICS_PLANAR_TERRAIN_H_

#include "physics/planar/shapes.h"

enum { PLANAR_MAX_PIECES = 256 };

typedef struct planar_terrain {
  double spacing;        // m: from one height to the next, starting at x = 0
  const float* heights;  // m: one more than there are edges
  int num_edges;
  const planar_box* blocks;
  int num_blocks;
  float friction;  // of all those
  bool has_floor;  // an edge at height 0, as long as the line
  float floor_friction;

  // All pieces belong to one static body, and not each to its own. continuous.c says what it
  // changes.
  bool is_one_body;
} planar_terrain;

static inline int count_pieces(const planar_terrain* terrain) {
  return terrain->has_floor + terrain->num_blocks + terrain->num_edges;
}

static inline float friction_of_piece(const planar_terrain* terrain, int piece) {
  return piece < terrain->has_floor ? terrain->floor_friction : terrain->friction;
}

planar_shape shoal_planar_piece(const planar_terrain* terrain, int piece);

// Returns whether a box overlaps a piece's padded bounds.
bool shoal_planar_is_near(const planar_terrain* terrain, int piece, planar_box box);

// Lists the pieces that are near a box in rising order, and returns how many there are.
int shoal_planar_find_near(const planar_terrain* terrain, planar_box box,
                           int pieces[PLANAR_MAX_PIECES]);

// Writes how far each ray from `start` gets towards its end, as a fraction: 1 if it meets nothing.
void shoal_planar_cast_rays(const planar_terrain* terrain, planar_vec start, const planar_vec* ends,
                            int count, float* fractions);

#endif  // SHOAL_PHYSICS_PLANAR_TERRAIN_H_
