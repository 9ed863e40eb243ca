// What follows from the model's values in each lane. It is computed again only when they change.

#ifndef SHOAL_PHYSICS_LANES_STAGES_MASSES_H_
#define SHOAL_PHYSICS_LANES_STAGES_MASSES_H_

#include "physics/lanes/stages/work.h"

// Returns the sum of a body's principal moments of inertia, with a weight for each.
INLINE lanes principal_sum(const lanes_work* work, int body, const real weights[3]) {
  const lanes* moments = work->varied[LANES_body_inertia] + 3 * (size_t)body;
  return moments[0] * weights[0] + moments[1] * weights[1] + moments[2] * weights[2];
}

// Returns a body's moment of inertia about its centre of mass, in its link's axes.
INLINE rotary body_rotary(const lanes_work* work, int body) {
  const lanes_vector* axes = work->model->bodies[body].inertial.axes;
  rotary result;
  EACH(i, TURNS)
    EACH(k, i + 1) {
      int first = LANES_PLANAR ? 1 : i;
      int second = LANES_PLANAR ? 1 : k;
      real weights[3];
      EACH(n, 3) weights[n] = constant(axes[n].at[first]) * constant(axes[n].at[second]);
      result.at[lower(i, k)] = principal_sum(work, body, weights);
    }
  return result;
}

// Merges the bodies of each link into one mass, centre and moment of inertia.
STAGE void merge_bodies(lanes_work* work) {
  const lanes_model* model = work->model;
  const lanes* masses = work->varied[LANES_body_mass];
  for (int i = 0; i < model->num_links; i++) {
    work->links[i].mass = ZERO;
    work->links[i].own_centre = (vec){{ZERO}};
    work->links[i].own_inertia = (rotary){{ZERO}};
  }
  for (int i = 1; i < model->num_bodies; i++) {
    link_work* link = &work->links[model->bodies[i].link];
    vec centre = constant_vec(&model->bodies[i].inertial.position);
    link->mass += masses[i];
    link->own_centre = plus(link->own_centre, times(centre, masses[i]));
  }
  for (int i = 0; i < model->num_links; i++) {
    link_work* link = &work->links[i];
    link->own_centre = times(link->own_centre, only(link->mass > 0, 1 / link->mass));
  }
  for (int i = 1; i < model->num_bodies; i++) {
    link_work* link = &work->links[model->bodies[i].link];
    vec arm = minus(constant_vec(&model->bodies[i].inertial.position), link->own_centre);
    rotary own = shifted(body_rotary(work, i), arm, times(arm, masses[i]));
    EACH(k, TRIANGLE(TURNS)) link->own_inertia.at[k] += own.at[k];
  }
}

// Sets each dof's armature, and notes which of the optional terms some lane needs.
STAGE void weigh_dofs(lanes_work* work) {
  const lanes_model* model = work->model;
  work->is_damped = work->has_spin_inertia = work->has_spin_spring = false;
  for (int i = 0; i < model->nv; i++) {
    const lanes_dof* dof = &model->dofs[i];
    work->armature[i] = work->varied[LANES_dof_armature][i];
    if (dof->is_simple) {
      real shares[3];
      EACH(k, 3) shares[k] = constant(dof->principal_share.at[k]);
      bool turns = dof->motion == LANES_HINGE || dof->motion == LANES_SPIN;
      lanes own =
          turns ? principal_sum(work, dof->body, shares) : work->varied[LANES_body_mass][dof->body];
      work->armature[i] = constant(dof->simple_inertia) - own;
    }

    bool is_damped = any(work->varied[LANES_dof_damping][i] != 0);
    work->is_damped |= is_damped && model->has_euler_damping;
    if (dof->motion != LANES_SPIN) continue;
    work->has_spin_inertia |= is_damped || any(work->armature[i] != 0);
    work->has_spin_spring |= any(work->varied[LANES_jnt_stiffness][dof->joint] != 0);
  }
}

#endif  // SHOAL_PHYSICS_LANES_STAGES_MASSES_H_
