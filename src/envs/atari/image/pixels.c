#include "envs/atari/image/pixels.h"

//-------------------------------------------- levels ---------------------------------------------

#ifdef __AVX2__

// A shuffle looks up 16 entries, so this tries each eighth of the table in turn. Returns false if
// an index is odd.
ATARI_INLINE bool look_up_evens(const atari_channel* channel, const uint8_t* row,
                                uint8_t* restrict levels) {
  atari_strip all = {0};
  __m256i entries[ATARI_CHUNKS];
  __m256i found[ATARI_CHUNKS] = {0};
#pragma GCC unroll 5
  for (size_t chunk = 0; chunk < ATARI_CHUNKS; chunk++) {
    atari_strip indices = strip_load(row + chunk * ATARI_LANES);
    all |= indices;
    entries[chunk] = _mm256_srli_epi16((__m256i)indices, 1);
  }
  if (strips_meet(all, strip_of(1))) return false;

#pragma GCC unroll 1
  for (size_t part = 0; part < 8; part++) {
    __m256i table =
        _mm256_broadcastsi128_si256(_mm_loadu_si128((const __m128i*)channel->even_levels + part));
#pragma GCC unroll 5
    for (size_t chunk = 0; chunk < ATARI_CHUNKS; chunk++) {
      // the sum has its top bit set, which looks up zero, unless the entry is below 16
      __m256i pick = _mm256_adds_epu8(entries[chunk], _mm256_set1_epi8(0x70));
      found[chunk] = _mm256_or_si256(found[chunk], _mm256_shuffle_epi8(table, pick));
      entries[chunk] = _mm256_sub_epi8(entries[chunk], _mm256_set1_epi8(16));
    }
  }
#pragma GCC unroll 5
  for (size_t chunk = 0; chunk < ATARI_CHUNKS; chunk++) {
    strip_store(levels + chunk * ATARI_LANES, (atari_strip)found[chunk]);
  }
  return true;
}

#endif

ATARI_INLINE void look_up(const atari_channel* channel, const uint8_t* row,
                          uint8_t* restrict levels) {
#ifdef __AVX2__
  if (look_up_evens(channel, row, levels)) return;
#endif
  for (int x = 0; x < ATARI_WIDTH; x++) levels[x] = channel->levels[row[x]];
}

ATARI_INLINE bool rows_differ(const uint8_t* a, const uint8_t* b) {
  atari_strip changes = {0};
#pragma GCC unroll 5
  for (int x = 0; x < ATARI_WIDTH; x += ATARI_LANES)
    changes |= strip_load(a + x) ^ strip_load(b + x);
  return strips_meet(changes, changes);
}

ATARI_INLINE void brighten(uint8_t* restrict levels, const uint8_t* restrict other) {
  for (int x = 0; x < ATARI_WIDTH; x++) levels[x] = levels[x] > other[x] ? levels[x] : other[x];
}

static void convert(const atari_channel* channel, const uint8_t* screen, int rows, uint8_t* plane) {
  for (size_t at = 0; at < (size_t)rows * ATARI_WIDTH; at += ATARI_WIDTH) {
    look_up(channel, screen + at, plane + at);
  }
}

static void expose(const atari_channel* channel, atari_exposure exposure, const uint8_t* stale,
                   int rows, uint8_t* plane, uint8_t* changed) {
  memset(changed, 0, (size_t)rows);
  for (int row = 0; row < rows; row++) {
    if (!stale[row]) continue;
    size_t at = (size_t)row * ATARI_WIDTH;
    _Alignas(ATARI_LANES) uint8_t levels[2][ATARI_WIDTH];
    look_up(channel, exposure.screens[0] + at, levels[0]);
    if (rows_differ(exposure.screens[0] + at, exposure.screens[1] + at)) {
      look_up(channel, exposure.screens[1] + at, levels[1]);
      brighten(levels[0], levels[1]);
    }
    if (exposure.keeps_old) brighten(levels[0], plane + at);
    changed[row] = rows_differ(levels[0], plane + at);
    memcpy(plane + at, levels[0], ATARI_WIDTH);
  }
}

//------------------------------------------- resizing --------------------------------------------

// Rounds a number from 0 to 255, with ties to even: the sum has no bits left for a fraction.
ATARI_INLINE uint8_t rounded(float number) {
  float sum = number + 0x1.8p23F;
  uint32_t bits = 0;
  memcpy(&bits, &sum, sizeof bits);
  return (uint8_t)bits;
}

#ifdef __AVX2__

ATARI_INLINE void mix_groups(const atari_resize* resize, const uint8_t* row, int taps,
                             float* mixed) {
  for (int i = 0; i < resize->num_groups; i++, mixed += ATARI_GROUP) {
    const atari_group* group = &resize->groups[i];
    __m256i bytes = _mm256_loadu2_m128i((const __m128i*)(row + group->starts[1]),
                                        (const __m128i*)(row + group->starts[0]));
    __m256 sum = {0};
    for (int tap = 0; tap < taps; tap++) {
      __m256 levels = _mm256_cvtepi32_ps(_mm256_shuffle_epi8(bytes, (__m256i)group->picks[tap]));
      __m256 share = levels * _mm256_loadu_ps(group->weights[tap]);
      if (tap == 0) sum = share;
      if (tap > 0) sum += share;
    }
    _mm256_storeu_ps(mixed, sum);
  }
}

#endif

// Resizes one row across. In fixed point too the sums are exact in a float.
static void mix_across(const atari_resize* resize, const uint8_t* row, float* mixed) {
  const atari_axis* axis = &resize->across;
#ifdef __AVX2__
  if (resize->num_groups) {
    // 84 pixels have three taps each, and a constant lets the loop unroll
    if (axis->taps == 3) mix_groups(resize, row, 3, mixed);
    if (axis->taps != 3) mix_groups(resize, row, axis->taps, mixed);
    return;
  }
#endif
  for (int x = 0, tap = 0; x < axis->size; x++) {
    mixed[x] = 0;
    for (int end = tap + axis->taps; tap < end; tap++) {
      mixed[x] += (float)row[axis->sources[tap]] * axis->weights[tap];
    }
  }
}

// The last row that was resized across. Two rows of the result often share one.
typedef struct mixer {
  _Alignas(ATARI_LANES) float mixed[ATARI_MAX_SIDE];
  const atari_resize* resize;
  const uint8_t* plane;
  int row;
} mixer;

ATARI_INLINE const float* mixed_row(mixer* mix, int row) {
  if (mix->row != row) mix_across(mix->resize, mix->plane + (size_t)row * ATARI_WIDTH, mix->mixed);
  mix->row = row;
  return mix->mixed;
}

// The loops here run over whole vectors, into the spare ends of the buffers.
static void row_by_area(mixer* mix, const uint8_t* sources, const float* weights, uint8_t* out) {
  size_t width = (size_t)mix->resize->across.size;
  size_t padded = (width + ATARI_LANES - 1) / ATARI_LANES * ATARI_LANES;
  _Alignas(ATARI_LANES) float sums[ATARI_WIDTH] = {0};
  for (int tap = 0; tap < mix->resize->down.taps && weights[tap] != 0; tap++) {
    const float* restrict mixed = mixed_row(mix, sources[tap]);
    float weight = weights[tap];
    for (size_t x = 0; x < padded; x++) sums[x] += weight * mixed[x];
  }
  _Alignas(ATARI_LANES) uint8_t levels[ATARI_WIDTH];
  for (size_t x = 0; x < padded; x++) levels[x] = rounded(sums[x]);
  memcpy(out, levels, width);
}

static void row_by_blocks(const mixer* mix, const uint8_t* sources, uint8_t* out) {
  int wide = mix->resize->across.taps;
  int high = mix->resize->down.taps;
  const uint8_t* block = mix->plane + (size_t)sources[0] * ATARI_WIDTH;
  for (int x = 0; x < mix->resize->across.size; x++, block += wide) {
    int sum = 0;
    for (int row = 0; row < high; row++) {
      for (int column = 0; column < wide; column++) sum += block[row * ATARI_WIDTH + column];
    }
    // OpenCV rounds halves up when it halves an image, and otherwise to even
    out[x] = wide == 2 && high == 2 ? (uint8_t)((sum + 2) / 4)
                                    : rounded((float)sum * (1 / (float)(wide * high)));
  }
}

static void row_by_lines(mixer* mix, const uint8_t* sources, const float* weights, uint8_t* out) {
  int width = mix->resize->across.size;
  int sums[ATARI_MAX_SIDE];
  const float* mixed = mixed_row(mix, sources[0]);
  for (int x = 0; x < width; x++) sums[x] = (int)weights[0] * ((int)mixed[x] >> 4) >> 16;
  mixed = mixed_row(mix, sources[1]);
  for (int x = 0; x < width; x++) sums[x] += (int)weights[1] * ((int)mixed[x] >> 4) >> 16;
  for (int x = 0; x < width; x++) out[x] = (uint8_t)((sums[x] + 2) >> 2);
}

static void resize_plane(const atari_resize* resize, const uint8_t* plane, const uint8_t* changed,
                         uint8_t* resized) {
  mixer mix;
  memset(mix.mixed, 0, ATARI_WIDTH * sizeof *mix.mixed);
  mix.resize = resize;
  mix.plane = plane;
  mix.row = -1;

  size_t taps = (size_t)resize->down.taps;
  for (size_t row = 0; row < (size_t)resize->down.size; row++, resized += resize->across.size) {
    const uint8_t* sources = resize->down.sources + row * taps;
    const float* weights = resize->down.weights + row * taps;
    uint8_t is_stale = 0;
    for (size_t tap = 0; tap < taps; tap++) is_stale |= changed[sources[tap]];
    if (!is_stale) continue;

    switch (resize->way) {
      case ATARI_BY_AREA: row_by_area(&mix, sources, weights, resized); break;
      case ATARI_BY_BLOCKS: row_by_blocks(&mix, sources, resized); break;
      case ATARI_BY_LINES: row_by_lines(&mix, sources, weights, resized); break;
    }
  }
}

const atari_pixels SHOAL_VARIANT(shoal_pixels) = {convert, expose, resize_plane};
