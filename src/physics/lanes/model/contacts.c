// Compiles every contact that a model can have: its shapes, floor points and pairs.

#include <float.h>

#include "physics/lanes/model/compiler.h"

// Two geoms in MuJoCo's order: the lower type first, or else the lower id.
typedef struct geom_pair {
  int first, second;
} geom_pair;

static geom_pair in_order(const lanes_source* m, int lower, int higher) {
  bool is_swapped = m->geom_type[lower] > m->geom_type[higher];
  return is_swapped ? (geom_pair){higher, lower} : (geom_pair){lower, higher};
}

//-------------------------------------------- filters --------------------------------------------

static bool is_excluded(const lanes_source* m, int lower_body, int higher_body) {
  for (int i = 0; i < m->nexclude; i++) {
    if (m->exclude_signature[i] == (int)((unsigned)lower_body << 16) + higher_body) return true;
  }
  return false;
}

// Returns whether MuJoCo tests two geoms, of which `lower` has the lower id.
static bool collide(const lanes_source* m, int lower, int higher) {
  if (!m->has_contacts || !((m->geom_contype[lower] & m->geom_conaffinity[higher]) ||
                            (m->geom_contype[higher] & m->geom_conaffinity[lower]))) {
    return false;
  }
  int a = welded_to(m, m->geom_bodyid[lower]);
  int b = welded_to(m, m->geom_bodyid[higher]);
  bool is_parent =
      a && b && (welded_to(m, m->body_parentid[a]) == b || welded_to(m, m->body_parentid[b]) == a);
  return a != b && !(is_parent && m->filters_parents) &&
         !is_excluded(m, m->geom_bodyid[lower], m->geom_bodyid[higher]);
}

// Refuses a geom that collides, unless it is a sphere, a capsule or a level plane.
static shoal_status check_geom(const compiler* self, int geom) {
  static const char* const others[] = {[1] = "a height field that collides",
                                       [4] = "an ellipsoid that collides",
                                       [5] = "a cylinder that collides",
                                       [6] = "a box that collides",
                                       [7] = "a mesh that collides"};
  const lanes_source* m = self->source;
  int type = m->geom_type[geom];
  const char* feature = NULL;
  if (type == LANES_GEOM_PLANE) {
    triple normal = geom_pose(self, geom).axes[Z];
    bool is_level = normal.at[Z] > 0 && is_negligible(hypot(normal.at[X], normal.at[Y]));
    if (!is_level || welded_to(m, m->geom_bodyid[geom])) feature = "a plane that is not level";
  } else if (type != LANES_GEOM_SPHERE && type != LANES_GEOM_CAPSULE) {
    feature = type < (int)(sizeof others / sizeof *others) ? others[type] : "an SDF that collides";
  }
  if (!feature && m->geom_gap[geom] != 0) feature = "a contact gap";
  if (!feature && self->wishes->edits_geoms) feature = "a colliding geom that the task may change";
  return feature ? shoal_lanes_refuse(self, feature, LANES_OBJ_GEOM, geom) : SHOAL_OK;
}

shoal_status shoal_lanes_count_contacts(const compiler* self, int* floor_points, int* pairs) {
  enum { MOST_CONTACTS = 1 << 16 };
  const lanes_source* m = self->source;
  for (int lower = 0; lower < m->ngeom; lower++) {
    for (int higher = lower + 1; higher < m->ngeom; higher++) {
      if (!collide(m, lower, higher)) continue;
      if (check_geom(self, lower) || check_geom(self, higher)) return SHOAL_BAD_VALUE;
      bool is_floor = m->geom_type[in_order(m, lower, higher).first] == LANES_GEOM_PLANE;
      *floor_points += 2 * is_floor;
      *pairs += !is_floor;
      if (*floor_points + *pairs <= MOST_CONTACTS) continue;
      return shoal_fail(self->error, SHOAL_BAD_VALUE, "over %d possible contacts", MOST_CONTACTS);
    }
  }
  return SHOAL_OK;
}

//-------------------------------------------- mixing ---------------------------------------------

// Returns the first geom's share in a contact's solref and solimp, at equal priority.
static double solmix_share(const lanes_source* m, geom_pair geoms) {
  double first = m->geom_solmix ? m->geom_solmix[geoms.first] : 1;
  double second = m->geom_solmix ? m->geom_solmix[geoms.second] : 1;
  if (first >= LANES_MINVAL && second >= LANES_MINVAL) return first / (first + second);
  return first >= LANES_MINVAL ? 1 : second >= LANES_MINVAL ? 0 : 0.5;
}

// Returns whether two geoms might touch, if their bodies can only turn about their centres of mass.
static bool meet_in_place(const compiler* self, geom_pair geoms, double margin) {
  const lanes_source* m = self->source;
  triple centres[2];
  double reach[2];
  for (int i = 0; i < 2; i++) {
    int geom = i ? geoms.second : geoms.first;
    int body = m->geom_bodyid[geom];
    triple own = geom_pose(self, geom).position;
    triple size = triple_at(m->geom_size, geom);
    triple pivot = pose_from(&self->body_poses[body], inertial_pose(m, body)).position;
    centres[i] = welded_to(m, body) ? pivot : own;
    triple arm = triple_sum(own, -1, centres[i]);
    reach[i] = sqrt(triple_dot(arm, arm)) + size.at[0] + size.at[1];
  }
  triple between = triple_sum(centres[1], -1, centres[0]);
  if (m->geom_type[geoms.first] == LANES_GEOM_PLANE) return between.at[Z] < reach[1] + margin;
  return sqrt(triple_dot(between, between)) < reach[0] + reach[1] + margin;
}

// Bounds a contact's stiffness in each precision. float32 cannot be exact enough beyond its bound.
static shoal_status bound_stiffness(const compiler* self, geom_pair geoms, lanes_surface* surface,
                                    softness_source given) {
  const double most_in_float64 = 1e8;
  const double most_in_float32 = 3e3;
  const lanes_softness* soft = &surface->softness;
  surface->most_D = (lanes_number){most_in_float64 / soft->inverse_weight.f64,
                                   (float)(most_in_float32 / soft->inverse_weight.f64)};

  const double* frictions = self->source->geom_friction;
  double friction = fmax(fmax(triple_at(frictions, surface->geoms[0]).at[0],
                              triple_at(frictions, surface->geoms[1]).at[0]),
                         1e-5);
  double impedance = soft->first_impedance.f64 + fmax(soft->impedance_span.f64, 0);
  double stiffness = impedance / (1 - impedance);
  double square = friction * friction;
  if (surface->has_friction) stiffness /= self->model->pyramid_factor.f64 * square * (1 + square);
  self->model->stiffness = fmax(self->model->stiffness, stiffness);
  if (self->wishes->precision == LANES_FLOAT32 && stiffness > most_in_float32) {
    return shoal_lanes_refuse(
        self, "a contact too stiff for float32, by its low friction or its high solimp or impratio",
        given.type, given.id);
  }

  if (given.inverse_weight >= 1e-12 || !meet_in_place(self, geoms, given.margin)) return SHOAL_OK;
  return shoal_lanes_refuse(self, "a contact between bodies whose centres of mass cannot move",
                            given.type, given.id);
}

// Mixes two geoms' contact parameters. A geom of higher priority decides all but the margin.
static shoal_status mix(const compiler* self, geom_pair geoms, lanes_surface* surface) {
  const lanes_source* m = self->source;
  int lead = m->geom_priority[geoms.first] - m->geom_priority[geoms.second];
  size_t a = (size_t)(lead >= 0 ? geoms.first : geoms.second);
  size_t b = (size_t)(lead <= 0 ? geoms.second : geoms.first);
  size_t wider = m->geom_condim[a] > m->geom_condim[b] ? a : b;
  if (m->geom_condim[wider] > 3) {
    return shoal_lanes_refuse(self, "a condim above 3", LANES_OBJ_GEOM, (int)wider);
  }
  *surface = (lanes_surface){m->geom_condim[wider] == 3, {(int)a, (int)b}};

  double share = solmix_share(m, geoms);
  double solref[2], solimp[5];
  bool are_standard = m->geom_solref[2 * a] > 0 && m->geom_solref[2 * b] > 0;
  for (size_t i = 0; i < 2; i++) {
    double one = m->geom_solref[2 * a + i], other = m->geom_solref[2 * b + i];
    solref[i] = are_standard && !lead ? share * one + (1 - share) * other : fmin(one, other);
  }
  for (size_t i = 0; i < 5; i++) {
    double one = m->geom_solimp[5 * a + i], other = m->geom_solimp[5 * b + i];
    solimp[i] = one == other ? one : share * one + (1 - share) * other;
  }

  double margins[] = {m->geom_margin[geoms.first], m->geom_margin[geoms.second]};
  softness_source given = {LANES_OBJ_GEOM,
                           geoms.second,
                           solref,
                           solimp,
                           m->sums_margins ? margins[0] + margins[1] : fmax(margins[0], margins[1]),
                           m->body_invweight0[2 * (size_t)m->geom_bodyid[geoms.first]] +
                               m->body_invweight0[2 * (size_t)m->geom_bodyid[geoms.second]]};
  if (shoal_lanes_compile_softness(self, given, &surface->softness)) return SHOAL_BAD_VALUE;
  return bound_stiffness(self, geoms, surface, given);
}

//------------------------------------------ candidates -------------------------------------------

// Returns the index of a geom's shape, which is added if it is new.
static int shape_of(compiler* self, int geom) {
  const lanes_source* m = self->source;
  lanes_model* model = self->model;
  if (!self->geom_shapes[geom]) {
    triple size = triple_at(m->geom_size, geom);
    int body = m->geom_bodyid[geom];
    model->shapes[model->num_shapes++] = (lanes_shape){
        model->bodies[body].link, body, .radius = number(size.at[0]),
        .half_length = number(m->geom_type[geom] == LANES_GEOM_CAPSULE ? size.at[1] : 0)};
    self->geom_shapes[geom] = model->num_shapes;
  }
  return self->geom_shapes[geom] - 1;
}

static void add_floor_points(compiler* self, geom_pair geoms, lanes_surface surface) {
  lanes_model* model = self->model;
  int index = shape_of(self, geoms.second);
  const lanes_shape* shape = &model->shapes[index];
  double clearance = geom_pose(self, geoms.first).position.at[Z] + shape->radius.f64;
  for (int end = 1; end >= (shape->half_length.f64 > 0 ? -1 : 1); end -= 2) {
    model->floor_points[model->num_floor_points++] =
        (lanes_floor_point){index,
                            shape->link,
                            number(end * shape->half_length.f64),
                            number(clearance),
                            surface,
                            self->source->geom_bodyid[geoms.first]};
  }
}

static void add_pair(compiler* self, geom_pair geoms, lanes_surface surface) {
  lanes_model* model = self->model;
  int first = shape_of(self, geoms.first);
  int second = shape_of(self, geoms.second);
  const lanes_shape* a = &model->shapes[first];
  const lanes_shape* b = &model->shapes[second];
  double reach = a->radius.f64 + b->radius.f64 + surface.softness.margin.f64;

  // MuJoCo's older test has both half lengths in it; float32 cannot see so small an angle
  double lengths = a->half_length.f64 * b->half_length.f64;
  double least = self->source->clips_parallels ? 1e-8 : LANES_MINVAL / (lengths * lengths);
  lanes_number parallel = number(lengths > 0 ? least : -1);
  if (lengths > 0) parallel.f32 = fmaxf(parallel.f32, 4 * FLT_EPSILON);
  model->pairs[model->num_pairs] =
      (lanes_pair){{first, second}, number(reach * reach), parallel, surface};

  // the bound has slack, so that no rounding hides a contact that another lane would reveal
  double bound = 1.001 * (reach + a->half_length.f64 + b->half_length.f64);
  model->bounds[model->num_pairs++] = (lanes_bound){{first, second}, number(bound * bound)};
  model->most_dense_rows += (lengths > 0 ? 2 : 1) * (surface.has_friction ? 4 : 1);
}

// Sorts the floor points by link. It is an insertion sort, whose order is the same everywhere.
static void sort_floor_points(lanes_model* model) {
  for (int i = 1; i < model->num_floor_points; i++) {
    lanes_floor_point point = model->floor_points[i];
    int to = i;
    for (; to > 0 && model->floor_points[to - 1].link > point.link; to--) {
      model->floor_points[to] = model->floor_points[to - 1];
    }
    model->floor_points[to] = point;
  }
}

shoal_status shoal_lanes_compile_contacts(compiler* self) {
  const lanes_source* m = self->source;
  for (int lower = 0; lower < m->ngeom; lower++) {
    for (int higher = lower + 1; higher < m->ngeom; higher++) {
      if (!collide(m, lower, higher)) continue;
      geom_pair geoms = in_order(m, lower, higher);
      lanes_surface surface;
      if (mix(self, geoms, &surface)) return SHOAL_BAD_VALUE;
      bool is_floor = m->geom_type[geoms.first] == LANES_GEOM_PLANE;
      (is_floor ? add_floor_points : add_pair)(self, geoms, surface);
    }
  }
  sort_floor_points(self->model);
  return SHOAL_OK;
}

//-------------------------------------------- shapes ---------------------------------------------

void shoal_lanes_compile_shapes(compiler* self) {
  for (int geom = 0; geom < self->source->ngeom; geom++) {
    if (!self->geom_shapes[geom]) continue;
    lanes_shape* shape = &self->model->shapes[self->geom_shapes[geom] - 1];
    pose frame = pose_in(&self->link_poses[shape->link], geom_pose(self, geom));
    shape->centre = vector_constant(frame.position);
    shape->axis = vector_constant(frame.axes[Z]);
  }
}

// Contacts stay in the plane if every axis lies in it, and whatever may meet has the same y.
bool shoal_lanes_contacts_are_planar(const compiler* self) {
  const lanes_model* model = self->model;
  bool is_planar = true;
  for (int i = 0; i < model->num_shapes; i++) {
    const lanes_shape* shape = &model->shapes[i];
    is_planar &= is_negligible(shape->axis.at[Y].f64);
    for (int k = 0; k < model->num_sensors; k++) {
      const lanes_vector* site = &model->sites[model->sensors[k].site].frame.position;
      is_planar &= is_negligible(shape->centre.at[Y].f64 - site->at[Y].f64);
    }
  }
  for (int i = 0; i < model->num_pairs; i++) {
    const int* shapes = model->pairs[i].shapes;
    is_planar &= is_negligible(model->shapes[shapes[0]].centre.at[Y].f64 -
                               model->shapes[shapes[1]].centre.at[Y].f64);
  }
  return is_planar;
}
