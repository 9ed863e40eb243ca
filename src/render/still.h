// The still picture: what a fixed camera sees of the shapes that never move.
//
// A frame can start from that picture, and redraw only the tiles that the other shapes affect.
// Nobody says which shapes are still. All count as still when the camera or a light changes, and
// each stops counting the first time that it differs. So the set settles within a few frames, even
// if those are of different envs.

#ifndef SHOAL_RENDER_STILL_H_
#define SHOAL_RENDER_STILL_H_

#include <string.h>

#include "render/view.h"

typedef struct render_still {
  view_setting setting;
  size_t num_shapes;
  view_shape* shapes;  // as they were when the setting last changed
  bool* is_still;      // by shape, for as many as a view may have
  bool has_picture;    // `rgb` shows just those; the caller draws it, and sets this
  uint8_t* rgb;
} render_still;

// Returns whether two structs of a view have the same bits. Unlike ==, that also holds for NaN.
static inline bool are_same(const void* a, const void* b, size_t bytes) {
  return memcmp(a, b, bytes) == 0;
}

// Compares a view with the earlier ones. Returns whether a still picture is of use to it.
bool shoal_render_find_still(render_still* self, const render_view* view);

#endif  // SHOAL_RENDER_STILL_H_
