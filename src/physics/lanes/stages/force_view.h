// mjData's arrays of constraint forces, from the last solve.

#ifndef SHOAL_PHYSICS_LANES_STAGES_FORCE_VIEW_H_
#define SHOAL_PHYSICS_LANES_STAGES_FORCE_VIEW_H_

#include "physics/lanes/stages/solver.h"
#include "physics/lanes/stages/view.h"

// Returns the force of the floor at a contact. Its vertical part is the normal force.
INLINE vec floor_force(const floor_work* contact) {
  lanes forces[FLOOR_ROWS];
  EACH(k, FLOOR_ROWS) forces[k] = row_force(&contact->rows[k]);
  return sum_edges(contact, forces);
}

// qfrc_constraint = J' lambda. A floor contact's wrench acts on every dof from its link up.
STAGE void view_constraint_forces(const viewer* self) {
  lanes_work* work = self->work;
  const lanes_model* model = work->model;
  lanes* sum = work->scratch;
  for (int i = 0; i < model->nv; i++) sum[i] = ZERO;
  for (int i = 0; i < work->num_limits; i++) {
    const limit_work* limit = work->listed_limits[i];
    sum[limit->index] += limit->sign * row_force(&limit->own);
  }
  for (int i = 0; i < work->num_floors; i++) {
    const floor_work* contact = work->listed_floors[i];
    spatial wrench = wrench_at(contact->point, floor_force(contact));
    for (int link = contact->link; link; link = model->links[link].parent) {
      for (int k = model->links[link].first_dof; k < model->links[link].end_dof; k++) {
        sum[k] += spatial_dot(work->dofs[k].axis, wrench);
      }
    }
  }
  for (int i = 0; i < work->num_slots; i++) {
    add_by_dof(work, sum, row_force(&work->slots[i].own), work->slots[i].jacobian);
  }
  turn_spins(work, sum, TO_BODY_AXES);
  for (int i = 0; i < model->nv; i++) put(self, LANES_qfrc_constraint, i, sum[i]);
}

// Returns 1 where a slot's force acts on a body, -1 where its reaction does, and otherwise 0.
INLINE lanes side_of(const slot_work* slot, int body) {
  return only(slot->bodies[1] == (real)body, splat(1)) -
         only(slot->bodies[0] == (real)body, splat(1));
}

// Returns whether a ray starts inside a sphere at the origin, or meets it.
INLINE mask meets_sphere(vec start, vec direction, real radius) {
  lanes outside = dot(start, start) - radius * radius;
  lanes along = dot(start, direction);
  return (outside < 0) | ((along < 0) & (along * along > outside));
}

// A touch sensor sums the normal forces of its body's contacts from whose points the normal, going
// away from the body, meets its site.
STAGE void view_touch_sensors(const viewer* self) {
  const lanes_work* work = self->work;
  for (int i = 0; i < work->model->num_sensors; i++) {
    const lanes_sensor* sensor = &work->model->sensors[i];
    if (sensor->type != LANES_SENS_TOUCH) continue;
    const lanes_marker* site = &work->model->sites[sensor->site];
    vec centre = point_on(work, site->body, &site->frame.position);
    real radius = constant(sensor->radius);

    lanes sum = ZERO;
    for (int k = 0; k < work->num_floors; k++) {
      const floor_work* contact = work->listed_floors[k];
      if (contact->body != site->body) continue;
      vec down = {{ZERO}};
      down.at[UP] = splat(-1);
      vec start = minus(from_tree(work, contact->link, contact->point), centre);
      sum += only(meets_sphere(start, down, radius), floor_force(contact).at[UP]);
    }
    for (int k = 0; k < work->num_slots; k++) {
      const slot_work* slot = &work->slots[k];
      lanes side = side_of(slot, site->body);
      mask meets = meets_sphere(minus(slot->point, centre), times(slot->normal, -side), radius);
      sum += only(meets & (side != 0), row_force(&slot->own));
    }
    put(self, LANES_sensordata, sensor->address, sum);
  }
}

#if !LANES_PLANAR
INLINE void add_wrench(lanes_work* work, int body, vec point, vec force) {
  spatial* sum = &work->bodies[body].wrench;
  *sum = spatial_plus(*sum, wrench_at(minus(point, root_centre(work, body)), force));
}

// cfrc_ext is the wrench of a body's contacts, about the centre that find_centres found.
STAGE void view_contact_forces(const viewer* self) {
  lanes_work* work = self->work;
  int num_bodies = work->model->num_bodies;
  for (int i = 1; i < num_bodies; i++) work->bodies[i].wrench = (spatial){{ZERO}};
  for (int i = 0; i < work->num_floors; i++) {
    const floor_work* contact = work->listed_floors[i];
    vec point = from_tree(work, contact->link, contact->point);
    vec force = floor_force(contact);
    add_wrench(work, contact->body, point, force);
    int plane_body = work->model->floor_points[contact - work->floors].plane_body;
    if (plane_body) add_wrench(work, plane_body, point, minus((vec){{ZERO}}, force));
  }

  for (int i = 1; i < num_bodies; i++) {
    spatial sum = work->bodies[i].wrench;
    for (int k = 0; k < work->num_slots; k++) {
      const slot_work* slot = &work->slots[k];
      lanes side = side_of(slot, i);
      if (!any(side != 0)) continue;
      vec force = times(slot->edge, side * row_force(&slot->own));
      sum = spatial_plus(sum, wrench_at(minus(slot->point, root_centre(work, i)), force));
    }
    EACH(k, SPATIAL) put(self, LANES_cfrc_ext, 6 * i + k, sum.at[k]);
  }
}
#endif

#endif  // SHOAL_PHYSICS_LANES_STAGES_FORCE_VIEW_H_
