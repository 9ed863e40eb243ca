// A course is a run of stretches, each of grass or of one obstacle. The length of a stretch of
// grass is drawn before every stretch, even if that turns out to be an obstacle.

#include "envs/box2d/course.h"

#include <string.h>

enum { STUMP = 1, STAIRS, PIT };
enum { STAIR_WIDTH = 4, PIT_DEPTH = 4, CLOUD_DRAWS = 10 * (1 + 5 * 2) };

// A course while it is being drawn.
typedef struct builder {
  course* drawn;
  shoal_random* random;
  int next;      // the index of the next height; the last stretch may go on past the end
  double y;      // the last height
  double slope;  // of the grass
} builder;

static void add_height(builder* self, double y) {
  self->y = y;
  if (self->next < COURSE_HEIGHTS) self->drawn->heights[self->next] = (float)y;
  self->next++;
}

static void add_block(builder* self, double left, double bottom, double right, double top) {
  course* drawn = self->drawn;
  drawn->blocks[drawn->num_blocks++] = (planar_box){vec_of(left, bottom), vec_of(right, top)};
}

// The grass is a random walk that is drawn back to the usual level. Only the first stretch has no
// level step at its start.
static void add_grass(builder* self, int length) {
  int end = self->next + length;
  if (self->next > 0) add_height(self, self->y);
  while (self->next < end && self->next < COURSE_HEIGHTS) {
    self->slope = 0.8 * self->slope + 0.01 * ((self->y < COURSE_LEVEL) - (self->y > COURSE_LEVEL));
    if (self->next > COURSE_START_PAD)
      self->slope += shoal_random_uniform(self->random, -1, 1) / SCALE;
    add_height(self, self->y + self->slope);
  }
  self->next = end;
}

static void add_stump(builder* self, double x, double y) {
  int size = shoal_random_integer(self->random, 1, 3);
  add_block(self, x, y, x + size * COURSE_STEP, y + size * COURSE_STEP);
  for (int i = 0; i < size; i++) add_height(self, y);
}

// The line of heights slopes through the blocks, below their treads.
static void add_stairs(builder* self, double x, double y) {
  int rise = shoal_random_uniform(self->random, 0, 1) > 0.5 ? 1 : -1;
  int count = shoal_random_integer(self->random, 3, 5);
  for (int i = 0; i < count; i++) {
    add_block(self, x + i * STAIR_WIDTH * COURSE_STEP, y + (i * rise - 1) * COURSE_STEP,
              x + (i + 1) * STAIR_WIDTH * COURSE_STEP, y + i * rise * COURSE_STEP);
  }
  add_height(self, y);
  for (int i = 1; i < count * STAIR_WIDTH; i++) {
    add_height(self, y + (double)(i - rise) / STAIR_WIDTH * rise * COURSE_STEP);
  }
}

// A block lines each wall.
static void add_pit(builder* self, double x, double y) {
  int width = shoal_random_integer(self->random, 3, 5);
  double bottom = y - PIT_DEPTH * COURSE_STEP;
  double across = COURSE_STEP * width;
  add_block(self, x, bottom, x + COURSE_STEP, y);
  add_block(self, x + across, bottom, x + COURSE_STEP + across, y);
  add_height(self, y);
  for (int i = 0; i < width; i++) add_height(self, bottom);
  add_height(self, y);
}

static void add_obstacle(builder* self, int kind) {
  double x = self->next * COURSE_STEP;
  if (kind == STUMP) add_stump(self, x, self->y);
  if (kind == STAIRS) add_stairs(self, x, self->y);
  if (kind == PIT) add_pit(self, x, self->y);
}

void shoal_box2d_draw_course(course* drawn, shoal_random* random, bool is_hardcore) {
  memset(drawn, 0, sizeof *drawn);
  builder self = {drawn, random, .y = COURSE_LEVEL};
  add_grass(&self, COURSE_START_PAD);

  // a stretch that ends with the course still draws what would follow it
  for (bool is_obstacle = is_hardcore; self.next <= COURSE_HEIGHTS; is_obstacle ^= is_hardcore) {
    int length = shoal_random_integer(random, 5, 10);
    int kind = is_obstacle ? shoal_random_integer(random, STUMP, PIT + 1) : 0;
    if (self.next == COURSE_HEIGHTS) break;
    if (is_obstacle) {
      add_obstacle(&self, kind);
    } else {
      add_grass(&self, length);
    }
  }
  for (int i = 0; i < CLOUD_DRAWS; i++) shoal_random_bits(random);
}

planar_terrain shoal_box2d_course_terrain(const course* drawn) {
  int num_blocks =
      drawn->num_blocks < COURSE_MAX_BLOCKS ? (int)drawn->num_blocks : COURSE_MAX_BLOCKS;
  return (planar_terrain){COURSE_STEP,   drawn->heights, COURSE_HEIGHTS - 1,
                          drawn->blocks, num_blocks,     .friction = 2.5F};
}
