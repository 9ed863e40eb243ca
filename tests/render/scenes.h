// Random scenes, which use all that the renderer has.

#ifndef SHOAL_TESTS_RENDER_SCENES_H_
#define SHOAL_TESTS_RENDER_SCENES_H_

#include "render/renderer.h"
#include "shoal/random.h"

enum { MOST_SHAPES = 80 };

typedef struct test_scene {
  shoal_random random;
  render_scene scene;
  render_shape shapes[MOST_SHAPES];
  render_texture* flat;
  render_texture* cube;
} test_scene;

// Makes the textures, which close_scenes frees.
void open_scenes(test_scene* self, uint64_t seed);
void close_scenes(test_scene* self);

// Draws a new scene: a camera that looks at some shapes, which mostly stand on a floor.
void draw_scene(test_scene* self);

// Moves, replaces, adds or drops a few shapes, and leaves the camera and the lights alone.
void change_shapes(test_scene* self);

// Returns the pose at `position` whose -z axis points at `target`, and whose x axis is level.
render_pose looking_at(const double position[3], const double target[3]);

#endif  // SHOAL_TESTS_RENDER_SCENES_H_
