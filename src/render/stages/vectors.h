// Vectors and colours in lanes, one for each pixel of a tile.

#ifndef SHOAL_RENDER_STAGES_VECTORS_H_
#define SHOAL_RENDER_STAGES_VECTORS_H_

#include <string.h>

#include "base/simd.h"
#include "render/xyz.h"

typedef mask ints;
typedef uint32_t words __attribute__((vector_size(VECTOR_BYTES)));
typedef uint16_t halves __attribute__((vector_size(VECTOR_BYTES)));  // two to a lane

#if VECTOR_BYTES == 32
#define LANE_NUMBERS ((ints){0, 1, 2, 3, 4, 5, 6, 7})
#else
#define LANE_NUMBERS ((ints){0, 1, 2, 3})
#endif

#define EVERYWHERE (~NOWHERE)
#define FAR_AWAY 1e30F

//-------------------------------------------- numbers --------------------------------------------

// Clamps, and gives `low` for NaN. Anything that becomes an integer must pass through this.
INLINE lanes confine(lanes x, float low, float high) {
  return lesser(greater(x, splat(low)), splat(high));
}

// Rounds towards zero.
INLINE ints to_ints(lanes x) {
  return __builtin_convertvector(x, ints);
}

INLINE lanes to_lanes(ints x) {
  return __builtin_convertvector(x, lanes);
}

// Rounds down a number that an int32 can hold.
INLINE lanes round_down(lanes x) {
#if VECTOR_BYTES == 32
  return _mm256_floor_ps(x);
#else
  lanes whole = to_lanes(to_ints(x));
  return whole + to_lanes(whole > x);
#endif
}

// Returns `x` with the sign of `sign`, given that it is not negative.
INLINE lanes with_sign(lanes x, lanes sign) {
  return (lanes)((mask)x | ((mask)sign & INT32_MIN));
}

// Four neighbours in a table of rows.
typedef struct corners {
  words at[2][2];  // by row, and then by column
} corners;

// Loads for each lane the entry at its index, the next, and the two below them. Plain loads are as
// fast as a gather instruction on AMD's processors, and much faster on many of Intel's.
INLINE corners load_corners(const uint32_t* table, const ints* indices, size_t stride) {
  const uint32_t* index = (const uint32_t*)indices;  // loads are cheaper than taking a vector apart
  corners loaded;
  EACH(row, 2) {
    const uint32_t* start = table + row * stride;
#if VECTOR_BYTES == 32
    __m128 pairs[4];
    EACH(i, 4) {
      const uint32_t* two = index + (ptrdiff_t)2 * i;
      __m128 first = (__m128)_mm_loadl_epi64((const void*)(start + two[0]));
      pairs[i] = _mm_loadh_pi(first, (const void*)(start + two[1]));
    }
    lanes even = _mm256_set_m128(pairs[2], pairs[0]);
    lanes odd = _mm256_set_m128(pairs[3], pairs[1]);
    loaded.at[row][0] = (words)_mm256_shuffle_ps(even, odd, 0x88);
    loaded.at[row][1] = (words)_mm256_shuffle_ps(even, odd, 0xdd);
#else
    EACH(i, 2) {
      loaded.at[row][i] = (words){start[index[0] + i], start[index[1] + i], start[index[2] + i],
                                  start[index[3] + i]};
    }
#endif
  }
  return loaded;
}

//-------------------------------------------- vectors --------------------------------------------

// A point, a direction, or red, green and blue.
typedef struct vec {
  lanes x, y, z;
} vec;

INLINE vec spread(xyz a) {
  return (vec){splat(a.x), splat(a.y), splat(a.z)};
}

INLINE vec plus(vec a, vec b) {
  return (vec){a.x + b.x, a.y + b.y, a.z + b.z};
}

INLINE vec minus(vec a, vec b) {
  return (vec){a.x - b.x, a.y - b.y, a.z - b.z};
}

INLINE vec times(vec a, vec b) {
  return (vec){a.x * b.x, a.y * b.y, a.z * b.z};
}

INLINE vec scaled(vec a, lanes factor) {
  return (vec){a.x * factor, a.y * factor, a.z * factor};
}

// Returns a + factor * b.
INLINE vec moved(vec a, vec b, lanes factor) {
  return plus(a, scaled(b, factor));
}

INLINE lanes dot(vec a, vec b) {
  return a.x * b.x + a.y * b.y + a.z * b.z;
}

INLINE lanes along(vec a, xyz axis) {
  return dot(a, spread(axis));
}

INLINE vec unit(vec a) {
  return scaled(a, 1 / root(dot(a, a)));
}

// These two turn a direction into a frame with some axes, and back.
INLINE vec into_axes(vec a, const xyz axes[3]) {
  return (vec){along(a, axes[0]), along(a, axes[1]), along(a, axes[2])};
}

INLINE vec out_of_axes(vec a, const xyz axes[3]) {
  return moved(moved(scaled(spread(axes[0]), a.x), spread(axes[1]), a.y), spread(axes[2]), a.z);
}

INLINE vec vec_only(mask m, vec a) {
  return (vec){only(m, a.x), only(m, a.y), only(m, a.z)};
}

INLINE vec vec_choose(mask m, vec yes, vec no) {
  return (vec){choose(m, yes.x, no.x), choose(m, yes.y, no.y), choose(m, yes.z, no.z)};
}

//-------------------------------------------- colours --------------------------------------------

// A finished colour is a word of three bytes, as in OpenGL's framebuffer, with red the lowest.

INLINE vec saturate(vec color) {
  return (vec){confine(color.x, 0, 1), confine(color.y, 0, 1), confine(color.z, 0, 1)};
}

enum { BLACK = 0, WHITE = 0xffffff };

// Rounds three numbers, which must fit, and packs them into fields of `bits`.
INLINE words pack(vec color, int bits) {
  return (words)(to_ints(color.x + 0.5F) | to_ints(color.y + 0.5F) << bits |
                 to_ints(color.z + 0.5F) << 2 * bits);
}

INLINE vec unpack(words packed, int bits) {
  uint32_t field = (1U << bits) - 1;
  return (vec){to_lanes((ints)(packed & field)), to_lanes((ints)(packed >> bits & field)),
               to_lanes((ints)(packed >> 2 * bits))};
}

// Adds two finished colours. A channel stops at 255.
INLINE words add_bytes(words a, words b) {
#if VECTOR_BYTES == 32
  return (words)_mm256_adds_epu8((__m256i)a, (__m256i)b);
#else
  typedef uint8_t bytes __attribute__((vector_size(VECTOR_BYTES)));
  bytes sum = (bytes)a + (bytes)b;
  return (words)(sum | (bytes)(sum < (bytes)a));
#endif
}

INLINE vec from_bytes(words color) {
  return unpack(color, 8);
}

// A finished colour with 16 bits for each channel, so that one operation can add or scale two.
typedef struct wide_color {
  halves red_blue, green;
} wide_color;

INLINE wide_color widen(words color) {
  return (wide_color){(halves)color & 255, (halves)color >> 8};
}

INLINE words narrow(wide_color color) {
  return (words)(color.red_blue | color.green << 8);
}

// Returns a number of 256ths, up to all of them, in the form that `blend` takes.
INLINE halves to_weight(ints share) {
  return (halves)((words)share | (words)share << 16);
}

INLINE halves blend_halves(halves a, halves b, halves weight) {
#if VECTOR_BYTES == 32
  return a + (halves)_mm256_mulhrs_epi16((__m256i)(a - b), (__m256i)(-weight << 7));
#else
  return (a * (256 - weight) + b * weight + 128) >> 8;
#endif
}

// Mixes two colours, and rounds to the nearest. `weight` is that of the second.
INLINE wide_color blend(wide_color a, wide_color b, halves weight) {
  return (wide_color){blend_halves(a.red_blue, b.red_blue, weight),
                      blend_halves(a.green, b.green, weight)};
}

#endif  // SHOAL_RENDER_STAGES_VECTORS_H_
