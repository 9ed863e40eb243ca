// BipedalWalker's course: rolling grass, and in the hardcore version also stumps, stairs and pits.

#ifndef SHOAL_ENVS_BOX2D_COURSE_H_
#define SHOAL_ENVS_BOX2D_COURSE_H_

#include "envs/box2d/box2d.h"

#define COURSE_STEP (14 / SCALE)  // from one height to the next
#define COURSE_LEVEL (VIEW_HEIGHT / 4)

enum {
  COURSE_HEIGHTS = 200,
  COURSE_START_PAD = 20,  // the heights at the start, which are level

  // With its grass, an obstacle has a block for every five heights at most. The last may be cut
  // off.
  COURSE_MAX_BLOCKS = (COURSE_HEIGHTS - COURSE_START_PAD) / 5 + 4,
};

typedef struct course {
  float heights[COURSE_HEIGHTS];
  planar_box blocks[COURSE_MAX_BLOCKS];
  uint32_t num_blocks;
} course;

// Draws a course, and then the clouds. Only the renderer needs those, but they use up the stream.
void shoal_box2d_draw_course(course* drawn, shoal_random* random, bool is_hardcore);

planar_terrain shoal_box2d_course_terrain(const course* drawn);

#endif  // SHOAL_ENVS_BOX2D_COURSE_H_
