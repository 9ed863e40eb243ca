// mjData's arrays of poses and velocities, from the last kinematics.
//
// Positions are computed from the origin of tree 1, which is then added in float64. A reward may be
// the difference of two of them, hundreds of metres from the world's origin.

#ifndef SHOAL_PHYSICS_LANES_STAGES_VIEW_H_
#define SHOAL_PHYSICS_LANES_STAGES_VIEW_H_

#include "physics/lanes/stages/kinematics.h"

// One call of `derive`.
typedef struct viewer {
  lanes_work* work;
  const lanes_view* view;
  double origin[3][WIDTH];
} viewer;

// Writes one entry of an array. Adding 0 makes -0 into 0, as a zero's sign may come from the work
// that was done for another lane.
INLINE void put(const viewer* self, lanes_derived array, int index, lanes value) {
  double* to = self->view->arrays[array] + index;
  value += 0;
  EACH(l, WIDTH) to[(size_t)l * self->view->stride] = LANE(value, l);
}

INLINE void put_vec(const viewer* self, lanes_derived array, int first, vec value) {
  EACH(i, DIMS) put(self, array, first + world_axis(i), value.at[i]);
  if (LANES_PLANAR) put(self, array, first + 1, ZERO);
}

// Writes a point. In the plane, it has the y of the constant that it came from.
INLINE void put_point(const viewer* self, lanes_derived array, int index, vec point, double y) {
  double* to = self->view->arrays[array] + 3 * (size_t)index;
  EACH(l, WIDTH) {
    double* own = to + (size_t)l * self->view->stride;
    if (LANES_PLANAR) own[1] = y;
    EACH(i, DIMS) own[world_axis(i)] = LANE(point.at[i], l) + self->origin[world_axis(i)][l];
  }
}

// Writes the row-major matrix of a constant frame that is given in another.
INLINE void put_matrix(const viewer* self, lanes_derived array, int index, const rotation* outer,
                       const lanes_pose* own) {
  EACH(column, 3) {
    vec axis = rotate(outer, constant_vec(&own->axes[column]));
    EACH(i, DIMS) put(self, array, 9 * index + 3 * world_axis(i) + column, axis.at[i]);
    if (LANES_PLANAR)
      put(self, array, 9 * index + 3 + column, splat(constant(own->axes[column].at[1])));
  }
}

STAGE void find_origin(viewer* self) {
  const lanes_work* work = self->work;
  const lanes_tree* tree = &work->model->trees[1];
  EACH(i, 3)
    EACH(l, WIDTH) self->origin[i][l] = tree->origin.at[i].f64;
  for (int k = tree->first_carry; k < tree->end_carry; k++) {
    const lanes_dof* dof = &work->model->dofs[k];
    for (int l = 0; l < WIDTH; l++) {
      double moved = work->states[l][dof->qpos] - dof->rest.f64 + LANE(work->dofs[k].placed, l);
      EACH(i, 3) self->origin[i][l] += dof->axis.at[i].f64 * moved;
    }
  }
}

// Returns a constant point on a body, which is given in its link's frame.
INLINE vec point_on(const lanes_work* work, int body, const lanes_vector* own) {
  int link = work->model->bodies[body].link;
  return from_tree(work, link, point_in(&work->links[link].pose, own));
}

STAGE void view_bodies(const viewer* self, unsigned arrays) {
  const lanes_work* work = self->work;
  for (int i = 0; i < work->model->num_bodies; i++) {
    const lanes_body* body = &work->model->bodies[i];
    if (arrays & LANES_BIT(xpos)) {
      const lanes_vector* own = &body->frame.position;
      put_point(self, LANES_xpos, i, point_on(work, i, own), own->at[1].f64);
    }
    if (arrays & LANES_BIT(xipos)) {
      const lanes_vector* own = &body->inertial.position;
      put_point(self, LANES_xipos, i, point_on(work, i, own), own->at[1].f64);
    }
    if (arrays & LANES_BIT(xmat)) {
      put_matrix(self, LANES_xmat, i, &work->links[body->link].pose.turn, &body->frame);
    }
  }
}

STAGE void view_sites(const viewer* self) {
  for (int i = 0; i < self->work->model->num_sites; i++) {
    const lanes_marker* site = &self->work->model->sites[i];
    const lanes_vector* own = &site->frame.position;
    put_point(self, LANES_site_xpos, i, point_on(self->work, site->body, own), own->at[1].f64);
  }
}

// Adds each body's `subtree_sum` and `subtree_mass` to those of the bodies above it.
INLINE void sum_subtrees(lanes_work* work) {
  for (int i = work->model->num_bodies - 1; i > 0; i--) {
    body_work* parent = &work->bodies[work->model->bodies[i].parent];
    parent->subtree_sum = plus(parent->subtree_sum, work->bodies[i].subtree_sum);
    parent->subtree_mass += work->bodies[i].subtree_mass;
  }
}

// subtree_linvel is a subtree's momentum over body_subtreemass.
STAGE void view_subtree_velocities(const viewer* self) {
  lanes_work* work = self->work;
  const lanes_model* model = work->model;
  for (int i = 0; i < model->num_bodies; i++) {
    const lanes_body* body = &model->bodies[i];
    vec velocity = velocity_at(work, body->link, point_on(work, i, &body->inertial.position));
    work->bodies[i].subtree_mass = work->varied[LANES_body_mass][i];
    work->bodies[i].subtree_sum = times(velocity, work->varied[LANES_body_mass][i]);
  }
  sum_subtrees(work);
  for (int i = 0; i < model->num_bodies; i++) {
    lanes mass = greater(splat(constant(model->bodies[i].subtree_mass)), splat(MINVAL));
    put_vec(self, LANES_subtree_linvel, 3 * i, times(work->bodies[i].subtree_sum, 1 / mass));
  }
}

STAGE void view_tendons(const viewer* self) {
  for (int i = 0; i < self->work->model->num_tendons; i++) {
    put(self, LANES_ten_length, i, self->work->tendons[i].length);
    put(self, LANES_ten_velocity, i, self->work->tendons[i].velocity);
  }
}

#if !LANES_PLANAR

STAGE void view_geoms(const viewer* self, unsigned arrays) {
  const lanes_work* work = self->work;
  for (int i = 0; i < work->model->num_geoms; i++) {
    const lanes_marker* geom = &work->model->geoms[i];
    const lanes_body* body = &work->model->bodies[geom->body];
    rotation turn = compose(&work->links[body->link].pose.turn, &body->frame);
    vec own = rotate(&turn, load_vec(work->varied[LANES_geom_pos] + 3 * (size_t)i));
    put_point(self, LANES_geom_xpos, i,
              plus(point_on(work, geom->body, &body->frame.position), own), 0);
    if (arrays & LANES_BIT(geom_xmat)) put_matrix(self, LANES_geom_xmat, i, &turn, &geom->frame);
  }
}

// A velocimeter and a gyro read their site's linear and angular velocity, in its own axes.
STAGE void view_motion_sensors(const viewer* self) {
  const lanes_work* work = self->work;
  for (int i = 0; i < work->model->num_sensors; i++) {
    const lanes_sensor* sensor = &work->model->sensors[i];
    if (sensor->type == LANES_SENS_TOUCH) continue;
    const lanes_marker* site = &work->model->sites[sensor->site];
    int link = work->model->bodies[site->body].link;
    vec value = sensor->type == LANES_SENS_GYRO
                    ? angular_part(work->links[link].velocity)
                    : velocity_at(work, link, point_on(work, site->body, &site->frame.position));
    rotation turn = compose(&work->links[link].pose.turn, &site->frame);
    put_vec(self, LANES_sensordata, sensor->address, unrotate(&turn, value));
  }
}

// Finds each body's centre of mass, and leaves in `subtree_sum` that of each top-level body's
// subtree. cinert, cvel and cfrc_ext are about that point.
STAGE void find_centres(const viewer* self) {
  lanes_work* work = self->work;
  const lanes_model* model = work->model;
  for (int i = 0; i < model->num_bodies; i++) {
    body_work* own = &work->bodies[i];
    own->centre = point_on(work, i, &model->bodies[i].inertial.position);
    own->subtree_mass = work->varied[LANES_body_mass][i];
    own->subtree_sum = times(own->centre, own->subtree_mass);
  }
  sum_subtrees(work);

  for (int i = 1; i < model->num_bodies; i++) {
    if (model->bodies[i].parent) continue;
    body_work* own = &work->bodies[i];
    lanes mass = own->subtree_mass;
    if (model->stores_subtree_mass) {
      // MuJoCo's sum is about the world's origin, which matters once the two masses differ
      mass = splat(constant(model->bodies[i].subtree_mass));
      lanes excess = own->subtree_mass - mass;
      excess = only(magnitude(excess) > mass * (real)BY_PRECISION(1e-14, 1e-6), excess);
      own->subtree_sum = plus(own->subtree_sum, times(work->trees[1].origin, excess));
    }
    own->subtree_sum = choose_vec(mass < MINVAL, own->centre, times(own->subtree_sum, 1 / mass));
  }
}

INLINE vec root_centre(const lanes_work* work, int body) {
  return work->bodies[work->model->bodies[body].root].subtree_sum;
}

// A row of cinert is xx, yy, zz, xy, xz and yz of the inertia, the mass moment, and the mass.
STAGE void view_inertias(const viewer* self) {
  static const int entries[6][2] = {{0, 0}, {1, 1}, {2, 2}, {0, 1}, {0, 2}, {1, 2}};
  const lanes_work* work = self->work;
  for (int i = 1; i < work->model->num_bodies; i++) {
    const lanes_body* body = &work->model->bodies[i];
    lanes mass = work->varied[LANES_body_mass][i];
    vec arm = minus(work->bodies[i].centre, root_centre(work, i));
    rotation axes = compose(&work->links[body->link].pose.turn, &body->inertial);
    rotary own =
        principal_rotary(&axes, load_vec(work->varied[LANES_body_inertia] + 3 * (size_t)i));
    own = shifted(own, arm, times(arm, mass));
    EACH(k, 6) put(self, LANES_cinert, 10 * i + k, own.at[lower(entries[k][0], entries[k][1])]);
    put_vec(self, LANES_cinert, 10 * i + 6, times(arm, mass));
    put(self, LANES_cinert, 10 * i + 9, mass);
  }
}

STAGE void view_velocities(const viewer* self) {
  const lanes_work* work = self->work;
  for (int i = 1; i < work->model->num_bodies; i++) {
    int link = work->model->bodies[i].link;
    put_vec(self, LANES_cvel, 6 * i, angular_part(work->links[link].velocity));
    put_vec(self, LANES_cvel, 6 * i + 3, velocity_at(work, link, root_centre(work, i)));
  }
}

#endif  // !LANES_PLANAR

#endif  // SHOAL_PHYSICS_LANES_STAGES_VIEW_H_
