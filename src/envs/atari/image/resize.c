#include "envs/atari/image/resize.h"

#include <float.h>
#include <math.h>

// Returns source pixels per output pixel. The order of operations is OpenCV's: it decides the last
// bit, and so some weights.
static double scale_of(int from, int to) {
  return 1 / ((double)to / from);
}

static bool is_whole(double scale) {
  return fabs(scale - rint(scale)) < DBL_EPSILON;
}

static int clamped(int index, int size) {
  return index < 0 ? 0 : index < size ? index : size - 1;
}

static void set_tap(atari_axis* axis, int output, int tap, int source, double weight) {
  axis->sources[output * axis->taps + tap] = (uint8_t)source;
  axis->weights[output * axis->taps + tap] = (float)weight;
}

// Plans INTER_AREA along one axis. A source pixel's weight is its overlap with the output pixel's
// cell, and overlaps of 0.001 or less are dropped.
static void plan_area(atari_axis* axis, int from) {
  double scale = scale_of(from, axis->size);
  axis->taps = (int)ceil(scale) + 1;
  if (is_whole(2 * scale)) axis->taps--;  // then no cell is cut at both ends
  for (int output = 0; output < axis->size; output++) {
    double begin = output * scale;
    double end = begin + scale;
    double cell = fmin(scale, from - begin);
    int last = clamped((int)floor(end), from);
    int first = clamped((int)ceil(begin), last + 1);

    int tap = 0;
    if (first - begin > 1e-3) set_tap(axis, output, tap++, first - 1, (first - begin) / cell);
    for (int source = first; source < last; source++)
      set_tap(axis, output, tap++, source, 1 / cell);
    if (end - last > 1e-3)
      set_tap(axis, output, tap++, last, fmin(fmin(end - last, 1), cell) / cell);
    for (; tap < axis->taps; tap++) {
      set_tap(axis, output, tap, axis->sources[output * axis->taps + tap - 1], 0);
    }
  }
}

// Plans two fixed-point taps per output. OpenCV also uses these for INTER_AREA when it enlarges,
// with other weights.
static void plan_bilinear(atari_axis* axis, int from, bool by_area, bool is_horizontal) {
  double scale = scale_of(from, axis->size);
  axis->taps = 2;
  for (int output = 0; output < axis->size; output++) {
    float past = (float)((output + 0.5) * scale - 0.5);
    int source = (int)floorf(past);
    if (by_area) {
      source = (int)floor(output * scale);
      past = fmaxf(0, (float)(output + 1 - (source + 1) * ((double)axis->size / from)));
    }
    past -= floorf(past);
    if (is_horizontal && (source < 0 || source >= from - 1)) past = 0;
    set_tap(axis, output, 0, clamped(source, from), rintf((1 - past) * ATARI_FIXED_ONE));
    set_tap(axis, output, 1, clamped(source + 1, from), rintf(past * ATARI_FIXED_ONE));
  }
}

// Packs the horizontal taps into groups, and returns how many, or 0 if the taps do not fit.
static int plan_groups(const atari_axis* axis, atari_tap_group* groups) {
  enum { HALF = ATARI_GROUP / 2, WINDOW = 16, ZERO = 0x80 };
  if (axis->taps > ATARI_MAX_GROUP_TAPS) return 0;
  int num_groups = (axis->size + ATARI_GROUP - 1) / ATARI_GROUP;
  memset(groups, 0, (size_t)num_groups * sizeof *groups);
  for (int output = 0; output < axis->size; output++) {
    atari_tap_group* group = &groups[output / ATARI_GROUP];
    size_t lane = (size_t)output % ATARI_GROUP;
    int* start = &group->starts[lane / HALF];
    for (int tap = 0; tap < axis->taps; tap++) {
      int source = axis->sources[output * axis->taps + tap];
      if (lane % HALF == 0 && tap == 0) *start = clamped(source, ATARI_WIDTH - WINDOW + 1);
      if (source - *start >= WINDOW) return 0;
      uint8_t pick[4] = {(uint8_t)(source - *start), ZERO, ZERO, ZERO};
      memcpy((uint8_t*)&group->shuffles[tap] + 4 * lane, pick, 4);
      group->weights[tap][lane] = axis->weights[output * axis->taps + tap];
    }
  }
  return num_groups;
}

void shoal_resize_plan(atari_resize* resize, int rows, int height, int width, bool by_area) {
  resize->horizontal.size = width;
  resize->vertical.size = height;
  resize->num_groups = 0;
  // OpenCV halves an image by area, even when asked for INTER_LINEAR
  by_area |= 2 * width == ATARI_WIDTH && 2 * height == rows;

  if (!by_area || width > ATARI_WIDTH || height > rows) {
    resize->method = ATARI_BILINEAR;
    plan_bilinear(&resize->horizontal, ATARI_WIDTH, by_area, true);
    plan_bilinear(&resize->vertical, rows, by_area, false);
  } else {
    bool has_blocks = is_whole(scale_of(ATARI_WIDTH, width)) && is_whole(scale_of(rows, height));
    resize->method = has_blocks ? ATARI_BY_BLOCKS : ATARI_BY_AREA;
    plan_area(&resize->horizontal, ATARI_WIDTH);
    plan_area(&resize->vertical, rows);
    resize->num_groups = plan_groups(&resize->horizontal, resize->groups);
  }
}
