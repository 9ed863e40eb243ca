#include "envs/atari/image/pixels.h"

//-------------------------------------------- levels ---------------------------------------------

#ifdef __AVX2__

// Looks up one row's levels with byte shuffles. A shuffle covers 16 entries, so the table takes
// eight passes. Returns false if any index is odd.
ATARI_INLINE bool look_up_evens(const atari_channel* channel, const uint8_t* row,
                                uint8_t* restrict levels) {
  atari_vec all = {0};
  __m256i entries[ATARI_CHUNKS];
  __m256i found[ATARI_CHUNKS] = {0};
#pragma GCC unroll 5
  for (size_t chunk = 0; chunk < ATARI_CHUNKS; chunk++) {
    atari_vec indices = vec_load(row + chunk * ATARI_LANES);
    all |= indices;
    entries[chunk] = _mm256_srli_epi16((__m256i)indices, 1);
  }
  if (vec_intersects(all, vec_splat(1))) return false;

#pragma GCC unroll 1
  for (size_t part = 0; part < 8; part++) {
    __m256i table =
        _mm256_broadcastsi128_si256(_mm_loadu_si128((const __m128i*)channel->even_levels + part));
#pragma GCC unroll 5
    for (size_t chunk = 0; chunk < ATARI_CHUNKS; chunk++) {
      // the sum's top bit makes the shuffle give zero, unless the entry is below 16
      __m256i pick = _mm256_adds_epu8(entries[chunk], _mm256_set1_epi8(0x70));
      found[chunk] = _mm256_or_si256(found[chunk], _mm256_shuffle_epi8(table, pick));
      entries[chunk] = _mm256_sub_epi8(entries[chunk], _mm256_set1_epi8(16));
    }
  }
#pragma GCC unroll 5
  for (size_t chunk = 0; chunk < ATARI_CHUNKS; chunk++) {
    vec_store(levels + chunk * ATARI_LANES, (atari_vec)found[chunk]);
  }
  return true;
}

#endif

// Converts one row of palette indices to a channel's levels.
ATARI_INLINE void look_up(const atari_channel* channel, const uint8_t* row,
                          uint8_t* restrict levels) {
#ifdef __AVX2__
  if (look_up_evens(channel, row, levels)) return;
#endif
  for (int x = 0; x < ATARI_WIDTH; x++) levels[x] = channel->levels[row[x]];
}

ATARI_INLINE bool rows_differ(const uint8_t* a, const uint8_t* b) {
  atari_vec changes = {0};
#pragma GCC unroll 5
  for (int x = 0; x < ATARI_WIDTH; x += ATARI_LANES) changes |= vec_load(a + x) ^ vec_load(b + x);
  return vec_intersects(changes, changes);
}

ATARI_INLINE void max_in_place(uint8_t* restrict levels, const uint8_t* restrict other) {
  for (int x = 0; x < ATARI_WIDTH; x++) levels[x] = levels[x] > other[x] ? levels[x] : other[x];
}

static void convert(const atari_channel* channel, const uint8_t* screen, int rows, uint8_t* plane) {
  for (size_t at = 0; at < (size_t)rows * ATARI_WIDTH; at += ATARI_WIDTH) {
    look_up(channel, screen + at, plane + at);
  }
}

static void max_pool(const atari_channel* channel, atari_frame_pair frame_pair,
                     const uint8_t* stale, int rows, uint8_t* plane, uint8_t* changed) {
  memset(changed, 0, (size_t)rows);
  for (int row = 0; row < rows; row++) {
    if (!stale[row]) continue;
    size_t at = (size_t)row * ATARI_WIDTH;
    _Alignas(ATARI_LANES) uint8_t levels[2][ATARI_WIDTH];
    look_up(channel, frame_pair.screens[0] + at, levels[0]);
    if (rows_differ(frame_pair.screens[0] + at, frame_pair.screens[1] + at)) {
      look_up(channel, frame_pair.screens[1] + at, levels[1]);
      max_in_place(levels[0], levels[1]);
    }
    if (frame_pair.keeps_old) max_in_place(levels[0], plane + at);
    changed[row] = rows_differ(levels[0], plane + at);
    memcpy(plane + at, levels[0], ATARI_WIDTH);
  }
}

// Redoes the pixels of a row of grey levels in which two frames differ, from their greatest red,
// green and blue. Such pixels are few, so it skips the vectors that have none.
ATARI_INLINE void mix_colours(const atari_palette* palette, const uint8_t* first,
                              const uint8_t* second, uint8_t* levels) {
  for (int start = 0; start < ATARI_WIDTH; start += ATARI_LANES) {
    atari_vec changes = vec_load(first + start) ^ vec_load(second + start);
    if (!vec_intersects(changes, changes)) continue;
    for (int x = start; x < start + ATARI_LANES; x++) {
      if (first[x] == second[x]) continue;
      const uint8_t* a = palette->colours[first[x]];
      const uint8_t* b = palette->colours[second[x]];
      uint8_t rgb[3];
      for (int i = 0; i < 3; i++) rgb[i] = a[i] > b[i] ? a[i] : b[i];
      levels[x] = opencv_grey(rgb);
    }
  }
}

static void max_pool_colours(const atari_palette* palette, atari_frame_pair frame_pair,
                             const uint8_t* stale, int rows, uint8_t* plane, uint8_t* changed) {
  memset(changed, 0, (size_t)rows);
  for (int row = 0; row < rows; row++) {
    if (!stale[row]) continue;
    size_t at = (size_t)row * ATARI_WIDTH;
    _Alignas(ATARI_LANES) uint8_t levels[ATARI_WIDTH];
    look_up(&palette->opencv_grey, frame_pair.screens[0] + at, levels);
    mix_colours(palette, frame_pair.screens[0] + at, frame_pair.screens[1] + at, levels);
    changed[row] = rows_differ(levels, plane + at);
    memcpy(plane + at, levels, ATARI_WIDTH);
  }
}

//------------------------------------------- resizing --------------------------------------------

// Rounds a number from 0 to 255 to an integer, with ties to even. Adding 1.5 * 2^23 leaves no
// mantissa bits for a fraction.
ATARI_INLINE uint8_t rounded(float number) {
  float sum = number + 0x1.8p23F;
  uint32_t bits = 0;
  memcpy(&bits, &sum, sizeof bits);
  return (uint8_t)bits;
}

#ifdef __AVX2__

ATARI_INLINE void resample_groups(const atari_resize* resize, const uint8_t* row, int taps,
                                  float* resampled) {
  for (int i = 0; i < resize->num_groups; i++, resampled += ATARI_GROUP) {
    const atari_tap_group* group = &resize->groups[i];
    __m256i bytes = _mm256_loadu2_m128i((const __m128i*)(row + group->starts[1]),
                                        (const __m128i*)(row + group->starts[0]));
    __m256 sum = {0};
    for (int tap = 0; tap < taps; tap++) {
      __m256 levels = _mm256_cvtepi32_ps(_mm256_shuffle_epi8(bytes, (__m256i)group->shuffles[tap]));
      __m256 share = levels * _mm256_loadu_ps(group->weights[tap]);
      if (tap == 0) sum = share;
      if (tap > 0) sum += share;
    }
    _mm256_storeu_ps(resampled, sum);
  }
}

#endif

// Resizes one row horizontally. The sums of fixed-point weights are exact in a float too.
static void resample_row(const atari_resize* resize, const uint8_t* row, float* resampled) {
  const atari_axis* axis = &resize->horizontal;
#ifdef __AVX2__
  if (resize->num_groups) {
    // a width of 84 has three taps, and a constant count lets the loop unroll
    if (axis->taps == 3) resample_groups(resize, row, 3, resampled);
    if (axis->taps != 3) resample_groups(resize, row, axis->taps, resampled);
    return;
  }
#endif
  for (int x = 0, tap = 0; x < axis->size; x++) {
    resampled[x] = 0;
    for (int end = tap + axis->taps; tap < end; tap++) {
      resampled[x] += (float)row[axis->sources[tap]] * axis->weights[tap];
    }
  }
}

// A cache of the last row that was resized horizontally. Adjacent output rows often share one.
typedef struct row_cache {
  _Alignas(ATARI_LANES) float resampled[ATARI_MAX_SIDE];
  const atari_resize* resize;
  const uint8_t* plane;
  int row;  // the cached source row, or -1
} row_cache;

ATARI_INLINE const float* resampled_row(row_cache* cache, int row) {
  if (cache->row != row)
    resample_row(cache->resize, cache->plane + (size_t)row * ATARI_WIDTH, cache->resampled);
  cache->row = row;
  return cache->resampled;
}

// Computes one output row of ATARI_BY_AREA. The loops run over whole vectors, into the buffers'
// padding.
static void row_by_area(row_cache* cache, const uint8_t* sources, const float* weights,
                        uint8_t* out) {
  size_t width = (size_t)cache->resize->horizontal.size;
  size_t padded = (width + ATARI_LANES - 1) / ATARI_LANES * ATARI_LANES;
  _Alignas(ATARI_LANES) float sums[ATARI_WIDTH] = {0};
  for (int tap = 0; tap < cache->resize->vertical.taps && weights[tap] != 0; tap++) {
    const float* restrict resampled = resampled_row(cache, sources[tap]);
    float weight = weights[tap];
    for (size_t x = 0; x < padded; x++) sums[x] += weight * resampled[x];
  }
  _Alignas(ATARI_LANES) uint8_t levels[ATARI_WIDTH];
  for (size_t x = 0; x < padded; x++) levels[x] = rounded(sums[x]);
  memcpy(out, levels, width);
}

static void row_by_blocks(const row_cache* cache, const uint8_t* sources, uint8_t* out) {
  int wide = cache->resize->horizontal.taps;
  int high = cache->resize->vertical.taps;
  const uint8_t* block = cache->plane + (size_t)sources[0] * ATARI_WIDTH;
  for (int x = 0; x < cache->resize->horizontal.size; x++, block += wide) {
    int sum = 0;
    for (int row = 0; row < high; row++) {
      for (int column = 0; column < wide; column++) sum += block[row * ATARI_WIDTH + column];
    }
    // OpenCV rounds halves up when it halves an image, and otherwise to even
    out[x] = wide == 2 && high == 2 ? (uint8_t)((sum + 2) / 4)
                                    : rounded((float)sum * (1 / (float)(wide * high)));
  }
}

// Computes one output row of ATARI_BILINEAR, with OpenCV's fixed-point shifts and rounding.
static void row_bilinear(row_cache* cache, const uint8_t* sources, const float* weights,
                         uint8_t* out) {
  int width = cache->resize->horizontal.size;
  int sums[ATARI_MAX_SIDE];
  const float* resampled = resampled_row(cache, sources[0]);
  for (int x = 0; x < width; x++) sums[x] = (int)weights[0] * ((int)resampled[x] >> 4) >> 16;
  resampled = resampled_row(cache, sources[1]);
  for (int x = 0; x < width; x++) sums[x] += (int)weights[1] * ((int)resampled[x] >> 4) >> 16;
  for (int x = 0; x < width; x++) out[x] = (uint8_t)((sums[x] + 2) >> 2);
}

static void resize_plane(const atari_resize* resize, const uint8_t* plane, const uint8_t* changed,
                         uint8_t* resized) {
  row_cache cache;
  memset(cache.resampled, 0, ATARI_WIDTH * sizeof *cache.resampled);
  cache.resize = resize;
  cache.plane = plane;
  cache.row = -1;

  size_t taps = (size_t)resize->vertical.taps;
  for (size_t row = 0; row < (size_t)resize->vertical.size;
       row++, resized += resize->horizontal.size) {
    const uint8_t* sources = resize->vertical.sources + row * taps;
    const float* weights = resize->vertical.weights + row * taps;
    uint8_t is_stale = 0;
    for (size_t tap = 0; tap < taps; tap++) is_stale |= changed[sources[tap]];
    if (!is_stale) continue;

    switch (resize->method) {
      case ATARI_BY_AREA: row_by_area(&cache, sources, weights, resized); break;
      case ATARI_BY_BLOCKS: row_by_blocks(&cache, sources, resized); break;
      case ATARI_BILINEAR: row_bilinear(&cache, sources, weights, resized); break;
    }
  }
}

const atari_pixel_kernels SHOAL_VARIANT(shoal_pixels) = {convert, max_pool, max_pool_colours,
                                                         resize_plane};
