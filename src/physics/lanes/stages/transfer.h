// Moving envs between their own arrays and the lanes.

#ifndef SHOAL_PHYSICS_LANES_STAGES_TRANSFER_H_
#define SHOAL_PHYSICS_LANES_STAGES_TRANSFER_H_

#include "physics/lanes/stages/work.h"

// Returns one entry of each lane's array, less a constant that is taken off in float64.
INLINE lanes gather(const double* const* arrays, int index, double less) {
  lanes values = ZERO;
  EACH(l, WIDTH) LANE(values, l) = (real)(arrays[l][index] - less);
  return values;
}

// Adding 0 makes -0 into 0, as a zero's sign may come from the work that was done for another lane.
INLINE void scatter(double* const* arrays, int index, lanes values) {
  values += 0;
  EACH(l, WIDTH) arrays[l][index] = LANE(values, l);
}

static void vary(lanes_work* work, size_t lane, lanes_varied array, const double* values) {
  size_t stride = (size_t)work->model->varied[array].stride;
  for (size_t i = 0; i < (size_t)work->model->varied[array].count; i++) {
    LANE(work->varied[array][i], lane) = (real)values[i * stride];
  }
  work->has_new_values |= array != LANES_geom_pos && array != LANES_wrap_prm;
}

STAGE void load_states(lanes_work* work, const double* const* states) {
  const lanes_model* model = work->model;
  EACH(l, WIDTH) work->states[l] = states[l];
  for (int i = 0; i < model->nv; i++) {
    dof_work* dof = &work->dofs[i];
    dof->start = gather(states, model->dofs[i].qpos, model->dofs[i].rest.f64);
    dof->moved = ZERO;
    dof->velocity = gather(states, model->nq + i, 0);
    work->qacc[i] = gather(states, model->nq + model->nv + i, 0);
  }
#if !LANES_PLANAR
  for (int i = 1; i < model->num_trees; i++) {
    if (first_spin(model, i) < 0) continue;
    int first = model->dofs[first_spin(model, i)].qpos;
    quat* orientation = &work->trees[i].orientation;
    orientation->w = gather(states, first, 0);
    EACH(k, 3) orientation->xyz.at[k] = gather(states, first + 1 + k, 0);
  }
#endif
}

INLINE void check_bounded(lanes_work* work, lanes value) {
  mask is_bounded = magnitude(value) <= MAXVAL;
  work->is_unstable |= ~is_bounded;
}

STAGE void load_controls(lanes_work* work, const double* const* controls) {
  for (int i = 0; i < work->model->num_actuators; i++) {
    work->controls[i] = clamp_to(gather(controls, i, 0), &work->model->actuators[i].control);
    check_bounded(work, work->controls[i]);
  }
}

static void store(const lanes_work* work, double* const* states, lanes_outcome* outcomes) {
  const lanes_model* model = work->model;
  for (int i = 0; i < model->nv; i++) {
    const dof_work* dof = &work->dofs[i];
    int qpos = model->dofs[i].qpos;
    if (model->dofs[i].motion != LANES_SPIN) {
      lanes moved = dof->moved + 0;
      EACH(l, WIDTH) states[l][qpos] = work->states[l][qpos] + LANE(moved, l);
    }
    scatter(states, model->nq + i, dof->velocity);
    scatter(states, model->nq + model->nv + i, work->qacc[i]);
  }
#if !LANES_PLANAR
  for (int i = 1; i < model->num_trees; i++) {
    if (first_spin(model, i) < 0) continue;
    int first = model->dofs[first_spin(model, i)].qpos;
    scatter(states, first, work->trees[i].orientation.w);
    EACH(k, 3) scatter(states, first + 1 + k, work->trees[i].orientation.xyz.at[k]);
  }
#endif

  // of several faults, the later in this list are the likelier causes
  mask faults[] = {[LANES_UNSETTLED] = work->is_unsettled,
                   [LANES_UNSTABLE] = work->is_unstable,
                   [LANES_CROWDED] = work->is_crowded,
                   [LANES_STIFF] = work->is_stiff};
  EACH(l, WIDTH) outcomes[l] = LANES_OK;
  for (lanes_outcome fault = LANES_OK + 1; fault <= LANES_STIFF; fault++) {
    for (unsigned bits = mask_bits(faults[fault]); bits; bits &= bits - 1) {
      outcomes[__builtin_ctz(bits)] = fault;
    }
  }
}

#endif  // SHOAL_PHYSICS_LANES_STAGES_TRANSFER_H_
