// The forces on the dofs that need no solver: those of actuators, springs and dampers.

#ifndef SHOAL_PHYSICS_LANES_STAGES_FORCES_H_
#define SHOAL_PHYSICS_LANES_STAGES_FORCES_H_

#include "physics/lanes/stages/work.h"

INLINE lanes qpos_of(const lanes_work* work, int dof) {
  return work->dofs[dof].position + constant(work->model->dofs[dof].rest);
}

STAGE void measure_tendons(lanes_work* work) {
  const lanes_model* model = work->model;
  for (int i = 0; i < model->num_tendons; i++) {
    tendon_work own = {ZERO};
    for (int wrap = model->tendons[i].first_wrap; wrap < model->tendons[i].end_wrap; wrap++) {
      int dof = model->wrap_dofs[wrap];
      own.length += work->varied[LANES_wrap_prm][wrap] * qpos_of(work, dof);
      own.velocity += work->varied[LANES_wrap_prm][wrap] * work->dofs[dof].velocity;
    }
    work->tendons[i] = own;
  }
}

// Adds a force along a tendon to an array by dof.
INLINE void pull_tendon(const lanes_work* work, int index, lanes force, lanes* values) {
  const lanes_tendon* tendon = &work->model->tendons[index];
  for (int wrap = tendon->first_wrap; wrap < tendon->end_wrap; wrap++) {
    values[work->model->wrap_dofs[wrap]] += work->varied[LANES_wrap_prm][wrap] * force;
  }
}

// qfrc_actuator = gear * (gain * control + bias . (1, gear * length, gear * velocity))
STAGE void actuate(lanes_work* work) {
  const lanes_model* model = work->model;
  for (int i = 0; i < model->nv; i++) work->actuation[i] = ZERO;
  for (int i = 0; i < model->num_actuators; i++) {
    const lanes_actuator* actuator = &model->actuators[i];
    int target = actuator->target;
    lanes gear = work->varied[LANES_actuator_gear][i];
    lanes force = constant(actuator->gain) * work->controls[i];
    if (model->has_servos) {
      bool is_tendon = actuator->is_on_tendon;
      lanes length = is_tendon ? work->tendons[target].length : qpos_of(work, target);
      lanes velocity = is_tendon ? work->tendons[target].velocity : work->dofs[target].velocity;
      force += constant(actuator->bias[0]) + constant(actuator->bias[1]) * gear * length +
               constant(actuator->bias[2]) * gear * velocity;
    }
    force = gear * clamp_to(force, &actuator->force);
    if (actuator->is_on_tendon) {
      pull_tendon(work, target, force, work->actuation);
    } else {
      work->actuation[target] += force;
    }
  }
  for (int i = 0; i < model->nv; i++) {
    work->actuation[i] = clamp_to(work->actuation[i], &model->dofs[i].actuation);
  }
}

#if !LANES_PLANAR
// Returns the rotation vector of a unit quaternion, the short way round.
INLINE vec rotation_vector(quat q) {
  lanes sin = root(dot(q.xyz, q.xyz));
  lanes cos = magnitude(q.w);

  // the arctangent, by adding the sine of what is left; each round cubes the error
  lanes half = sin;
  for (int i = 0; i < 4; i++) {
    angle guess = sine_cosine(half);
    half += sin * guess.cos - cos * guess.sin;
  }
  lanes scale = only(sin > MINVAL, (half + half) / sin);
  return times(q.xyz, choose(q.w < 0, -scale, scale));
}

STAGE void add_spin_springs(lanes_work* work) {
  const lanes_model* model = work->model;
  for (int i = 1; i < model->num_trees; i++) {
    int spin = first_spin(model, i);
    if (spin < 0) continue;
    const lanes_number* rest = model->trees[i].spring_quat;
    quat undo = {splat(constant(rest[0]))};
    EACH(k, 3) undo.xyz.at[k] = splat(-constant(rest[k + 1]));
    vec twist = rotation_vector(quat_times(undo, normalised(work->trees[i].orientation)));
    lanes stiffness = work->varied[LANES_jnt_stiffness][model->dofs[spin].joint];
    store_vec(work->force + spin, minus(load_vec(work->force + spin), times(twist, stiffness)));
  }
}
#endif

// force = qfrc_actuator - stiffness * (qpos - qpos_spring) - damping * qvel, and so for tendons.
STAGE void sum_forces(lanes_work* work) {
  const lanes_model* model = work->model;
  const lanes* stiffness = work->varied[LANES_jnt_stiffness];
  const lanes* damping = work->varied[LANES_dof_damping];
  for (int i = 0; i < model->nv; i++) {
    const lanes_dof* dof = &model->dofs[i];
    lanes force = work->actuation[i] - damping[i] * work->dofs[i].velocity;
    if (dof->motion != LANES_SPIN) {
      force -= stiffness[dof->joint] * (work->dofs[i].position - constant(dof->spring));
    }
    work->force[i] = force;
  }

  for (int i = 0; i < model->num_tendons; i++) {
    const lanes_tendon* tendon = &model->tendons[i];
    const tendon_work* own = &work->tendons[i];
    lanes stretch = own->length - clamp_to(own->length, &tendon->slack);
    lanes pull = constant(tendon->stiffness) * stretch + constant(tendon->damping) * own->velocity;
    pull_tendon(work, i, -pull, work->force);
  }
#if !LANES_PLANAR
  if (work->has_spin_spring) add_spin_springs(work);
#endif
  turn_spins(work, work->force, TO_WORLD_AXES);
}

#endif  // SHOAL_PHYSICS_LANES_STAGES_FORCES_H_
