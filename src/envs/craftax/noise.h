// Perlin noise, from which both games make their maps.
//
// A lattice of `rows` by `columns` patches covers a square map, and each of its corners has a
// gradient at a random angle. A cell's value blends the ramps of its patch's four corners.
//
// Maps compare the values with thresholds, so the last bit of one can decide a block. The float32
// operations here are those of XLA's program for one world, in its order. The functions are inline,
// so that a file among the VARIANTS gets them for its own instruction set.

#ifndef SHOAL_ENVS_CRAFTAX_NOISE_H_
#define SHOAL_ENVS_CRAFTAX_NOISE_H_

#include "envs/craftax/scratch.h"
#include "shoal/lanes_math.h"
#include "shoal/threefry.h"

enum { CRAFTAX_MAX_CORNERS = 320 };

// The patches of one noise. `size` is a multiple of 8, and a power of two times either count.
typedef struct craftax_lattice {
  int size;
  int rows;
  int columns;
} craftax_lattice;

// Vectors of length 1, by their components along a map's two axes.
typedef struct craftax_gradients_ {
  float down[CRAFTAX_MAX_CORNERS];
  float right[CRAFTAX_MAX_CORNERS];
} craftax_gradients_;

// The ramps of the corners on one line of the lattice, for each column of the map. Index 0 is the
// corner to that column's left, and 1 the one to its right.
typedef struct craftax_ramps_ {
  float slopes[2][CRAFTAX_MAX_SIZE];   // by row, per patch
  float heights[2][CRAFTAX_MAX_SIZE];  // on the line itself
} craftax_ramps_;

SHOAL_INLINE void craftax_draw_gradients_(shoal_key key, const double* turns, int count,
                                          craftax_gradients_* gradients) {
  float angles[CRAFTAX_MAX_CORNERS] = {0};
  shoal_key drawn = shoal_key_child(shoal_key_child(key, 1), 1);
  int padded = (count + 7) / 8 * 8;
  if (turns) {
    for (int i = 0; i < count; i++) angles[i] = (float)turns[i];
  } else {
    for (int i = 0; i < padded; i++) angles[i] = shoal_key_uniform(drawn, (uint32_t)i, 0, 1);
  }
  for (int i = 0; i < padded; i += SHOAL_LANES) {
    shoal_lanes angle = {0};
    for (int l = 0; l < SHOAL_LANES; l++) angle[l] = angles[i + l] * (float)(2 * SHOAL_PI);
    shoal_sine_cosine both = shoal_sincos(angle);
    for (int l = 0; l < SHOAL_LANES; l++) {
      gradients->down[i + l] = (float)both.cos[l];
      gradients->right[i + l] = (float)both.sin[l];
    }
  }
}

// Returns how far into its patch a row or a column is, from 0 to below 1.
SHOAL_INLINE float craftax_fraction_(int index, int patch) {
  return (float)(index % patch) / (float)patch;
}

// Returns Perlin's smooth step, which is exact for the fractions of a patch.
SHOAL_INLINE float craftax_fade_(float t) {
  return t * t * t * (t * (t * 6 - 15) + 10);
}

SHOAL_INLINE void craftax_spread_line_(const craftax_gradients_* gradients, craftax_lattice lattice,
                                       int line, craftax_ramps_* ramps) {
  int width = lattice.size / lattice.columns;
  for (int side = 0; side < 2; side++) {
    for (int column = 0; column < lattice.size; column++) {
      int corner = line * (lattice.columns + 1) + column / width + side;
      float across = craftax_fraction_(column, width) - (float)side;
      ramps->slopes[side][column] = gradients->down[corner];
      ramps->heights[side][column] = across * gradients->right[corner];
    }
  }
}

// Scales a map's values to run from 0 to 1.
SHOAL_INLINE void craftax_normalise_(float* values, int size) {
  // each column has extremes of its own, so that the loop vectorises
  float lows[CRAFTAX_MAX_SIZE];
  float highs[CRAFTAX_MAX_SIZE];
  for (int column = 0; column < size; column++) lows[column] = highs[column] = values[column];
  for (int first = size; first < size * size; first += size) {
    for (int column = 0; column < size; column++) {
      float value = values[first + column];
      lows[column] = value < lows[column] ? value : lows[column];
      highs[column] = value > highs[column] ? value : highs[column];
    }
  }
  float low = lows[0];
  float high = highs[0];
  for (int column = 1; column < size; column++) {
    low = lows[column] < low ? lows[column] : low;
    high = highs[column] > high ? highs[column] : high;
  }
  for (int i = 0; i < size * size; i++) values[i] = (values[i] - low) / (high - low);
}

// Writes size * size values from 0 to 1, as the reference's `generate_fractal_noise_2d` does with
// one octave. `turns` is NULL, or has each corner's angle in whole turns, in place of a drawn one.
SHOAL_INLINE void craftax_noise(shoal_key key, craftax_lattice lattice, const double* turns,
                                float* restrict values) {
  craftax_gradients_ gradients;
  craftax_draw_gradients_(key, turns, (lattice.rows + 1) * (lattice.columns + 1), &gradients);
  float fades[CRAFTAX_MAX_SIZE];
  for (int column = 0; column < lattice.size; column++) {
    fades[column] = craftax_fade_(craftax_fraction_(column, lattice.size / lattice.columns));
  }

  craftax_ramps_ lines[2];
  craftax_spread_line_(&gradients, lattice, 0, &lines[0]);
  int height = lattice.size / lattice.rows;
  for (int row = 0; row < lattice.size; row++) {
    int line = row / height;
    const craftax_ramps_* above = &lines[line % 2];
    craftax_ramps_* below = &lines[(line + 1) % 2];
    if (row % height == 0) craftax_spread_line_(&gradients, lattice, line + 1, below);

    float down = craftax_fraction_(row, height);
    float fade = craftax_fade_(down);
    for (int column = 0; column < lattice.size; column++) {
      float sides[2];
      for (int side = 0; side < 2; side++) {
        float upper = down * above->slopes[side][column] + above->heights[side][column];
        float lower = (down - 1) * below->slopes[side][column] + below->heights[side][column];
        sides[side] = upper * (1 - fade) + fade * lower;
      }
      float blended = (1 - fades[column]) * sides[0] + fades[column] * sides[1];
      values[row * lattice.size + column] = blended * 0x1.6a09e6p+0F;  // the root of 2
    }
  }
  craftax_normalise_(values, lattice.size);
}

#endif  // SHOAL_ENVS_CRAFTAX_NOISE_H_
