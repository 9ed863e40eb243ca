// The conversions that cast.h declares. Their loops have no early exit, so that the compiler
// vectorises them.

#include "engine/step/cast.h"

#include <math.h>
#include <string.h>

#include "engine/model/array_spec.h"

// Converts integers to int32 choices. It reads each element once, as another thread may be changing
// the caller's array.
#define TO_CHOICES(From, Unsigned)                       \
  {                                                      \
    Unsigned largest = 0;                                \
    for (size_t i = 0; i < count; i++) {                 \
      Unsigned value = (Unsigned)((const From*)from)[i]; \
      largest = value > largest ? value : largest;       \
      to[i] = (int32_t)value;                            \
    }                                                    \
    return largest < (Unsigned)choices;                  \
  }

// Converts floats to int32 choices, which they must equal exactly.
#define WHOLE_TO_CHOICES(From)                                              \
  {                                                                         \
    int wrong = 0;                                                          \
    for (size_t i = 0; i < count; i++) {                                    \
      double value = ((const From*)from)[i];                                \
      int32_t whole = (int32_t)(value >= 0 && value < choices ? value : 0); \
      wrong |= whole != value;                                              \
      to[i] = whole;                                                        \
    }                                                                       \
    return !wrong;                                                          \
  }

// Converts any dtype to choices, and returns whether all are in range. Negative integers become
// huge unsigned ones, so one comparison checks both ends.
SHOAL_DEVICE_INLINE bool to_choices(const void* restrict from, shoal_dtype dtype, size_t count,
                                    int32_t choices, int32_t* restrict to) {
  switch (dtype) {
    case SHOAL_BOOL:
    case SHOAL_UINT8: TO_CHOICES(uint8_t, uint32_t)
    case SHOAL_INT8: TO_CHOICES(int8_t, uint32_t)
    case SHOAL_INT16: TO_CHOICES(int16_t, uint32_t)
    case SHOAL_UINT16: TO_CHOICES(uint16_t, uint32_t)
    case SHOAL_INT32:
    case SHOAL_UINT32: TO_CHOICES(uint32_t, uint32_t)
    case SHOAL_INT64:
    case SHOAL_UINT64: TO_CHOICES(uint64_t, uint64_t)
    case SHOAL_FLOAT32: WHOLE_TO_CHOICES(float)
    case SHOAL_FLOAT64: WHOLE_TO_CHOICES(double)
    default: return false;
  }
}

#define TO_FLOATS(From, To)                  \
  {                                          \
    int wrong = 0;                           \
    for (size_t i = 0; i < count; i++) {     \
      To value = (To)((const From*)from)[i]; \
      wrong |= value != value;               \
      ((To*)to)[i] = value;                  \
    }                                        \
    return !wrong;                           \
  }

#define DEFINE_TO_FLOATS(name, To)                                                          \
  SHOAL_DEVICE_INLINE bool name(const void* restrict from, shoal_dtype dtype, size_t count, \
                                void* restrict to) {                                        \
    switch (dtype) {                                                                        \
      case SHOAL_BOOL:                                                                      \
      case SHOAL_UINT8: TO_FLOATS(uint8_t, To)                                              \
      case SHOAL_INT8: TO_FLOATS(int8_t, To)                                                \
      case SHOAL_INT16: TO_FLOATS(int16_t, To)                                              \
      case SHOAL_UINT16: TO_FLOATS(uint16_t, To)                                            \
      case SHOAL_INT32: TO_FLOATS(int32_t, To)                                              \
      case SHOAL_UINT32: TO_FLOATS(uint32_t, To)                                            \
      case SHOAL_INT64: TO_FLOATS(int64_t, To)                                              \
      case SHOAL_UINT64: TO_FLOATS(uint64_t, To)                                            \
      case SHOAL_FLOAT32: TO_FLOATS(float, To)                                              \
      case SHOAL_FLOAT64: TO_FLOATS(double, To)                                             \
      default: return false;                                                                \
    }                                                                                       \
  }

DEFINE_TO_FLOATS(to_float32, float)
DEFINE_TO_FLOATS(to_float64, double)

// Returns whether each element of some cast rows is among its own choices. In a packed action, an
// element with no choices may be any number.
SHOAL_DEVICE_INLINE bool has_each_choice(const void* rows, size_t count,
                                         const shoal_array_spec* field) {
  size_t elements = shoal_array_elements(field);
  int wrong = 0;
  for (size_t row = 0; row < count; row += elements) {
    for (size_t i = 0; i < elements; i++) {
      int32_t choices = field->each_choices[i];
      double value =
          field->choices ? ((const int32_t*)rows)[row + i] : ((const double*)rows)[row + i];
      value -= shoal_array_start(field, i);
      wrong |= choices && (int32_t)(value >= 0 && value < choices ? value : 0) != value;
    }
  }
  return !wrong;
}

SHOAL_DEVICE_INLINE bool checked(const void* from, shoal_dtype dtype, size_t count,
                                 const shoal_array_spec* field, void* to) {
  if (field->dtype == SHOAL_FLOAT32) return to_float32(from, dtype, count, to);
  bool is_valid = field->choices ? to_choices(from, dtype, count, field->choices, (int32_t*)to)
                                 : to_float64(from, dtype, count, to);
  return is_valid && (!field->each_choices || has_each_choice(to, count, field));
}

// Converts params, and compares them with the range in their own dtype. With x64 off, the float32
// that is nearest to an end is JAX's only way to say that end.
#define TO_RANGE(From, most)                               \
  {                                                        \
    From least = (From)(low < -(most) ? -(most) : low);    \
    From greatest = (From)(high > (most) ? (most) : high); \
    for (size_t i = 0; i < count; i++) {                   \
      From value = ((const From*)from)[i];                 \
      wrong |= !(value >= least) | !(value <= greatest);   \
      double raised = value >= low ? value : low;          \
      to[i] = raised <= high ? raised : high;              \
    }                                                      \
  }

SHOAL_DEVICE_INLINE bool in_range(const void* restrict from, shoal_dtype dtype, size_t count,
                                  const shoal_param_range* range, double* restrict to) {
  double low = range->low;
  double high = range->high;
  int wrong = 0;
  if (dtype == SHOAL_FLOAT32) {
    TO_RANGE(float, 0x1.fffffep127)  // FLT_MAX, which NVRTC lacks
  } else {
    TO_RANGE(double, INFINITY)
  }
  for (size_t i = 0; range->whole && i < count; i++) wrong |= to[i] != floor(to[i]);
  return !wrong;
}

SHOAL_DEVICE_INLINE void narrow(const void* restrict from, shoal_dtype dtype, size_t count,
                                void* restrict to) {
  if (dtype == SHOAL_FLOAT64) {
    for (size_t i = 0; i < count; i++) ((float*)to)[i] = (float)((const double*)from)[i];
  } else if (shoal_dtype_size(dtype) == sizeof(uint64_t)) {
    for (size_t i = 0; i < count; i++) ((uint32_t*)to)[i] = (uint32_t)((const uint64_t*)from)[i];
  } else {
    memcpy(to, from, count * shoal_dtype_size(dtype));
  }
}

#define TO_INTEGERS(To, low, high)                     \
  for (size_t i = 0; i < count; i++) {                 \
    double raised = from[i] < (low) ? (low) : from[i]; \
    double value = raised > (high) ? (high) : raised;  \
    ((To*)to)[i] = (To)(value == value ? value : 0);   \
  }                                                    \
  return

SHOAL_DEVICE_INLINE void from_float64(const double* restrict from, size_t count, void* restrict to,
                                      shoal_dtype dtype) {
  switch (dtype) {
    case SHOAL_INT8: TO_INTEGERS(int8_t, -0x1p7, 0x1p7 - 1);
    case SHOAL_UINT8: TO_INTEGERS(uint8_t, 0.0, 0x1p8 - 1);
    case SHOAL_INT16: TO_INTEGERS(int16_t, -0x1p15, 0x1p15 - 1);
    case SHOAL_UINT16: TO_INTEGERS(uint16_t, 0.0, 0x1p16 - 1);
    case SHOAL_INT32: TO_INTEGERS(int32_t, -0x1p31, 0x1p31 - 1);
    case SHOAL_UINT32: TO_INTEGERS(uint32_t, 0.0, 0x1p32 - 1);
    case SHOAL_INT64: TO_INTEGERS(int64_t, -0x1p63, 0x1.fffffffffffffp62);
    case SHOAL_UINT64: TO_INTEGERS(uint64_t, 0.0, 0x1.fffffffffffffp63);
    default:
      for (size_t i = 0; i < count; i++) ((uint8_t*)to)[i] = from[i] != 0;
  }
}

SHOAL_DEVICE_INLINE void convert(const void* from, shoal_dtype dtype, size_t count, void* to,
                                 shoal_dtype to_dtype) {
  if (dtype == to_dtype) {
    memcpy(to, from, count * shoal_dtype_size(dtype));
  } else if (to_dtype == SHOAL_FLOAT32) {
    to_float32(from, dtype, count, to);
  } else if (to_dtype == SHOAL_FLOAT64) {
    to_float64(from, dtype, count, to);
  } else {
    for (size_t done = 0; done < count; done += SHOAL_TILE) {
      double tile[SHOAL_TILE];
      size_t size = shoal_tile_size(done, count);
      to_float64((const uint8_t*)from + done * shoal_dtype_size(dtype), dtype, size, tile);
      from_float64(tile, size, (uint8_t*)to + done * shoal_dtype_size(to_dtype), to_dtype);
    }
  }
}

#ifndef __CUDACC__
const shoal_casts SHOAL_VARIANT(shoal_casts) = {checked, in_range, narrow, convert};
#endif
