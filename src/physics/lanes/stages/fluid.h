// MuJoCo's inertia-box model of a fluid, which only the 3D stages have.
//
// Each body is the uniform box that has its mass and moments of inertia. With the sides s, their
// mean d, the viscosity n and the density p, the drag along or about its axis i is
//
//   force  = -(3 pi d n  + p s_j s_k |v_i| / 2) v_i
//   torque = -(pi d^3 n  + p s_i (s_j^4 + s_k^4) |w_i| / 64) w_i

#ifndef SHOAL_PHYSICS_LANES_STAGES_FLUID_H_
#define SHOAL_PHYSICS_LANES_STAGES_FLUID_H_

#include "physics/lanes/stages/kinematics.h"

#if !LANES_PLANAR

STAGE void size_boxes(lanes_work* work) {
  const lanes_model* model = work->model;
  for (int i = 1; i < model->num_bodies; i++) {
    lanes mass = work->varied[LANES_body_mass][i];
    const lanes* moments = work->varied[LANES_body_inertia] + 3 * (size_t)i;
    lanes sides[3], fourths[3];
    EACH(k, 3) {
      lanes excess = moments[(k + 1) % 3] + moments[(k + 2) % 3] - moments[k];
      lanes square = only(mass >= MINVAL, 6 * greater(splat(MINVAL), excess) / mass);
      sides[k] = root(square);
      fourths[k] = square * square;
    }

    drag_work* drag = &work->drags[i];
    lanes mean = (sides[0] + sides[1] + sides[2]) / 3;
    drag->viscous[0] = PI * constant(model->viscosity) * (mean * mean * mean);
    drag->viscous[1] = 3 * PI * constant(model->viscosity) * mean;
    EACH(k, 3) {
      real density = constant(model->density);
      drag->dense.at[k] = density * sides[k] * (fourths[(k + 1) % 3] + fourths[(k + 2) % 3]) / 64;
      drag->dense.at[3 + k] = density * sides[(k + 1) % 3] * sides[(k + 2) % 3] / 2;
    }
  }
}

// Adds to each link's bias the wrench that overcomes its bodies' drag.
STAGE void add_drag(lanes_work* work) {
  const lanes_model* model = work->model;
  for (int i = 1; i < model->num_bodies; i++) {
    const lanes_body* body = &model->bodies[i];
    if (!body->link) continue;
    link_work* link = &work->links[body->link];
    vec centre = point_in(&link->pose, &body->inertial.position);
    rotation axes = compose(&link->pose.turn, &body->inertial);
    spatial velocity = world_velocity(work, body->link);
    vec flow = minus(motion_at(velocity, centre), constant_vec(&model->wind));

    spatial own = join(unrotate(&axes, angular_part(velocity)), unrotate(&axes, flow));
    const drag_work* drag = &work->drags[i];
    EACH(k, 6) own.at[k] *= drag->viscous[k / 3] + drag->dense.at[k] * magnitude(own.at[k]);

    vec force = rotate(&axes, linear_part(own));
    angular torque = plus(rotate(&axes, angular_part(own)), moment(centre, force));
    link->bias = spatial_plus(link->bias, join(torque, force));
  }
}

#endif  // !LANES_PLANAR

#endif  // SHOAL_PHYSICS_LANES_STAGES_FLUID_H_
