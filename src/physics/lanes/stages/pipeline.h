// The stages in order: the functions of a lanes_pipeline. Each file in builds/ includes this once.

#ifndef SHOAL_PHYSICS_LANES_STAGES_PIPELINE_H_
#define SHOAL_PHYSICS_LANES_STAGES_PIPELINE_H_

#include "physics/lanes/stages/fluid.h"
#include "physics/lanes/stages/force_view.h"
#include "physics/lanes/stages/integrators.h"
#include "physics/lanes/stages/masses.h"
#include "physics/lanes/stages/pairs.h"
#include "physics/lanes/stages/transfer.h"

//-------------------------------------------- physics --------------------------------------------

static void place(lanes_work* work) {
  place_dofs(work);
  move_links(work);
  if (work->model->num_tendons) measure_tendons(work);
  if (work->is_fresh || work->model->has_servos) actuate(work);
}

static void list_rows(lanes_work* work) {
  work->pass++;
  work->num_rows = work->num_slots = 0;
  work->slots_used = ZERO;
  work->has_contact = NOWHERE;
  place_shapes(work);
  list_limits(work);
  list_floor_contacts(work);
  if (work->model->num_tendon_limits) list_tendon_limits(work);
  if (work->model->num_pairs) list_pair_contacts(work);
}

static void forward(lanes_work* work) {
  place(work);
  weigh_links(work);
#if !LANES_PLANAR
  if (work->model->has_fluid) add_drag(work);
#endif
  sum_forces(work);
  list_rows(work);
  solve(work);
  work->is_fresh = false;
}

static void step(lanes_work* work, int count) {
  for (int i = 0; i < count; i++) {
    forward(work);
    for (int k = 0; k < work->model->nv; k++) check_bounded(work, work->qacc[k]);
    if (!work->model->is_rk4) {
      finish_euler(work);
      continue;
    }
    begin_rk4(work);
    for (int stage = 0; stage < RK4_STAGES; stage++) {
      if (stage) forward(work);
      finish_rk4_stage(work, stage);
    }
  }
}

static unsigned find_contacts(lanes_work* work) {
  place(work);
  list_rows(work);
  return mask_bits(work->has_contact);
}

static void derive(lanes_work* work, unsigned arrays, const lanes_view* view) {
  enum {
    OF_BODIES = LANES_BIT(xpos) | LANES_BIT(xipos) | LANES_BIT(xmat),
    OF_GEOMS = LANES_BIT(geom_xpos) | LANES_BIT(geom_xmat),
    ABOUT_CENTRES = LANES_BIT(cinert) | LANES_BIT(cvel) | LANES_BIT(cfrc_ext),
  };
  viewer self = {work, view};
  if (arrays & (OF_BODIES | OF_GEOMS | LANES_BIT(site_xpos))) find_origin(&self);
  if (arrays & OF_BODIES) view_bodies(&self, arrays);
  if (arrays & LANES_BIT(site_xpos)) view_sites(&self);
  if (arrays & LANES_BIT(subtree_linvel)) view_subtree_velocities(&self);
  if (arrays & (LANES_BIT(ten_length) | LANES_BIT(ten_velocity))) view_tendons(&self);
  if (arrays & LANES_BIT(qfrc_constraint)) view_constraint_forces(&self);
  if (arrays & LANES_TOUCH) view_touch_sensors(&self);
  for (int i = 0; arrays & LANES_BIT(qfrc_actuator) && i < work->model->nv; i++) {
    put(&self, LANES_qfrc_actuator, i, work->actuation[i]);
  }
#if !LANES_PLANAR
  if (arrays & OF_GEOMS) view_geoms(&self, arrays);
  if (arrays & LANES_BIT(sensordata)) view_motion_sensors(&self);
  if (arrays & ABOUT_CENTRES) find_centres(&self);
  if (arrays & LANES_BIT(cinert)) view_inertias(&self);
  if (arrays & LANES_BIT(cvel)) view_velocities(&self);
  if (arrays & LANES_BIT(cfrc_ext)) view_contact_forces(&self);
#endif
}

//-------------------------------------- opening and loading --------------------------------------

// The world drifts at minus gravity, and so does a link that only carries or a free joint move.
static void take_new_values(lanes_work* work) {
  const lanes* gravity = work->varied[LANES_gravity];
  for (int k = 0; k < work->model->links[0].end_child; k++) {
    EACH(i, DIMS) {
      work->links[k].drift.at[TURNS + i] =
          work->model->has_gravity ? -gravity[world_axis(i)] : ZERO;
    }
  }
  merge_bodies(work);
  weigh_dofs(work);
#if !LANES_PLANAR
  if (work->model->has_fluid) size_boxes(work);
#endif
  work->has_new_values = false;
}

static void load(lanes_work* work, const double* const* states, const double* const* controls) {
  if (work->has_new_values) take_new_values(work);
  work->is_unstable = work->is_crowded = work->is_stiff = work->is_unsettled = NOWHERE;
  work->is_fresh = true;
  load_states(work, states);
  load_controls(work, controls);
}

// Sets what no stage changes: the frames of the world and of links that only carries move, the axes
// of carries and spins, and where each row acts.
static void set_constants(lanes_work* work) {
  const lanes_model* model = work->model;
  for (int i = 0; i < model->links[0].end_child; i++) work->links[i].pose.turn = no_rotation();
  for (int i = 0; i < model->nv; i++) {
    const lanes_dof* dof = &model->dofs[i];
    work->dofs[i].axis = join((angular){{ZERO}}, constant_vec(&dof->axis));
  }
#if !LANES_PLANAR
  for (int i = 1; i < model->num_trees; i++) {
    for (int k = 0; k < 3 && first_spin(model, i) >= 0; k++) {
      work->dofs[first_spin(model, i) + k].axis = join(no_rotation().axes[k], (vec){{ZERO}});
    }
  }
#endif
  for (int i = 0; i < model->num_limits; i++) {
    int dof = work->limits[i].index = model->limits[i].index;
    work->limits[i].own.link = model->bodies[model->dofs[dof].body].link;
  }
  for (int i = 0; i < model->num_floor_points; i++) {
    const lanes_shape* shape = &model->shapes[model->floor_points[i].shape];
    work->floors[i].link = shape->link;
    work->floors[i].body = shape->body;
    EACH(k, FLOOR_ROWS) work->floors[i].rows[k].link = shape->link;
  }
}

static lanes_work* open_work(const lanes_model* model) {
  lanes_work* work = allocate_work(model);
  if (!work) return NULL;
  set_constants(work);
  for (int i = 0; i < LANES_NUM_VARIED; i++) {
    for (size_t l = 0; l < WIDTH; l++) vary(work, l, (lanes_varied)i, model->varied[i].values);
  }
  return work;
}

static void close_work(lanes_work* work) {
  if (work) free(work->block);
}

#define LANES_PIPELINE \
  { WIDTH, open_work, close_work, vary, load, step, forward, place, find_contacts, derive, store }

#endif  // SHOAL_PHYSICS_LANES_STAGES_PIPELINE_H_
