// Trilinear lookups in the atlas of render/texture.h.
//
// The choice of level is Mesa's, whose logarithm is linear between powers of two. Like Mesa, this
// blends texels in 8-bit fixed point.

#ifndef SHOAL_RENDER_STAGES_TEXTURES_H_
#define SHOAL_RENDER_STAGES_TEXTURES_H_

#include "render/stages/context.h"

// A place in a texture.
typedef struct lookup {
  lanes u, v;  // from 0 to 1
  ints level;  // in 256ths
  ints face;
} lookup;

// Returns the level for a pixel that spans these differences of u and v, along x and then along y.
INLINE ints level_for(const render_texture* texture, const lanes u[2], const lanes v[2]) {
  lanes squares[2];
  EACH(i, 2) {
    lanes across = u[i] * (float)texture->width;
    lanes down = v[i] * (float)texture->height;
    squares[i] = across * across + down * down;
  }
  float coarsest = (float)(1ULL << 2 * texture->last_level);
  ints bits = (ints)confine(greater(squares[0], squares[1]), 1, coarsest);
  return (bits - (127 << 23)) >> 16;
}

// Returns size >> level, by a multiplication, as only AVX2 can shift each lane by its own amount.
INLINE ints shift_down(int size, ints level) {
#if VECTOR_BYTES == 32
  return size >> level;
#else
  return to_ints((float)size * (lanes)((127 - level) << 23));
#endif
}

// The four texels that a lookup blends in one level.
typedef struct footprint {
  ints index;  // of the first
  halves right, down;
} footprint;

INLINE footprint find_footprint(const render_texture* texture, const lookup* place, ints level,
                                bool is_cube) {
  lanes width = greater(to_lanes(shift_down(texture->width, level)), splat(1));
  lanes height = greater(to_lanes(shift_down(texture->height, level)), splat(1));
  ints x = to_ints(place->u * 256 * width + 128.5F);  // in 256ths of a texel, from the border's
  ints y = to_ints(place->v * 256 * height + 128.5F);
  ints row = is_cube ? (y >> 8) + place->face * (to_ints(height) + 2) : y >> 8;
  ints start = texture->lower_levels + texture->width - RENDER_LEVEL_GAP -
               shift_down(2 * texture->width, level) + RENDER_LEVEL_GAP * level;
  return (footprint){(start & (level > 0)) + row * texture->stride + (x >> 8), to_weight(x & 255),
                     to_weight(y & 255)};
}

INLINE wide_color sample_level(const render_texture* texture, const footprint* at) {
  corners texels = load_corners(texture->texels, &at->index, (size_t)texture->stride);
  return blend(blend(widen(texels.at[0][0]), widen(texels.at[0][1]), at->right),
               blend(widen(texels.at[1][0]), widen(texels.at[1][1]), at->right), at->down);
}

// Looks up some places, and gives their colours as bytes.
INLINE void sample_texture(const render_texture* restrict texture, bool is_cube,
                           const lookup* restrict places, size_t count, words* restrict colors) {
  footprint finer[CHUNK];
  footprint coarser[CHUNK];
  for (size_t i = 0; i < count; i++) {
    finer[i] = find_footprint(texture, &places[i], places[i].level >> 8, is_cube);
    coarser[i] = find_footprint(texture, &places[i], (places[i].level + 255) >> 8, is_cube);
  }
  for (size_t i = 0; i < count; i++) {
    wide_color color = sample_level(texture, &finer[i]);
    if (any(places[i].level > 0)) {
      color = blend(color, sample_level(texture, &coarser[i]), to_weight(places[i].level & 255));
    }
    colors[i] = narrow(color);
  }
}

STAGE void sample_flat(const render_texture* texture, const lookup* places, size_t count,
                       words* colors) {
  sample_texture(texture, false, places, count, colors);
}

STAGE void sample_cube(const render_texture* texture, const lookup* places, size_t count,
                       words* colors) {
  sample_texture(texture, true, places, count, colors);
}

//----------------------------------------- flat textures -----------------------------------------

// Finds the differences from the lower left pixel of each quad to its right and upper neighbours.
INLINE void quad_differences(lanes values, lanes differences[2]) {
#if VECTOR_BYTES == 32
  lanes first = _mm256_permutevar8x32_ps(values, (__m256i)(LANE_NUMBERS & 2));
  differences[0] = _mm256_permutevar8x32_ps(values, (__m256i)((LANE_NUMBERS & 2) + 1)) - first;
  differences[1] = _mm256_permutevar8x32_ps(values, (__m256i)((LANE_NUMBERS & 2) + 4)) - first;
#else
  differences[0] = splat(values[1] - values[0]);
  differences[1] = splat(values[2] - values[0]);
#endif
}

INLINE lanes wrap_around(lanes x) {
  x = confine(x, -1e6F, 1e6F);
  return x - round_down(x);
}

// Returns the place in a repeating texture, given the coordinates of a whole tile.
INLINE lookup place_in_flat(const render_texture* texture, lanes u, lanes v) {
  lanes across[2];
  lanes down[2];
  quad_differences(u, across);
  quad_differences(v, down);
  return (lookup){wrap_around(u), wrap_around(v), level_for(texture, across, down)};
}

//--------------------------------------------- cubes ---------------------------------------------

// The face of a cube that a direction points at. It is along y where neither mask is set.
typedef struct cube_face {
  mask is_x, is_z;
  mask sign;  // the sign bit of the direction along that axis
} cube_face;

INLINE lanes flip(lanes x, mask sign) {
  return (lanes)((mask)x ^ sign);
}

// Projects a direction on to a face, with OpenGL's axes for each.
INLINE void project_on_face(cube_face face, vec direction, lanes* u, lanes* v) {
  lanes major = choose(face.is_z, direction.z, choose(face.is_x, direction.x, direction.y));
  mask is_y = ~(face.is_x | face.is_z);
  lanes scale = 0.5F / flip(major, face.sign);
  *u = flip(choose(face.is_x, -direction.z, direction.x), face.sign & ~is_y) * scale + 0.5F;
  *v = choose(is_y, flip(direction.z, face.sign), -direction.y) * scale + 0.5F;
}

// Returns the place in a cube, given a pixel's direction, and those of the next along x and y.
INLINE lookup place_in_cube(const render_texture* texture, const vec directions[3]) {
  vec own = directions[0];
  cube_face face;
  face.is_z = magnitude(own.z) >= greater(magnitude(own.x), magnitude(own.y));
  face.is_x = ~face.is_z & (magnitude(own.x) > magnitude(own.y));
  mask is_negative = choose(face.is_z, own.z, choose(face.is_x, own.x, own.y)) < 0;
  face.sign = is_negative & INT32_MIN;

  lanes u[3];
  lanes v[3];
  EACH(i, 3) project_on_face(face, directions[i], &u[i], &v[i]);
  ints level =
      level_for(texture, (lanes[]){u[1] - u[0], u[2] - u[0]}, (lanes[]){v[1] - v[0], v[2] - v[0]});
  ints index = 2 + (face.is_z & 2) - (face.is_x & 2) - is_negative;
  return (lookup){confine(u[0], 0, 1), confine(v[0], 0, 1), level, index};
}

#endif  // SHOAL_RENDER_STAGES_TEXTURES_H_
