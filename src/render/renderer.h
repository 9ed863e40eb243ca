// The renderer: a scene in, and bytes out, on one thread and with no OpenGL.
//
// It draws the picture that MuJoCo's classic renderer would, but finds each shape's pixels by
// casting rays, and so needs no triangles. A vector's lanes are the pixels of a tile, which is two
// rows high. As in OpenGL, shapes are drawn one after another into a buffer of four samples a
// pixel, and are shaded once a pixel. Most tiles show only floor or sky, and never use that buffer.
//
//   view.c               moves the scene into the camera's frame, mirrors it, and sorts it
//   still.c              finds the shapes that never move, whose picture is kept
//   stages/pipeline.c    the order of a frame's stages, with a list of the rest
//
// A frame depends on its scene alone. It is the same for every instruction set, and whatever was
// drawn before. So every choice that changes a colour is made for a pixel or a 2x2 quad, never for
// a tile, and culling leaves out only work that would have had no effect.

#ifndef SHOAL_RENDER_RENDERER_H_
#define SHOAL_RENDER_RENDERER_H_

#include "base/isa.h"
#include "render/scene.h"

enum { RENDER_MAX_SIDE = 16384 };  // pixels

typedef struct render_desc {
  int width, height;   // from 1 to RENDER_MAX_SIDE
  size_t max_shapes;   // that a scene may have
  bool is_exhaustive;  // for tests: cull nothing, and keep nothing between frames
} render_desc;

// One thread's memory. It knows textures by their addresses, so they must outlive it unchanged.
typedef struct render_context render_context;

typedef struct render_pipeline {
  // Returns NULL if memory ran out.
  render_context* (*open)(const render_desc* desc);
  void (*close)(render_context* self);

  // Writes rows of red, green and blue bytes, the top one first.
  void (*draw)(render_context* self, const render_scene* scene, uint8_t* rgb);

  // Writes likewise the depth of the nearest opaque surface at each pixel's centre, or else `far`.
  void (*draw_depth)(render_context* self, const render_scene* scene, float* depth);
} render_pipeline;

// Index an array of SHOAL_VARIANTS(shoal_render_pipeline) by an instruction set.
SHOAL_DECLARE_VARIANTS(render_pipeline, shoal_render_pipeline);

#endif  // SHOAL_RENDER_RENDERER_H_
