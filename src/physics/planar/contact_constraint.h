// The velocity constraint of a contact: friction at each point, and then no approach at either.
//
// The two points' normal impulses are solved together, as a linear complementarity problem with
// four cases. Every lane computes all the cases and picks its own. The terrain does not move, so a
// contact acts on one body only.

#ifndef SHOAL_PHYSICS_PLANAR_CONTACT_CONSTRAINT_H_
#define SHOAL_PHYSICS_PLANAR_CONTACT_CONSTRAINT_H_

#include "physics/planar/lane_vectors.h"

typedef struct contact_point {
  vectors arm;  // from the body's center of mass
  lanes normal_impulse, friction_impulse;
  lanes normal_mass, friction_mass;  // the impulse that a unit of velocity takes
} contact_point;

// A symmetric matrix that couples the two points.
typedef struct coupling {
  lanes first, both, second;
} coupling;

// Start with all zeros, which is no contact.
typedef struct contact_constraint {
  lanes count;     // of points
  vectors normal;  // from the terrain to the body
  lanes friction;
  contact_point points[2];
  coupling response, inverse_response;  // of the normal velocities to the normal impulses
} contact_constraint;

// Fills in one lane's geometry. Each point is halfway between the two skins.
INLINE void put_contact(contact_constraint* all, int lane, const planar_model* model,
                        const planar_scene* scene, const planar_contact* contact) {
  const planar_manifold* manifold = &contact->manifold;
  const planar_body_spec* spec = &model->bodies[contact->body];
  const planar_body* body = &scene->world->bodies[contact->body];
  planar_pose of_face = manifold->is_on_body ? body->pose : planar_identity;
  planar_pose of_points = manifold->is_on_body ? planar_identity : body->pose;

  planar_vec normal = rotated(of_face.rotation, manifold->normal);
  planar_vec anchor = to_world(of_face, manifold->anchor);
  for (uint32_t i = 0; i < manifold->count; i++) {
    planar_vec point = to_world(of_points, manifold->points[i]);
    planar_vec on_face =
        plus(point, scaled(PLANAR_SKIN - dot(minus(point, anchor), normal), normal));
    planar_vec on_other = minus(point, scaled(PLANAR_SKIN, normal));
    put_vector(&all->points[i].arm, lane, minus(midpoint(on_face, on_other), body->place.center));
  }
  put_vector(&all->normal, lane, manifold->is_on_body ? negated(normal) : normal);
  LANE(all->count, lane) = (float)manifold->count;
  LANE(all->friction, lane) =
      sqrtf(spec->friction * friction_of_piece(&scene->terrain, (int)contact->piece));
}

INLINE vectors tangent_of(const contact_constraint* contact) {
  return (vectors){contact->normal.y, -contact->normal.x};
}

// Returns the velocity along a direction at one point, for a unit of impulse along it at another.
INLINE lanes response_of(const planar_mass* mass, vectors direction, vectors arm, vectors other) {
  return mass->inverse_mass +
         mass->inverse_inertia * crosses(arm, direction) * crosses(other, direction);
}

// Computes the masses. A second point that is nearly the first is dropped, with its impulses.
INLINE void prepare_contact(contact_constraint* contact, const planar_mass* mass) {
  contact_point* points = contact->points;
  coupling k = {response_of(mass, contact->normal, points[0].arm, points[0].arm),
                response_of(mass, contact->normal, points[0].arm, points[1].arm),
                response_of(mass, contact->normal, points[1].arm, points[1].arm)};
  lanes determinant = k.first * k.second - k.both * k.both;
  lanes inverse = inverse_of(determinant);
  contact->response = k;
  contact->inverse_response = (coupling){inverse * k.second, -inverse * k.both, inverse * k.first};

  points[0].normal_mass = 1 / k.first;
  points[1].normal_mass = 1 / k.second;
  EACH(i, 2) {
    points[i].friction_mass =
        1 / response_of(mass, tangent_of(contact), points[i].arm, points[i].arm);
  }

  mask has_two = (contact->count == 2) & (k.first * k.first < 1000 * determinant);
  contact->count = choose(has_two, contact->count, lesser(contact->count, splat(1)));
  points[1].normal_impulse = only(has_two, points[1].normal_impulse);
  points[1].friction_impulse = only(has_two, points[1].friction_impulse);
}

// Applies the impulses that the contact starts with.
INLINE void warm_start_contact(const contact_constraint* contact, const planar_mass* mass,
                               motion* body) {
  motion moved = *body;
  EACH(i, 2) {
    const contact_point* point = &contact->points[i];
    vectors impulse = sum_of(times(point->normal_impulse, contact->normal),
                             times(point->friction_impulse, tangent_of(contact)));
    moved = pushed(moved, mass, impulse, crosses(point->arm, impulse));
  }
  *body = choose_motion(contact->count > 0, moved, *body);
}

// Stops a point's sliding, as far as Coulomb's law allows. A missing point has no normal impulse,
// and so gets no friction.
INLINE motion solve_friction(const contact_constraint* contact, contact_point* point,
                             const planar_mass* mass, motion body) {
  vectors tangent = tangent_of(contact);
  lanes wanted =
      point->friction_impulse - point->friction_mass * dots(velocity_at(body, point->arm), tangent);
  lanes total = bounded(wanted, contact->friction * point->normal_impulse);
  vectors impulse = times(total - point->friction_impulse, tangent);
  point->friction_impulse = total;
  return pushed(body, mass, impulse, crosses(point->arm, impulse));
}

// One number for each of the two points.
typedef struct per_point {
  lanes first, second;
} per_point;

INLINE per_point multiplied(coupling matrix, per_point by) {
  return (per_point){matrix.first * by.first + matrix.both * by.second,
                     matrix.both * by.first + matrix.second * by.second};
}

INLINE per_point choose_both(mask where, per_point yes, per_point no) {
  return (per_point){choose(where, yes.first, no.first), choose(where, yes.second, no.second)};
}

// Returns the normal impulses after which each point either has none or has stopped, and neither
// approaches. If rounding leaves no such case, they stay as they are.
INLINE per_point solve_both_points(const contact_constraint* contact, per_point old,
                                   per_point speeds) {
  per_point caused = multiplied(contact->response, old);
  per_point unchecked = {speeds.first - caused.first, speeds.second - caused.second};
  per_point both = multiplied(contact->inverse_response, unchecked);
  both = (per_point){-both.first, -both.second};
  lanes first = -contact->points[0].normal_mass * unchecked.first;
  lanes second = -contact->points[1].normal_mass * unchecked.second;

  // a later case overrides an earlier one
  per_point found =
      choose_both((unchecked.first >= 0) & (unchecked.second >= 0), (per_point){ZERO, ZERO}, old);
  found = choose_both((second >= 0) & (contact->response.both * second + unchecked.first >= 0),
                      (per_point){ZERO, second}, found);
  found = choose_both((first >= 0) & (contact->response.both * first + unchecked.second >= 0),
                      (per_point){first, ZERO}, found);
  return choose_both((both.first >= 0) & (both.second >= 0), both, found);
}

INLINE void solve_contact(contact_constraint* contact, const planar_mass* mass, motion* body) {
  contact_point* points = contact->points;
  motion moved = *body;
  EACH(i, 2) moved = solve_friction(contact, &points[i], mass, moved);

  per_point old = {points[0].normal_impulse, points[1].normal_impulse};
  per_point speeds = {dots(velocity_at(moved, points[0].arm), contact->normal),
                      dots(velocity_at(moved, points[1].arm), contact->normal)};
  per_point alone = {greater(old.first - points[0].normal_mass * speeds.first, ZERO), ZERO};
  per_point total =
      choose_both(contact->count == 2, solve_both_points(contact, old, speeds), alone);
  points[0].normal_impulse = total.first;
  points[1].normal_impulse = total.second;

  vectors first = times(total.first - old.first, contact->normal);
  vectors second = times(total.second - old.second, contact->normal);
  moved = pushed(moved, mass, sum_of(first, second),
                 crosses(points[0].arm, first) + crosses(points[1].arm, second));
  *body = choose_motion(contact->count > 0, moved, *body);
}

#endif  // SHOAL_PHYSICS_PLANAR_CONTACT_CONSTRAINT_H_
