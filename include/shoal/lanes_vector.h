// The lane types for CPUs, on GCC's vector extensions. Include lanes.h, not this.

#ifndef SHOAL_LANES_VECTOR_H_
#define SHOAL_LANES_VECTOR_H_

// The x86 intrinsics below are only for speed; each has a portable fallback.
#if defined(__AVX512F__) && defined(__AVX512DQ__)
#include <immintrin.h>
#define SHOAL_LANES 8
#elif defined(__AVX2__)
#include <immintrin.h>
#define SHOAL_LANES 4
#else
#define SHOAL_LANES 2
#endif

#define SHOAL_LANE(lanes, index) (lanes)[index]

typedef double shoal_lanes __attribute__((vector_size(8 * SHOAL_LANES)));
typedef int64_t shoal_mask __attribute__((vector_size(8 * SHOAL_LANES)));  // all ones where true
typedef uint64_t shoal_words_ __attribute__((vector_size(8 * SHOAL_LANES)));
typedef float shoal_floats_ __attribute__((vector_size(4 * SHOAL_LANES)));
typedef int32_t shoal_ints_ __attribute__((vector_size(4 * SHOAL_LANES)));

//------------------------------------------ arithmetic -------------------------------------------

// Returns `value` in every lane.
SHOAL_INLINE shoal_lanes shoal_splat(double value) {
  return value - (shoal_lanes){0};
}

// Returns `yes` where the mask is true and `no` elsewhere.
SHOAL_INLINE shoal_lanes shoal_select(shoal_mask mask, shoal_lanes yes, shoal_lanes no) {
  return (shoal_lanes)((mask & (shoal_mask)yes) | (~mask & (shoal_mask)no));
}

// These two reinterpret doubles as their bits, and back.
SHOAL_INLINE shoal_words_ shoal_bits_(shoal_lanes x) {
  return (shoal_words_)x;
}

SHOAL_INLINE shoal_lanes shoal_from_bits_(shoal_words_ bits) {
  return (shoal_lanes)bits;
}

// Returns a bit for each lane of the mask, lane 0 lowest.
SHOAL_INLINE unsigned shoal_mask_bits_(shoal_mask mask) {
#if SHOAL_LANES == 8
  return _mm512_movepi64_mask((__m512i)mask);
#elif SHOAL_LANES == 4
  return (unsigned)_mm256_movemask_pd((__m256d)mask);
#else
  return (unsigned)((mask[0] & 1) | (mask[1] & 2));
#endif
}

SHOAL_INLINE shoal_lanes shoal_abs(shoal_lanes x) {
  return (shoal_lanes)((shoal_mask)x & INT64_MAX);
}

// Returns whether any lane is further than `limit` from zero.
SHOAL_INLINE bool shoal_any_beyond(shoal_lanes x, double limit) {
#if SHOAL_LANES == 8
  return _mm512_cmp_pd_mask(shoal_abs(x), shoal_splat(limit), _CMP_GT_OQ) != 0;
#else
  return shoal_mask_bits_(shoal_abs(x) > limit) != 0;
#endif
}

// Converts float32 lanes to float64.
SHOAL_INLINE shoal_lanes shoal_widen_(shoal_floats_ x) {
#if SHOAL_LANES == 8
  return _mm512_cvtps_pd(x);
#elif SHOAL_LANES == 4
  return _mm256_cvtps_pd(x);
#else
  return __builtin_convertvector(x, shoal_lanes);
#endif
}

// Rounds each lane to the nearest float32. Applied after a single operation on float32 values, it
// gives the result of float32 arithmetic.
SHOAL_INLINE shoal_lanes shoal_round_float32(shoal_lanes x) {
  shoal_floats_ rounded = __builtin_convertvector(x, shoal_floats_);
#if SHOAL_LANES == 2
  // some versions of GCC's vectoriser cancel a narrowing against the widening that follows it
  volatile shoal_floats_ kept = rounded;
  rounded = kept;
#endif
  return shoal_widen_(rounded);
}

//--------------------------------------- loads and stores ----------------------------------------

// Fills a vector from a column. Lanes past the last row repeat the first, so they hold valid data.
#define SHOAL_LOAD_(vector, column, at)                                \
  if ((at).count == SHOAL_LANES) {                                     \
    memcpy(&(vector), (column) + (at).first, sizeof(vector));          \
  } else {                                                             \
    _Pragma("GCC unroll 8") for (size_t l = 0; l < SHOAL_LANES; l++) { \
      (vector)[l] = (column)[(at).first + (l < (at).count ? l : 0)];   \
    }                                                                  \
  }

// These load from a column of float64, float32 or int32.
SHOAL_INLINE shoal_lanes shoal_load(const void* column, shoal_rows at) {
  shoal_lanes values = {0};
  SHOAL_LOAD_(values, (const double*)column, at)
  return values;
}

SHOAL_INLINE shoal_lanes shoal_load_float32(const void* column, shoal_rows at) {
  shoal_floats_ values = {0};
  SHOAL_LOAD_(values, (const float*)column, at)
  return shoal_widen_(values);
}

SHOAL_INLINE shoal_lanes shoal_load_int32(const void* column, shoal_rows at) {
  shoal_ints_ values = {0};
  SHOAL_LOAD_(values, (const int32_t*)column, at)
#if SHOAL_LANES == 8
  return _mm512_cvtepi32_pd((__m256i)values);
#elif SHOAL_LANES == 4
  return _mm256_cvtepi32_pd((__m128i)values);
#else
  return __builtin_convertvector(values, shoal_lanes);
#endif
}

// Stores to a float64 column.
SHOAL_INLINE void shoal_store(void* column, shoal_rows at, shoal_lanes values) {
  double* out = (double*)column + at.first;
  if (at.count == SHOAL_LANES) {
    memcpy(out, &values, sizeof values);
    return;
  }
#pragma GCC unroll 8
  for (size_t l = 0; l < SHOAL_LANES; l++) {
    if (l < at.count) out[l] = values[l];
  }
}

// Stores a mask as bytes of 0 or 1.
SHOAL_INLINE void shoal_store_flags(uint8_t* column, shoal_rows at, shoal_mask mask) {
#if SHOAL_LANES == 8
  if (at.count == SHOAL_LANES) {
    _mm_storel_epi64((__m128i*)(column + at.first), _mm512_cvtepi64_epi8((__m512i)(mask & 1)));
    return;
  }
#endif
  unsigned bits = shoal_mask_bits_(mask);
#pragma GCC unroll 8
  for (size_t l = 0; l < SHOAL_LANES; l++) {
    if (l < at.count) column[at.first + l] = bits >> l & 1;
  }
}

#if SHOAL_LANES > 2
// Converts `a` and `b` to float32, and packs each pair into one 64-bit lane.
SHOAL_INLINE shoal_words_ shoal_pair_(shoal_lanes a, shoal_lanes b) {
#if SHOAL_LANES == 8
  __m512i order = _mm512_set_epi32(23, 7, 22, 6, 21, 5, 20, 4, 19, 3, 18, 2, 17, 1, 16, 0);
  return (shoal_words_)_mm512_permutex2var_ps(_mm512_castps256_ps512(_mm512_cvtpd_ps(a)), order,
                                              _mm512_castps256_ps512(_mm512_cvtpd_ps(b)));
#else
  __m128 left = _mm256_cvtpd_ps(a);
  __m128 right = _mm256_cvtpd_ps(b);
  return (shoal_words_)_mm256_set_m128(_mm_unpackhi_ps(left, right), _mm_unpacklo_ps(left, right));
#endif
}

// Stores the lanes of `a` and `b` interleaved.
SHOAL_INLINE void shoal_store_zipped_(float* out, shoal_words_ a, shoal_words_ b) {
#if SHOAL_LANES == 8
  shoal_words_ low = {a[0], b[0], a[1], b[1], a[2], b[2], a[3], b[3]};
  shoal_words_ high = {a[4], b[4], a[5], b[5], a[6], b[6], a[7], b[7]};
#else
  shoal_words_ low = {a[0], b[0], a[1], b[1]};
  shoal_words_ high = {a[2], b[2], a[3], b[3]};
#endif
  memcpy(out, &low, sizeof low);
  memcpy(out + sizeof low / sizeof *out, &high, sizeof high);
}
#endif

// Stores `width` values per env to a float32 array of shape [rows, width].
SHOAL_INLINE void shoal_store_float32(void* array, shoal_rows at, const shoal_lanes* values,
                                      size_t width) {
  float* out = (float*)array + at.first * width;
#if SHOAL_LANES > 2
  if (at.count == SHOAL_LANES && width == 2) {
    shoal_words_ pairs = shoal_pair_(values[0], values[1]);
    memcpy(out, &pairs, sizeof pairs);
    return;
  }
  if (at.count == SHOAL_LANES && width == 4) {
    shoal_store_zipped_(out, shoal_pair_(values[0], values[1]), shoal_pair_(values[2], values[3]));
    return;
  }
#endif
#pragma GCC unroll 8
  for (size_t i = 0; i < width; i++) {
    shoal_floats_ rounded = __builtin_convertvector(values[i], shoal_floats_);
#pragma GCC unroll 8
    for (size_t l = 0; l < SHOAL_LANES; l++) {
      if (l < at.count) out[l * width + i] = rounded[l];
    }
  }
}

#endif  // SHOAL_LANES_VECTOR_H_
