// The lane functions against the C library's long double ones, and against each other.

#include <float.h>
#include <math.h>

#include "check.h"
#include "include/lanes_kernels.h"

enum { COUNT = 40003 };

static const lanes_kernels* const kernels[] = SHOAL_VARIANTS(lanes_kernels);
static double inputs[COUNT];
static double results[SHOAL_NUM_ISAS][NUM_RESULTS][COUNT];

static void evaluate(int isa) {
  void* outputs[NUM_RESULTS];
  for (int i = 0; i < NUM_RESULTS; i++) outputs[i] = results[isa][i];
  kernels[isa]->evaluate(&(shoal_data){.state = {inputs}}, 0, COUNT, outputs);
}

static bool same_value(double a, double b) {
  return same_bytes(&a, &b, sizeof a) || (isnan(a) && isnan(b));
}

static bool within_an_ulp(double value, long double exact) {
  if (isnan(exact)) return isnan(value);
  double size = fabs((double)exact);
  return fabsl(value - exact) < (long double)(nextafter(size, INFINITY) - size);
}

static void check_inputs(void) {
  for (int isa = 0; isa <= (int)shoal_isa_widest(); isa++) evaluate(isa);
  for (size_t i = 0; i < COUNT; i++) {
    double x = inputs[i];
    CHECK(within_an_ulp(results[0][SINE][i], sinl(x)));
    CHECK(within_an_ulp(results[0][COSINE][i], cosl(x)));
    CHECK(within_an_ulp(results[0][SMALL_SINE][i], sinl(x)));
    CHECK(within_an_ulp(results[0][SMALL_COSINE][i], cosl(x)));
    CHECK(same_value(results[0][ROUNDED][i], (float)x));

    double rest = fmod(x + M_PI, 2 * M_PI);
    CHECK(same_value(results[0][WRAPPED][i], (rest < 0 ? rest + 2 * M_PI : rest) - M_PI));

    for (int isa = 1; isa <= (int)shoal_isa_widest(); isa++) {
      for (int r = 0; r < NUM_RESULTS; r++) CHECK(same_value(results[isa][r][i], results[0][r][i]));
    }
  }
}

static void test_every_scale(shoal_random* random) {
  const double limits[] = {1e-300, 1e-8, 0.3, 0.31, 0.8, 10, 1e4, 2e6, 1e8, 1e18};
  for (size_t k = 0; k < sizeof limits / sizeof *limits; k++) {
    for (size_t i = 0; i < COUNT; i++) inputs[i] = shoal_random_uniform(random, -1, 1) * limits[k];
    check_inputs();
  }
}

static void test_any_bits(shoal_random* random) {
  const double special[] = {0, -0.0, INFINITY, -INFINITY, NAN, DBL_MAX, DBL_TRUE_MIN, 0x1p20};
  for (size_t i = 0; i < COUNT; i++) {
    uint64_t bits = shoal_random_bits(random);
    memcpy(&inputs[i], &bits, sizeof bits);
  }
  memset(inputs, 0, 16 * sizeof *inputs);
  inputs[0] = -0.0;
  memcpy(inputs + 16, special, sizeof special);
  check_inputs();
}

// Near multiples of pi / 2, range reduction cancels nearly all the digits of the argument.
static void test_near_quarter_turns(void) {
  for (size_t i = 0; i < COUNT; i++) inputs[i] = (double)(i * 17) * (M_PI / 2);
  check_inputs();
}

static void test_stores_touch_only_their_rows(int isa, size_t count) {
  enum { ROOM = 32, UNTOUCHED = 77 };
  uint8_t flags[ROOM];
  float arrays[WIDEST][ROOM * WIDEST];
  void* outputs[1 + WIDEST] = {flags};
  memset(flags, UNTOUCHED, sizeof flags);
  for (size_t w = 0; w < WIDEST; w++) {
    outputs[1 + w] = arrays[w];
    for (size_t i = 0; i < (size_t)ROOM * WIDEST; i++) arrays[w][i] = UNTOUCHED;
  }
  for (size_t i = 0; i < ROOM; i++) inputs[i] = sin((double)(i * i));
  kernels[isa]->store(&(shoal_data){.state = {inputs}}, 3, count, outputs);

  for (size_t row = 0; row < ROOM; row++) {
    CHECK(flags[row] == (row < count ? inputs[3 + row] > 0 : UNTOUCHED));
    for (size_t width = 1; width <= WIDEST; width++) {
      for (size_t i = 0; i < width; i++) {
        float expected = row < count ? (float)(inputs[3 + row] + (double)i) : UNTOUCHED;
        CHECK(arrays[width - 1][row * width + i] == expected);
      }
    }
  }
}

int main(void) {
  shoal_random random = shoal_random_seeded((shoal_seed){1});
  test_every_scale(&random);
  test_any_bits(&random);
  test_near_quarter_turns();
  for (int isa = 0; isa <= (int)shoal_isa_widest(); isa++) {
    for (size_t count = 0; count <= 25; count++) test_stores_touch_only_their_rows(isa, count);
  }
  return 0;
}
