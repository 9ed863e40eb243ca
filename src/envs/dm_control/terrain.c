// The bumps are a coarse grid of random heights, enlarged as SciPy's zoom does: by a cubic spline
// that is mirrored at the edges.

#include "envs/dm_control/terrain.h"

enum { MOST_BUMPS = 64 };  // along a side

// Turns a line's values into the spline's weights, for which w[i-1] + 4 w[i] + w[i+1] = 6 v[i].
static void fit_spline(double* values, size_t count, size_t stride) {
  double upper[MOST_BUMPS] = {0.5};
  values[0] *= 1.5;
  for (size_t i = 1; i < count; i++) {
    double lower = i + 1 < count ? 1 : 2;
    upper[i] = 1 / (4 - lower * upper[i - 1]);
    values[i * stride] = (6 * values[i * stride] - lower * values[(i - 1) * stride]) * upper[i];
  }
  for (size_t i = count - 1; i-- > 0;) values[i * stride] -= upper[i] * values[(i + 1) * stride];
}

static double spline_at(const double* weights, size_t count, size_t stride, double x) {
  size_t whole = (size_t)x;
  double t = x - (double)whole;
  double u = 1 - t;
  double shares[] = {u * u * u, 4 + 3 * t * t * (t - 2), 4 + 3 * u * u * (u - 2), t * t * t};
  double sum = 0;
  for (size_t i = 0; i < 4; i++) {
    size_t index = whole + i ? whole + i - 1 : 1;
    sum += shares[i] * weights[(index < count ? index : 2 * (count - 1) - index) * stride];
  }
  return sum / 6;
}

void shoal_suite_draw_terrain(sim* s) {
  size_t side = s->mj->of.hfield_nrow.count ? (size_t)s->a.hfield_nrow[0] : 0;
  size_t count = side ? (size_t)s->a.hfield_size[0] : 0;  // one every two metres
  if (side < 2 || side * side > s->mj->of.hfield_data.count || count < 3 || count > MOST_BUMPS) {
    shoal_mujoco_give_up("the model's height field is not the one expected");
  }
  double bumps[MOST_BUMPS * MOST_BUMPS];
  for (size_t row = 0; row < count; row++) {
    for (size_t column = 0; column < count; column++)
      bumps[row * count + column] = uniform(s, 0.15, 1);
    fit_spline(bumps + row * count, count, 1);
  }
  for (size_t column = 0; column < count; column++) fit_spline(bumps + column, count, count);

  double zoom = (double)(count - 1) / (double)(side - 1);
  double pitch = 2 / (double)(side - 1);
  for (size_t row = 0; row < side; row++) {
    double line[MOST_BUMPS];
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
