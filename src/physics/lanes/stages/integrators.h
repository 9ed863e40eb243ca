// The parts of MuJoCo's Euler and RK4 integrators that lie between their forward passes.

#ifndef SHOAL_PHYSICS_LANES_STAGES_INTEGRATORS_H_
#define SHOAL_PHYSICS_LANES_STAGES_INTEGRATORS_H_

#include "physics/lanes/stages/articulated.h"

#if !LANES_PLANAR
// Returns a unit quaternion after a turn by a rotation vector in the body's axes.
INLINE quat turned(quat from, vec by) {
  // Up to a quarter turn, series in the squared angle need no root or quotient. They are the usual
  // case, and the next kinematics waits for them.
  lanes square = (real)0.25 * dot(by, by);
  quat turn = {1 + square * polynomial(square, cosine_terms),
               times(by, (real)0.5 + (real)0.5 * square * polynomial(square, sine_terms))};
  mask is_large = square > (real)0.6;
  if (any(is_large)) {
    angle half = sine_cosine(root(square));
    turn.w = choose(is_large, half.cos, turn.w);
    turn.xyz = choose_vec(is_large, times(by, (real)0.5 * half.sin / root(square)), turn.xyz);
  }
  return quat_times(from, turn);
}
#endif

//--------------------------------------------- Euler ---------------------------------------------

// Finds what implicit damping B takes from qacc, in `solution`: (M + h B)^-1 h B qacc.
INLINE void solve_damping(lanes_work* work, real timestep) {
  for (int i = 0; i < work->model->nv; i++) {
    lanes damping = timestep * work->varied[LANES_dof_damping][i];
    work->diagonal[i] = work->armature[i] + damping;
    work->load[i] = damping * work->qacc[i];
  }
  turn_spins(work, work->load, TO_WORLD_AXES);
  eliminate_inertia(work);
  substitute(work, work->partial, work->solution);
  turn_spins(work, work->solution, TO_BODY_AXES);
}

// Advances the velocity, and then the position with the new velocity.
STAGE void finish_euler(lanes_work* work) {
  const lanes_model* model = work->model;
  real timestep = constant(model->timestep);
  if (work->is_damped) solve_damping(work, timestep);
  for (int i = 0; i < model->nv; i++) {
    dof_work* dof = &work->dofs[i];
    dof->velocity +=
        timestep * (work->is_damped ? work->qacc[i] - work->solution[i] : work->qacc[i]);
    dof->moved += timestep * dof->velocity;
  }
#if !LANES_PLANAR
  for (int i = 1; i < model->num_trees; i++) {
    int spin = first_spin(model, i);
    if (spin < 0) continue;
    quat* orientation = &work->trees[i].orientation;
    *orientation =
        turned(normalised(*orientation), times(spin_velocity(&work->dofs[spin]), splat(timestep)));
  }
#endif
}

//---------------------------------------------- RK4 ----------------------------------------------

enum { RK4_STAGES = 4 };

STAGE void begin_rk4(lanes_work* work) {
  for (int i = 0; i < work->model->nv; i++) {
    dof_work* dof = &work->dofs[i];
    dof->first_moved = dof->moved;
    dof->first_velocity = dof->velocity;
    dof->velocity_sum = dof->acceleration_sum = ZERO;
  }
#if !LANES_PLANAR
  for (int i = 1; i < work->model->num_trees; i++) {
    work->trees[i].first_orientation = normalised(work->trees[i].orientation);
    work->trees[i].stage_turn = (vec){{ZERO}};
  }
#endif
}

#if !LANES_PLANAR
// Replaces each free joint's angular velocity w by the rate of the rotation vector t that leads
// from the step's start: w + t x w / 2 + c t x (t x w), with c = (1 - |t|/2 cot(|t|/2)) / |t|^2.
INLINE void correct_spins(lanes_work* work) {
  for (int i = 1; i < work->model->num_trees; i++) {
    int spin = first_spin(work->model, i);
    if (spin < 0) continue;
    vec turn = work->trees[i].stage_turn;
    lanes square = dot(turn, turn);
    lanes factor =
        (real)(1. / 12) +
        square * ((real)(1. / 720) + square * ((real)(1. / 30240) + square * (real)(1. / 1209600)));
    mask is_large = square > (real)0.04;  // too large for the series
    if (any(is_large)) {
      lanes half = (real)0.5 * root(square);
      angle own = sine_cosine(half);
      lanes least = half - nearest_whole(half * (1 / PI)) * PI;  // the short way round
      turn = choose_vec(is_large, times(turn, least / half), turn);
      lanes exact = only(least != 0, (1 - least * own.cos / own.sin) / (4 * least * least));
      factor = choose(is_large, exact, factor);
    }

    vec velocity = spin_velocity(&work->dofs[spin]);
    vec once = cross(turn, velocity);
    vec rate =
        plus(plus(velocity, times(once, splat((real)0.5))), times(cross(turn, once), factor));
    EACH(k, 3) work->dofs[spin + k].velocity = rate.at[k];
  }
}
#endif

// Moves from the step's start to the next stage with this stage's rates, or after the last stage to
// the step's end with the mean rates.
STAGE void finish_rk4_stage(lanes_work* work, int stage) {
  static const real weights[RK4_STAGES] = {(real)(1. / 6), (real)(1. / 3), (real)(1. / 3),
                                           (real)(1. / 6)};
  const lanes_model* model = work->model;
  bool is_last = stage == RK4_STAGES - 1;
  real time = constant(model->timestep) * (stage < 2 ? (real)0.5 : 1);
#if !LANES_PLANAR
  if (model->corrects_rotations && stage) correct_spins(work);
#endif

  lanes* moves = work->scratch;
  for (int i = 0; i < model->nv; i++) {
    dof_work* dof = &work->dofs[i];
    dof->velocity_sum += weights[stage] * dof->velocity;
    dof->acceleration_sum += weights[stage] * work->qacc[i];
    moves[i] = time * (is_last ? dof->velocity_sum : dof->velocity);
    dof->moved = dof->first_moved + moves[i];
    dof->velocity = dof->first_velocity + time * (is_last ? dof->acceleration_sum : work->qacc[i]);
  }
#if !LANES_PLANAR
  for (int i = 1; i < model->num_trees; i++) {
    int spin = first_spin(model, i);
    if (spin < 0) continue;
    tree_work* tree = &work->trees[i];
    tree->stage_turn = load_vec(moves + spin);
    tree->orientation = turned(tree->first_orientation, tree->stage_turn);
  }
#endif
}

#endif  // SHOAL_PHYSICS_LANES_STAGES_INTEGRATORS_H_
