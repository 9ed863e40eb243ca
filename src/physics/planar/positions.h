// Moving the bodies, and then pushing them back onto their constraints.
//
// Velocities that keep to the constraints still let errors grow, as bodies turn. So each constraint
// in turn moves its bodies directly, by nonlinear Gauss-Seidel, until all errors are within the
// slop.

#ifndef SHOAL_PHYSICS_PLANAR_POSITIONS_H_
#define SHOAL_PHYSICS_PLANAR_POSITIONS_H_

#include "physics/planar/contacts.h"

// Moves a body's place along its velocity, which is first cut down if it is extreme. Its pose is
// then out of date.
void shoal_planar_integrate(planar_body* body, float seconds);

static inline void update_pose(const planar_body_spec* spec, planar_body* body) {
  body->pose = pose_about(body->place.center, rotation_by(body->place.angle), spec->mass.center);
}

// Corrects the places of all the bodies and updates their poses. Returns whether that succeeded.
bool shoal_planar_correct_all(const planar_model* model, planar_world* world);

// Pushes one body out of the pieces that it touches at an impact, and updates its pose.
void shoal_planar_correct_impact(const planar_body_spec* spec, planar_body* body,
                                 const planar_touching* touching);

#endif  // SHOAL_PHYSICS_PLANAR_POSITIONS_H_
