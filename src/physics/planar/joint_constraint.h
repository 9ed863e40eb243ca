// The velocity constraint of a revolute joint: its motor, and then its pivot and any limit
// together.
//
// At a limit, three impulses keep the pivot together and the angle still. A limit may only push, so
// if its impulse would change sign, it is taken back and the pivot is solved alone. A joint between
// its limits is that same case with nothing to take back, so every lane runs the same code.

#ifndef SHOAL_PHYSICS_PLANAR_JOINT_CONSTRAINT_H_
#define SHOAL_PHYSICS_PLANAR_JOINT_CONSTRAINT_H_

#include "physics/planar/lane_vectors.h"

// The pivot's x and y, and the angle.
typedef struct triple {
  lanes x, y, angle;
} triple;

typedef struct joint_constraint {
  vectors arms[2];  // from each body's center of mass to the pivot
  lanes limit;      // as in planar_joint
  lanes motor_speed, max_motor_impulse;
  triple impulse;
  lanes motor_impulse;

  // The columns of the symmetric matrix that gives the relative velocity for an impulse.
  triple by_x, by_y, by_angle;
  triple cofactors;                    // of `by_x`
  lanes inverse_whole, inverse_pivot;  // of the determinants: the matrix's, and its upper 2 by 2's
} joint_constraint;

// The bodies that a joint acts on.
typedef struct jointed {
  motion* first;
  motion* second;
  const planar_mass* first_mass;
  const planar_mass* second_mass;
} jointed;

INLINE triple cross_triples(triple a, triple b) {
  return (triple){a.y * b.angle - a.angle * b.y, a.angle * b.x - a.x * b.angle,
                  a.x * b.y - a.y * b.x};
}

INLINE lanes dot_triples(triple a, triple b) {
  return a.x * b.x + a.y * b.y + a.angle * b.angle;
}

INLINE void prepare_joint(joint_constraint* joint, jointed bodies) {
  vectors a = joint->arms[0];
  vectors b = joint->arms[1];
  real linear = bodies.first_mass->inverse_mass + bodies.second_mass->inverse_mass;
  real turn_a = bodies.first_mass->inverse_inertia;
  real turn_b = bodies.second_mass->inverse_inertia;

  joint->by_angle =
      (triple){-a.y * turn_a - b.y * turn_b, a.x * turn_a + b.x * turn_b, splat(turn_a + turn_b)};
  joint->by_x = (triple){linear + a.y * a.y * turn_a + b.y * b.y * turn_b,
                         -a.y * a.x * turn_a - b.y * b.x * turn_b, joint->by_angle.x};
  joint->by_y =
      (triple){joint->by_x.y, linear + a.x * a.x * turn_a + b.x * b.x * turn_b, joint->by_angle.y};

  joint->cofactors = cross_triples(joint->by_y, joint->by_angle);
  joint->inverse_whole = inverse_of(dot_triples(joint->by_x, joint->cofactors));
  joint->inverse_pivot = inverse_of(joint->by_x.x * joint->by_y.y - joint->by_x.y * joint->by_x.y);
}

// Applies an impulse to the second body and its opposite to the first, given its moment about each.
INLINE void push_both(jointed bodies, vectors impulse, lanes on_first, lanes on_second) {
  planar_mass opposite = {-bodies.first_mass->inverse_mass, -bodies.first_mass->inverse_inertia};
  *bodies.first = pushed(*bodies.first, &opposite, impulse, on_first);
  *bodies.second = pushed(*bodies.second, bodies.second_mass, impulse, on_second);
}

// Applies the impulses that the joint starts with.
INLINE void warm_start_joint(const joint_constraint* joint, jointed bodies) {
  vectors impulse = {joint->impulse.x, joint->impulse.y};
  push_both(bodies, impulse,
            crosses(joint->arms[0], impulse) + joint->motor_impulse + joint->impulse.angle,
            crosses(joint->arms[1], impulse) + joint->motor_impulse + joint->impulse.angle);
}

INLINE void solve_motor(joint_constraint* joint, real inertia, jointed bodies) {
  lanes excess = bodies.second->spin - bodies.first->spin - joint->motor_speed;
  lanes total = bounded(joint->motor_impulse - inertia * excess, joint->max_motor_impulse);
  lanes impulse = total - joint->motor_impulse;
  joint->motor_impulse = total;
  bodies.first->spin -= bodies.first_mass->inverse_inertia * impulse;
  bodies.second->spin += bodies.second_mass->inverse_inertia * impulse;
}

// Returns the impulse that stops a relative velocity, by Cramer's rule.
INLINE triple stop_all(const joint_constraint* joint, triple drift) {
  lanes factor = -joint->inverse_whole;
  return (triple){factor * dot_triples(drift, joint->cofactors),
                  factor * dot_triples(joint->by_x, cross_triples(drift, joint->by_angle)),
                  factor * dot_triples(joint->by_x, cross_triples(joint->by_y, drift))};
}

// Returns the impulse that takes back the limit's, and stops the pivot alone.
INLINE triple stop_pivot(const joint_constraint* joint, triple drift) {
  lanes x = joint->impulse.angle * joint->by_angle.x - drift.x;
  lanes y = joint->impulse.angle * joint->by_angle.y - drift.y;
  return (triple){joint->inverse_pivot * (joint->by_y.y * x - joint->by_y.x * y),
                  joint->inverse_pivot * (joint->by_x.x * y - joint->by_x.y * x),
                  -joint->impulse.angle};
}

INLINE void solve_pivot(joint_constraint* joint, jointed bodies) {
  motion first = *bodies.first;
  vectors at_second = velocity_at(*bodies.second, joint->arms[1]);
  triple drift = {at_second.x - first.velocity.x + first.spin * joint->arms[0].y,
                  at_second.y - first.velocity.y - first.spin * joint->arms[0].x,
                  bodies.second->spin - first.spin};

  triple held = stop_all(joint, drift);
  triple loose = stop_pivot(joint, drift);
  mask is_loose = (joint->limit == 0) | (joint->limit * (joint->impulse.angle + held.angle) < 0);
  vectors impulse = {choose(is_loose, loose.x, held.x), choose(is_loose, loose.y, held.y)};
  lanes torque = choose(is_loose, loose.angle, held.angle);

  joint->impulse = (triple){joint->impulse.x + impulse.x, joint->impulse.y + impulse.y,
                            joint->impulse.angle + torque};
  push_both(bodies, impulse, crosses(joint->arms[0], impulse) + torque,
            crosses(joint->arms[1], impulse) + torque);
}

#endif  // SHOAL_PHYSICS_PLANAR_JOINT_CONSTRAINT_H_
