// The lane types for CUDA, where each thread has a single lane. Include lanes.h, not this.

#ifndef SHOAL_LANES_SCALAR_H_
#define SHOAL_LANES_SCALAR_H_

#define SHOAL_LANES 1
#define SHOAL_LANE(lanes, index) (lanes)

typedef double shoal_lanes;
typedef int64_t shoal_mask;  // only its lowest bit counts, as comparing gives 1 and not all ones
typedef uint64_t shoal_words_;

SHOAL_INLINE shoal_lanes shoal_splat(double value) {
  return value;
}

SHOAL_INLINE shoal_lanes shoal_select(shoal_mask mask, shoal_lanes yes, shoal_lanes no) {
  return mask & 1 ? yes : no;
}

SHOAL_INLINE shoal_words_ shoal_bits_(shoal_lanes x) {
  return (shoal_words_)__double_as_longlong(x);
}

SHOAL_INLINE shoal_lanes shoal_from_bits_(shoal_words_ bits) {
  return __longlong_as_double((int64_t)bits);
}

SHOAL_INLINE shoal_lanes shoal_abs(shoal_lanes x) {
  return fabs(x);
}

SHOAL_INLINE bool shoal_any_beyond(shoal_lanes x, double limit) {
  return fabs(x) > limit;
}

SHOAL_INLINE shoal_lanes shoal_round_float32(shoal_lanes x) {
  return (float)x;
}

SHOAL_INLINE shoal_lanes shoal_load(const void* column, shoal_rows at) {
  return ((const double*)column)[at.first];
}

SHOAL_INLINE shoal_lanes shoal_load_float32(const void* column, shoal_rows at) {
  return ((const float*)column)[at.first];
}

SHOAL_INLINE shoal_lanes shoal_load_int32(const void* column, shoal_rows at) {
  return ((const int32_t*)column)[at.first];
}

SHOAL_INLINE void shoal_store(void* column, shoal_rows at, shoal_lanes values) {
  ((double*)column)[at.first] = values;
}

SHOAL_INLINE void shoal_store_flags(uint8_t* column, shoal_rows at, shoal_mask mask) {
  column[at.first] = mask & 1;
}

SHOAL_INLINE void shoal_store_float32(void* array, shoal_rows at, const shoal_lanes* values,
                                      size_t width) {
  for (size_t i = 0; i < width; i++) ((float*)array)[at.first * width + i] = (float)values[i];
}

#endif  // SHOAL_LANES_SCALAR_H_
