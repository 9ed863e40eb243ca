// The constraint rows of limits and of floor contacts, and what all rows share.
//
// A row exists while its distance is below its margin. With the depth x = distance - margin, an
// impedance d in (0, 1) that grows with |x|, and w for the row's inverse weight,
//
//   aref = -damping * J qvel - stiffness * d * x,   D = d / ((1 - d) w)
//
// A contact with the friction mu has a row for each edge of a pyramid, n +- mu t1 and n +- mu t2,
// and its w is multiplied by 2 mu^2 (1 + mu^2) / impratio.

#ifndef SHOAL_PHYSICS_LANES_STAGES_CONSTRAINTS_H_
#define SHOAL_PHYSICS_LANES_STAGES_CONSTRAINTS_H_

#include "physics/lanes/stages/forces.h"
#include "physics/lanes/stages/kinematics.h"

#define NEVER_ACTIVE ((real)-1e15)  // the aref of a lane that does not touch

// What the rows of one limit or contact share.
typedef struct spring {
  mask touches;
  lanes D, aref;  // the latter without its damping
  real damping;
} spring;

INLINE spring soften(const lanes_softness* soft, mask touches, lanes distance, lanes weight) {
  lanes depth = distance - constant(soft->margin);
  lanes x = lesser(magnitude(depth) * constant(soft->inverse_width), splat(1));
  if (!soft->is_linear) {
    x = choose(x > constant(soft->midpoint), 1 - (1 - x) * (1 - x) * constant(soft->above_midpoint),
               x * x * constant(soft->below_midpoint));
  }
  lanes impedance = constant(soft->first_impedance) + x * constant(soft->impedance_span);
  lanes aref = -constant(soft->stiffness) * impedance * depth;
  return (spring){touches, only(touches, impedance / ((1 - impedance) * weight)),
                  choose(touches, aref, splat(NEVER_ACTIVE)), constant(soft->damping)};
}

// Returns a contact's friction, which is 0 if it has none.
INLINE lanes friction_of(const lanes_work* work, const lanes_surface* surface) {
  if (!surface->has_friction) return ZERO;
  const lanes* frictions = work->varied[LANES_geom_friction];
  lanes larger = greater(frictions[surface->geoms[0]], frictions[surface->geoms[1]]);
  return greater(splat((real)1e-5), larger);
}

// Returns the spring of each of a contact's rows. One that is too stiff for the precision is made
// as stiff as it can be in float64, which is then rigid to about 1e-8. In float32 it fails the
// lane.
INLINE spring contact_spring(lanes_work* work, const lanes_surface* surface, mask touches,
                             lanes distance, lanes friction) {
  real inverse_weight = constant(surface->softness.inverse_weight);
  lanes weight = splat(inverse_weight);
  if (surface->has_friction) {
    lanes square = friction * friction;
    weight *= constant(work->model->pyramid_factor) * (square * (1 + square));
  }
  spring given = soften(&surface->softness, touches, distance, weight);
  work->has_contact |= touches;

  real most = constant(surface->most_D);
  if (LANES_BITS == 32) work->is_stiff |= given.D > most;
  given.D = lesser(given.D, splat(most));
  return given;
}

// Fills a row and lists it. The solver's first guess is that it is active, unless the last pass
// found it touching and yet inactive.
INLINE void list_row(lanes_work* work, row* own, spring given, lanes speed, bool was_listed) {
  mask was_released = was_listed ? (own->D > 0) & ~own->is_active : NOWHERE;
  own->D = given.D;
  own->aref = given.aref - given.damping * only(given.touches, speed);
  own->is_active = given.touches & ~was_released;
  work->rows[work->num_rows++] = own;
}

// Marks a candidate as listed in this pass, and returns whether it was in the last.
INLINE bool relist(const lanes_work* work, unsigned* pass) {
  bool was_listed = *pass == work->pass - 1;
  *pass = work->pass;
  return was_listed;
}

// Appends to a list the candidates, from 0 to `count` - 1, for which a mask is true in some lane.
// Which those are is hard to predict, so it gathers them as bits, with no branch or store.
// NOLINTBEGIN(bugprone-macro-parentheses): `index` is a name
#define LIST_CANDIDATES(list, length, index, count, test)                                      \
  for (int first = 0, total = (count); first < total; first += 64) {                           \
    uint64_t found = 0;                                                                        \
    for (int index = (total < first + 64 ? total : first + 64) - 1; index >= first; index--) { \
      found = 2 * found + any(test);                                                           \
    }                                                                                          \
    for (; found; found &= found - 1) (list)[(length)++] = first + __builtin_ctzll(found);     \
  }
// NOLINTEND(bugprone-macro-parentheses)

//--------------------------------------------- limits --------------------------------------------

INLINE lanes limit_distance(const lanes_limit* limit, lanes position) {
  return lesser(position - constant(limit->range.low), constant(limit->range.high) - position);
}

INLINE mask limit_touches(const lanes_limit* limit, lanes position) {
  return limit_distance(limit, position) < constant(limit->softness.margin);
}

// Returns 1 where the lower end is the nearer, and otherwise -1.
INLINE lanes limit_sign(const lanes_limit* limit, lanes position) {
  mask is_low = position - constant(limit->range.low) < constant(limit->range.high) - position;
  return choose(is_low, splat(1), splat(-1));
}

INLINE spring limit_spring(const lanes_limit* limit, lanes position) {
  return soften(&limit->softness, limit_touches(limit, position), limit_distance(limit, position),
                splat(constant(limit->softness.inverse_weight)));
}

STAGE void list_limits(lanes_work* work) {
  const lanes_model* model = work->model;
  int count = 0;
  LIST_CANDIDATES(work->indices, count, i, model->num_limits,
                  limit_touches(&model->limits[i], work->dofs[model->limits[i].index].position))

  work->num_limits = count;
  for (int i = 0; i < count; i++) {
    const lanes_limit* limit = &model->limits[work->indices[i]];
    limit_work* own = work->listed_limits[i] = &work->limits[work->indices[i]];
    const dof_work* dof = &work->dofs[limit->index];
    own->sign = limit_sign(limit, dof->position);
    list_row(work, &own->own, limit_spring(limit, dof->position), own->sign * dof->velocity,
             relist(work, &own->pass));
  }
}

//----------------------------------------- floor contacts ----------------------------------------

// Returns a link's motion along each edge of a floor contact's pyramid.
INLINE void along_edges(const floor_work* contact, spatial motion, lanes edges[FLOOR_ROWS]) {
  vec at_point = motion_at(motion, contact->point);
  const lanes* tangent = contact->tangent;
  lanes up = at_point.at[UP];
#if LANES_PLANAR
  lanes first = tangent[0] * at_point.at[0];
  edges[2] = up;
#else
  lanes first = tangent[0] * at_point.at[0] + tangent[1] * at_point.at[1];
  lanes second = tangent[0] * at_point.at[1] - tangent[1] * at_point.at[0];
  edges[2] = up + second;
  edges[3] = up - second;
#endif
  edges[0] = up + first;
  edges[1] = up - first;
}

// Returns the sum of a floor contact's edges, each times its own amount.
INLINE vec sum_edges(const floor_work* contact, const lanes amounts[FLOOR_ROWS]) {
  const lanes* tangent = contact->tangent;
  lanes first = amounts[0] - amounts[1];
#if LANES_PLANAR
  return (vec){{tangent[0] * first, (amounts[0] + amounts[1]) + amounts[2]}};
#else
  lanes second = amounts[2] - amounts[3];
  return (vec){{tangent[0] * first - tangent[1] * second, tangent[1] * first + tangent[0] * second,
                (amounts[0] + amounts[1]) + (amounts[2] + amounts[3])}};
#endif
}

// Sets a floor contact's first tangent: a capsule's axis as seen from above, or else x.
INLINE void aim_pyramid(floor_work* contact, vec axis, bool is_capsule, lanes friction) {
#if LANES_PLANAR
  (void)axis, (void)is_capsule;
  contact->tangent[0] = friction;
#else
  lanes length = root(axis.at[0] * axis.at[0] + axis.at[1] * axis.at[1]);
  mask is_leaning = is_capsule ? length >= MINVAL : NOWHERE;
  lanes scale = friction / length;
  contact->tangent[0] = choose(is_leaning, axis.at[0] * scale, friction);
  contact->tangent[1] = only(is_leaning, axis.at[1] * scale);
#endif
}

INLINE lanes floor_distance(const lanes_work* work, const lanes_floor_point* point) {
  const shape_work* shape = &work->shapes[point->shape];
  return (work->trees[1].origin.at[UP] - constant(point->clearance)) +
         (shape->centre.at[UP] + shape->axis.at[UP] * constant(point->along));
}

INLINE mask floor_touches(const lanes_work* work, const lanes_floor_point* point) {
  return floor_distance(work, point) < constant(point->surface.softness.margin);
}

// The contact's point is midway between the two surfaces. One without friction has the same rows,
// which all lie along the normal and share its D.
INLINE void list_floor_rows(lanes_work* work, const lanes_floor_point* point, floor_work* own) {
  const lanes_surface* surface = &point->surface;
  const lanes_shape* shape = &work->model->shapes[point->shape];
  const shape_work* placed = &work->shapes[point->shape];
  lanes distance = floor_distance(work, point);
  vec centre = plus(placed->centre, times(placed->axis, splat(constant(point->along))));
  centre.at[UP] -= constant(shape->radius) + (real)0.5 * distance;
  own->point = into_tree(work, point->link, centre);

  lanes friction = friction_of(work, surface);
  aim_pyramid(own, placed->axis, constant(shape->half_length) > 0, friction);
  spring given = contact_spring(work, surface, floor_touches(work, point), distance, friction);
  if (!surface->has_friction) given.D *= (real)0.25;

  lanes speeds[FLOOR_ROWS];
  along_edges(own, world_velocity(work, point->link), speeds);
  bool was_listed = relist(work, &own->pass);
  EACH(k, FLOOR_ROWS) {
    if (LANES_PLANAR && k == 2) given.D += given.D;
    list_row(work, &own->rows[k], given, speeds[k], was_listed);
  }
}

STAGE void list_floor_contacts(lanes_work* work) {
  const lanes_model* model = work->model;
  int count = 0;
  LIST_CANDIDATES(work->indices, count, i, model->num_floor_points,
                  floor_touches(work, &model->floor_points[i]))

  work->num_floors = count;
  for (int i = 0; i < count; i++) {
    work->listed_floors[i] = &work->floors[work->indices[i]];
    list_floor_rows(work, &model->floor_points[work->indices[i]], work->listed_floors[i]);
  }
}

//--------------------------------------------- slots ---------------------------------------------

// A dense row, apart from its Jacobian.
typedef struct dense_row {
  spring given;
  lanes speed;
  vec point, normal, edge;
  int bodies[2];
} dense_row;

INLINE void open_slot(lanes_work* work) {
  slot_work* slot = &work->slots[work->num_slots++];
  slot->own = (row){ZERO, splat(NEVER_ACTIVE)};
  slot->point = slot->normal = slot->edge = (vec){{ZERO}};
  slot->bodies[0] = slot->bodies[1] = ZERO;
  for (int i = 0; i < work->model->nv; i++) slot->jacobian[i] = ZERO;
  work->rows[work->num_rows++] = &slot->own;
}

// Puts a row, whose Jacobian is in `scratch`, in the first free slot of each lane that touches.
STAGE void add_dense_row(lanes_work* work, const dense_row* added) {
  int capacity = work->model->most_dense_rows;
  mask touches = added->given.touches;
  work->is_crowded |= touches & (work->slots_used >= (real)capacity);
  for (int i = 0; i <= work->num_slots && i < capacity; i++) {
    mask here = touches & (work->slots_used == (real)i);
    if (!any(here)) continue;
    if (i == work->num_slots) open_slot(work);

    slot_work* slot = &work->slots[i];
    lanes aref = added->given.aref - added->given.damping * added->speed;
    slot->own.D = choose(here, added->given.D, slot->own.D);
    slot->own.aref = choose(here, aref, slot->own.aref);
    slot->own.is_active |= here;
    slot->point = choose_vec(here, added->point, slot->point);
    slot->normal = choose_vec(here, added->normal, slot->normal);
    slot->edge = choose_vec(here, added->edge, slot->edge);
    EACH(k, 2) slot->bodies[k] = choose(here, splat((real)added->bodies[k]), slot->bodies[k]);
    for (int k = 0; k < work->model->nv; k++) {
      slot->jacobian[k] = choose(here, work->scratch[k], slot->jacobian[k]);
    }
  }
  work->slots_used += only(touches, splat(1));
}

STAGE void list_tendon_limits(lanes_work* work) {
  const lanes_model* model = work->model;
  for (int i = 0; i < model->num_tendon_limits; i++) {
    const lanes_limit* limit = &model->tendon_limits[i];
    const tendon_work* tendon = &work->tendons[limit->index];
    if (!any(limit_touches(limit, tendon->length))) continue;
    lanes sign = limit_sign(limit, tendon->length);
    for (int k = 0; k < model->nv; k++) work->scratch[k] = ZERO;
    pull_tendon(work, limit->index, sign, work->scratch);
    add_dense_row(work, &(dense_row){limit_spring(limit, tendon->length), sign * tendon->velocity});
  }
}

#endif  // SHOAL_PHYSICS_LANES_STAGES_CONSTRAINTS_H_
