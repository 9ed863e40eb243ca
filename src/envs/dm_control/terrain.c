// The escape task's random terrain. Its bumps are a coarse grid of random heights, upsampled as
// scipy.ndimage.zoom does: by a cubic B-spline that is mirrored at the edges.

#include "envs/dm_control/terrain.h"

enum { MAX_BUMPS = 64 };  // along a side

// Replaces samples v by B-spline coefficients w, by solving the tridiagonal system w[i-1] + 4 w[i]
// + w[i+1] = 6 v[i].
static void fit_spline(double* values, size_t count, size_t stride) {
  double upper[MAX_BUMPS] = {0.5};
  values[0] *= 1.5;
  for (size_t i = 1; i < count; i++) {
    double lower = i + 1 < count ? 1 : 2;
    upper[i] = 1 / (4 - lower * upper[i - 1]);
    values[i * stride] = (6 * values[i * stride] - lower * values[(i - 1) * stride]) * upper[i];
  }
  for (size_t i = count - 1; i-- > 0;) values[i * stride] -= upper[i] * values[(i + 1) * stride];
}

// Evaluates the spline at `x`, which is from 0 to count - 1.
static double spline_at(const double* weights, size_t count, size_t stride, double x) {
  size_t whole = (size_t)x;
  double t = x - (double)whole;
  double u = 1 - t;
  double basis[] = {u * u * u, 4 + 3 * t * t * (t - 2), 4 + 3 * u * u * (u - 2), t * t * t};
  double sum = 0;
  for (size_t i = 0; i < 4; i++) {
    size_t index = whole + i ? whole + i - 1 : 1;
    sum += basis[i] * weights[(index < count ? index : 2 * (count - 1) - index) * stride];
  }
  return sum / 6;
}

void shoal_suite_draw_terrain(sim* s) {
  size_t side = s->mj->extents.hfield_nrow.count ? (size_t)s->a.hfield_nrow[0] : 0;
  size_t count = side ? (size_t)s->a.hfield_size[0] : 0;  // one bump every two metres
  if (side < 2 || side * side > s->mj->extents.hfield_data.count || count < 3 ||
      count > MAX_BUMPS) {
    shoal_mujoco_fail("the model's height field is not the one expected");
  }
  double bumps[MAX_BUMPS * MAX_BUMPS];
  for (size_t row = 0; row < count; row++) {
    for (size_t column = 0; column < count; column++)
      bumps[row * count + column] = uniform(s, 0.15, 1);
    fit_spline(bumps + row * count, count, 1);
  }
  for (size_t column = 0; column < count; column++) fit_spline(bumps + column, count, count);

  // upsample, and scale by the bowl's shape
  double zoom = (double)(count - 1) / (double)(side - 1);
  double pitch = 2 / (double)(side - 1);
  for (size_t row = 0; row < side; row++) {
    double line[MAX_BUMPS];
    for (size_t i = 0; i < count; i++)
      line[i] = spline_at(bumps + i, count, count, (double)row * zoom);
    for (size_t column = 0; column < side; column++) {
      double x = (double)column * pitch - 1;
      double y = (double)row * pitch - 1;
      double bowl = 0.5 - cos(2 * PI * clip(sqrt(x * x + y * y), 0.04, 1)) / 2;
      s->a.hfield_data[row * side + column] =
          (float)(bowl * spline_at(line, count, 1, (double)column * zoom));
    }
  }
}
