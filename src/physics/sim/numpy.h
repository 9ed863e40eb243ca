// Arithmetic that rounds as NumPy's does, for the references' resets, observations and rewards.
//
// The simulations are chaotic, so an initial state that differs in its last bit gives another
// episode. These functions therefore keep NumPy's order of operations.

#ifndef SHOAL_PHYSICS_SIM_NUMPY_H_
#define SHOAL_PHYSICS_SIM_NUMPY_H_

#include <math.h>
#include <stddef.h>

#include "physics/sim/sim.h"

#define PI 0x1.921fb54442d18p+1

// np.clip. A NaN stays NaN.
static inline double clip(double x, double low, double high) {
  x = x < low ? low : x;
  return x > high ? high : x;
}

// A NumPy scalar's x ** 2. That calls pow, which sometimes rounds differently from x * x. The
// volatile keeps the compiler from substituting the product.
static inline double squared(double x) {
  volatile double two = 2;
  return pow(x, two);
}

// np.dot, for short vectors. NumPy's BLAS uses fused multiply-add on some processors.
static inline double dot(const sim* s, const double* a, const double* b, size_t count) {
  double sum = 0;
  for (size_t i = 0; i < count; i++) {
    sum = s->mj->fuses_dots ? fma(a[i], b[i], sum) : sum + a[i] * b[i];
  }
  return sum;
}

static inline double norm(const sim* s, const double* x, size_t count) {
  return sqrt(dot(s, x, x, count));
}

static inline void normalise(const sim* s, double* x, size_t count) {
  double length = norm(s, x, count);
  for (size_t i = 0; i < count; i++) x[i] /= length;
}

typedef struct vector {
  double at[3];
} vector;

static inline vector minus(const double* a, const double* b) {
  return (vector){{a[0] - b[0], a[1] - b[1], a[2] - b[2]}};
}

// Returns the Euclidean distance between two 3D points, over their first `count` coordinates.
static inline double distance(const sim* s, const double* a, const double* b, size_t count) {
  return norm(s, minus(a, b).at, count);
}

// Defines a sum of `term` over an array, where `value` is each item after clipping. The order is
// that of np.sum's pairwise summation: eight partial sums, and a split in two past 128 items.
// NOLINTBEGIN(bugprone-macro-parentheses,misc-no-recursion)
#define DEFINE_SUM(name, Type, term)                                                \
  static inline Type name##_term(double x, double low, double high) {               \
    Type value = (Type)clip(x, low, high);                                          \
    return term;                                                                    \
  }                                                                                 \
  static inline Type name(const double* x, size_t count, double low, double high) { \
    if (count > 128) {                                                              \
      size_t half = count / 16 * 8;                                                 \
      return name(x, half, low, high) + name(x + half, count - half, low, high);    \
    }                                                                               \
    Type s[8] = {0};                                                                \
    size_t i = 0;                                                                   \
    for (; i < count / 8 * 8; i++) s[i % 8] += name##_term(x[i], low, high);        \
    Type sum = ((s[0] + s[1]) + (s[2] + s[3])) + ((s[4] + s[5]) + (s[6] + s[7]));   \
    for (; i < count; i++) sum += name##_term(x[i], low, high);                     \
    return sum;                                                                     \
  }
DEFINE_SUM(sum_clipped, double, value)
DEFINE_SUM(sum_clipped_squares, double, value* value)
DEFINE_SUM(sum_clipped_squares32, float, value* value)
// NOLINTEND(bugprone-macro-parentheses,misc-no-recursion)

static inline double sum_squares(const double* x, size_t count) {
  return sum_clipped_squares(x, count, -INFINITY, INFINITY);
}

#endif  // SHOAL_PHYSICS_SIM_NUMPY_H_
