// Kinematics: the links' poses, velocities and inertias, from the root of each tree to its leaves.
//
// A dof with the axis S and the speed u adds S u to its link's velocity V, and V x S u to its
// drift, which is the acceleration that it has with qacc = 0. The world drifts at minus gravity.
// A tree's carries are left out of V: the dynamics are the same in a frame that moves steadily.

#ifndef SHOAL_PHYSICS_LANES_STAGES_KINEMATICS_H_
#define SHOAL_PHYSICS_LANES_STAGES_KINEMATICS_H_

#include "physics/lanes/stages/work.h"

// Takes the sines apart from the pass over the links, where each would wait for the last.
STAGE void place_dofs(lanes_work* work) {
  const lanes_model* model = work->model;
  for (int i = 0; i < model->nv; i++) {
    dof_work* dof = &work->dofs[i];
    dof->placed = dof->moved;
    dof->position = dof->start + dof->moved;
    if (model->dofs[i].motion == LANES_HINGE) dof->turn = sine_cosine(dof->position);
  }

  for (int i = 1; i < model->num_trees; i++) {
    const lanes_tree* tree = &model->trees[i];
    vec origin = constant_vec(&tree->origin);
    vec velocity = {{ZERO}};
    for (int k = tree->first_carry; k < tree->end_carry; k++) {
      vec axis = constant_vec(&model->dofs[k].axis);
      origin = plus(origin, times(axis, work->dofs[k].position));
      velocity = plus(velocity, times(axis, work->dofs[k].velocity));
    }
    work->trees[i].origin = origin;
    work->trees[i].velocity = velocity;
    if (i > 1) work->trees[i].offset = minus(origin, work->trees[1].origin);
  }
  work->trees[0].offset = minus((vec){{ZERO}}, work->trees[1].origin);
}

// Finds the frame after a hinge, which may overwrite the one before, and returns the hinge's axis.
INLINE spatial pass_hinge(const frame* from, frame* to, const lanes_dof* dof, angle by) {
  vec anchor = point_in(from, &dof->frame.position);
#if LANES_PLANAR
  angular axis = {{splat(constant(dof->axis.at[1]))}};
  lanes sin = by.sin * axis.at[0];
  rotation turn = from->turn;
  to->turn = (rotation){turn.sin * by.cos + turn.cos * sin, turn.cos * by.cos - turn.sin * sin};
#else
  // a row at a time, so that few values are live at once
  vec x = constant_vec(&dof->frame.axes[0]);
  vec y = constant_vec(&dof->frame.axes[1]);
  vec own[] = {plus(times(x, by.cos), times(y, by.sin)), minus(times(y, by.cos), times(x, by.sin)),
               constant_vec(&dof->frame.axes[2])};
  angular axis;
  EACH(i, 3) {
    vec line = {{from->turn.axes[0].at[i], from->turn.axes[1].at[i], from->turn.axes[2].at[i]}};
    EACH(k, 2) to->turn.axes[k].at[i] = dot(line, own[k]);
    to->turn.axes[2].at[i] = axis.at[i] = dot(line, own[2]);
  }
#endif
  EACH(i, DIMS) to->position.at[i] = anchor.at[i];
#if LANES_PLANAR
  return join(axis, minus((vec){{ZERO}}, swept(axis, anchor)));
#else
  return join(axis, cross(anchor, axis));
#endif
}

// Likewise for a slide.
INLINE spatial pass_slide(const frame* from, frame* to, const lanes_dof* dof, lanes by) {
  vec axis = rotate(&from->turn, constant_vec(&dof->axis));
  to->position = plus(point_in(from, &dof->frame.position), times(axis, by));
#if LANES_PLANAR
  to->turn = from->turn;
#else
  to->turn = compose(&from->turn, &dof->frame);
#endif
  return join((angular){{ZERO}}, axis);
}

// Returns drift + velocity x motion.
INLINE spatial add_drift(spatial drift, spatial velocity, spatial motion) {
  angular spin = angular_part(velocity);
  vec linear =
      minus(swept(spin, linear_part(motion)), swept(angular_part(motion), linear_part(velocity)));
#if LANES_PLANAR
  return join(angular_part(drift), plus(linear_part(drift), linear));
#else
  return spatial_plus(drift, join(cross(spin, angular_part(motion)), linear));
#endif
}

STAGE void move_links(lanes_work* work) {
  const lanes_model* model = work->model;
  for (int i = 1; i < model->num_links; i++) {
    const lanes_link* link = &model->links[i];
    const link_work* from = &work->links[link->parent];
    link_work* to = &work->links[i];
    int first = link->parent ? link->first_dof : model->trees[link->tree].end_carry;
#if !LANES_PLANAR
    if (link->is_floating) {
      rotation turn = rotation_of(work->trees[link->tree].orientation);
      to->pose.turn = turn;
      to->velocity = join(rotate(&turn, spin_velocity(&work->dofs[first])), (vec){{ZERO}});
      continue;
    }
#endif
    for (int k = first; k < link->end_dof; k++, from = to) {
      const lanes_dof* dof = &model->dofs[k];
      dof_work* own = &work->dofs[k];
      spatial axis = dof->motion == LANES_HINGE
                         ? pass_hinge(&from->pose, &to->pose, dof, own->turn)
                         : pass_slide(&from->pose, &to->pose, dof, own->position);
      own->axis = axis;
      spatial motion = spatial_times(axis, own->velocity);
      to->drift = add_drift(from->drift, from->velocity, motion);
      to->velocity = spatial_plus(from->velocity, motion);
    }
  }
}

#if !LANES_PLANAR
// Returns turn * inertia * turn'.
INLINE rotary rotate_rotary(const rotation* turn, const rotary* inertia) {
  rotary result;
  EACH(i, 3) {
    vec own = {{turn->axes[0].at[i], turn->axes[1].at[i], turn->axes[2].at[i]}};
    vec column = rotate(turn, rotary_times(inertia, own));
    EACH(k, i + 1) result.at[lower(i, k)] = column.at[k];
  }
  return result;
}
#endif

// Finds each link's inertia about the origin, and by Newton and Euler the wrench for its drift:
//
//   force = m (a + alpha x c + w x (v + w x c)),  moment = I alpha + w x I w + c x force
STAGE void weigh_links(lanes_work* work) {
  for (int i = 1; i < work->model->num_links; i++) {
    link_work* link = &work->links[i];
    vec centre = plus(link->pose.position, rotate(&link->pose.turn, link->own_centre));
    angular spin = angular_part(link->velocity);
    vec turning = swept(spin, motion_at(link->velocity, centre));
#if LANES_PLANAR
    rotary inertia = link->own_inertia;
    spatial bias = wrench_at(centre, times(plus(linear_part(link->drift), turning), link->mass));
#else
    rotary inertia = rotate_rotary(&link->pose.turn, &link->own_inertia);
    vec force = times(plus(motion_at(link->drift, centre), turning), link->mass);
    angular torque = plus(rotary_times(&inertia, angular_part(link->drift)),
                          cross(spin, rotary_times(&inertia, spin)));
    spatial bias = join(plus(torque, moment(centre, force)), force);
#endif
    link->is_stale = true;
    link->bias = bias;
    link->mass_moment = times(centre, link->mass);
    link->inertia = shifted(inertia, centre, link->mass_moment);
  }
}

// Takes a point from a link's tree to the frame of tree 1, and back.
INLINE vec from_tree(const lanes_work* work, int link, vec point) {
  int tree = work->model->links[link].tree;
  return tree == 1 ? point : plus(point, work->trees[tree].offset);
}

INLINE vec into_tree(const lanes_work* work, int link, vec point) {
  int tree = work->model->links[link].tree;
  return tree == 1 ? point : minus(point, work->trees[tree].offset);
}

// Returns a link's velocity in the world, about its tree's origin.
INLINE spatial world_velocity(const lanes_work* work, int link) {
  spatial own = work->links[link].velocity;
  vec carried = work->trees[work->model->links[link].tree].velocity;
  return join(angular_part(own), plus(linear_part(own), carried));
}

// Returns the velocity in the world of a link's point, which is given in the frame of tree 1.
INLINE vec velocity_at(const lanes_work* work, int link, vec point) {
  return motion_at(world_velocity(work, link), into_tree(work, link, point));
}

STAGE void place_shapes(lanes_work* work) {
  for (int i = 0; i < work->model->num_shapes; i++) {
    const lanes_shape* shape = &work->model->shapes[i];
    const frame* pose = &work->links[shape->link].pose;
    work->shapes[i] = (shape_work){from_tree(work, shape->link, point_in(pose, &shape->centre)),
                                   rotate(&pose->turn, constant_vec(&shape->axis))};
  }
}

#endif  // SHOAL_PHYSICS_LANES_STAGES_KINEMATICS_H_
