// Textures, with their mip-maps, laid out so that a vector of pixels can look them up at once.
//
// All levels lie in one atlas of 32-bit texels. Level 0 is at the top, and the smaller levels are
// side by side below it. The six faces of a cube lie one below another. Each face has a border of
// one texel, which repeats the opposite edge of a flat texture, or in a cube the next face's. So
// the four texels of a bilinear lookup are always two pairs, one row apart.

#ifndef SHOAL_RENDER_TEXTURE_H_
#define SHOAL_RENDER_TEXTURE_H_

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { RENDER_LEVEL_GAP = 3 };  // columns that each level adds to its share of the width

typedef struct render_texture {
  int width, height;  // of one face of level 0
  int last_level;
  int stride;         // the texels in a row of the atlas
  int lower_levels;   // the index at which level 1 starts
  uint32_t texels[];  // red in the lowest byte, then green and blue
} render_texture;

// A picture to make a texture of. Its first row is at v = 0.
typedef struct render_image {
  const uint8_t* bytes;
  int width, height;  // of one face
  int channels;       // 3 or more, of which the first are red, green and blue
  bool is_cube;
  bool has_six_faces;  // in the order +x, -x, +y, -y, +z, -z; otherwise one serves for all
  bool is_srgb;        // its bytes are to be made linear
} render_image;

// Returns a texture to pass to free(), or NULL if memory ran out.
render_texture* shoal_render_make_texture(const render_image* image);

#endif  // SHOAL_RENDER_TEXTURE_H_
