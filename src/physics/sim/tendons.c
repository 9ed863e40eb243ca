#include "physics/sim/tendons.h"

#include <string.h>

enum { PULLEY = -2 };  // in wrap_obj, where a site is -1

typedef struct point {
  double at[3];
} point;

// Returns a + factor * b.
static point moved(point a, point b, double factor) {
  for (int i = 0; i < 3; i++) a.at[i] += factor * b.at[i];
  return a;
}

static double dot(point a, point b) {
  return a.at[0] * b.at[0] + a.at[1] * b.at[1] + a.at[2] * b.at[2];
}

static point point_at(const double* values) {
  return (point){{values[0], values[1], values[2]}};
}

//-------------------------------------------- capsules -------------------------------------------

// A tendon that is being added to a scene.
typedef struct chain {
  render_scene* scene;
  render_material material;
  float radius;
} chain;

static void add_capsule(const chain* self, point from, point to) {
  point span = moved(to, from, -1);
  double length = sqrt(dot(span, span));
  point z = length > 0 ? moved((point){{0}}, span, 1 / length) : (point){{0, 0, 1}};

  // any two axes across it will do; these have no singular direction
  double sign = copysign(1, z.at[2]);
  double scale = -1 / (sign + z.at[2]);
  double product = z.at[0] * z.at[1] * scale;
  point x = {{1 + sign * z.at[0] * z.at[0] * scale, sign * product, -sign * z.at[0]}};
  point y = {{product, sign + z.at[1] * z.at[1] * scale, -z.at[1]}};

  render_shape* shape = &self->scene->shapes[self->scene->num_shapes++];
  *shape = (render_shape){RENDER_CAPSULE, .size = {self->radius, self->radius, (float)(length / 2)},
                          .material = self->material};
  for (size_t i = 0; i < 3; i++) {
    shape->pose.position[i] = (from.at[i] + to.at[i]) / 2;
    memcpy(shape->pose.rotation + 3 * i, (double[]){x.at[i], y.at[i], z.at[i]}, sizeof x);
  }
}

//------------------------------------------- catenaries ------------------------------------------

// Returns the x > 0 at which sinh(x) / x is `ratio`. Newton's method comes down to it from above.
static double solve_sinh(double ratio) {
  double x = fmin(sqrt(6 * (ratio - 1)), 2 * log(2 * ratio) + 1);
  for (int i = 0; i < 50; i++) {
    double step = (sinh(x) - ratio * x) / (cosh(x) - ratio);
    if (!(step > 1e-9 * x)) break;
    x -= step;
  }
  return x;
}

// Adds a string of some length that hangs between two nearer points.
static void add_catenary(const chain* self, point from, point to, point up, double length,
                         int points) {
  point offset = moved(to, from, -1);
  double rise = dot(offset, up);
  point across = moved(offset, up, -rise);
  double span = sqrt(dot(across, across));

  // one end nearly below the other gives a V
  if (length > 100 * span) {
    double height = (rise - sqrt(length * length - span * span)) / 2;
    point lowest = moved(moved(from, up, height), across, height / (2 * height - rise));
    add_capsule(self, from, lowest);
    add_capsule(self, lowest, to);
    return;
  }

  double scale = span / (2 * solve_sinh(sqrt(length * length - rise * rise) / span));
  double lowest = (span - scale * log((length + rise) / (length - rise))) / 2;
  point last = from;
  for (int i = 1; i < points - 1; i++) {
    double share = (double)i / points;
    double height = scale * (cosh((share * span - lowest) / scale) - cosh(lowest / scale));
    point next = moved(moved(from, across, share), up, height);
    add_capsule(self, last, next);
    last = next;
  }
  add_capsule(self, last, to);
}

//-------------------------------------------- tendons --------------------------------------------

// Returns the impedance of a tendon's limit, from 0 while that is inactive to nearly 1.
static double limit_impedance(const sim_tendon* tendon, double length) {
  double depth = tendon->margin - fmin(length - tendon->range[0], tendon->range[1] - length);
  if (!(depth > 0)) return 0;
  const double* solimp = tendon->solimp;
  double x = fmin(depth / solimp[2], 1);
  double middle = solimp[3];
  double power = solimp[4];
  double share = x <= middle ? middle * pow(x / middle, power)
                             : 1 - (1 - middle) * pow((1 - x) / (1 - middle), power);
  return solimp[0] + share * (solimp[1] - solimp[0]);
}

static void add_tendon(const sim* s, const sim_scenery* scenery, const sim_tendon* tendon,
                       render_scene* scene) {
#define DATA(name) shoal_mujoco_data_array(s->mj, s->data, scenery->extents.name)
  ptrdiff_t first = ((const int*)DATA(ten_wrapadr))[tendon->id];
  ptrdiff_t count = ((const int*)DATA(ten_wrapnum))[tendon->id];
  const int* objects = (const int*)DATA(wrap_obj) + first;
  const double* points = (const double*)DATA(wrap_xpos) + 3 * first;
  double length = derived(s, ten_length)[tendon->id];

  chain self = {scene, tendon->material, tendon->width};
  double impedance = tendon->shows_limit ? limit_impedance(tendon, length) : 0;
  for (int i = 0; i < 3; i++) {
    self.material.rgba[i] += (float)(impedance * (scenery->limit_color[i] - self.material.rgba[i]));
  }

  point gravity = point_at(s->a.gravity);
  double weight = sqrt(dot(gravity, gravity));
  if (tendon->can_hang && weight > 1e-15 && length < tendon->range[1]) {
    add_catenary(&self, point_at(points), point_at(points + 3),
                 moved((point){{0}}, gravity, -1 / weight), tendon->range[1],
                 scenery->hanging_points);
    return;
  }
  for (ptrdiff_t i = 0; i + 1 < count; i++) {
    if (objects[i] == PULLEY || objects[i + 1] == PULLEY) continue;
    add_capsule(&self, point_at(points + 3 * i), point_at(points + 3 * i + 3));
  }
}

void shoal_sim_add_tendons(const sim* s, const sim_scenery* scenery, render_scene* scene) {
  for (size_t i = 0; i < scenery->num_tendons; i++)
    add_tendon(s, scenery, &scenery->tendons[i], scene);
}
