// Contacts between two shapes. A sphere is a capsule of no length.
//
// Two capsules touch as two spheres would at the nearest points of their axes. Parallel ones have
// no such points, and MuJoCo takes two at their ends instead. Most pairs are far apart in every
// lane, so each of three passes takes only the pairs that the last has left.

#ifndef SHOAL_PHYSICS_LANES_STAGES_PAIRS_H_
#define SHOAL_PHYSICS_LANES_STAGES_PAIRS_H_

#include "physics/lanes/stages/constraints.h"

// Axes that are nearer than this cross each other, but for rounding.
#define CROSSING ((real)BY_PRECISION(1e-13, 1e-5))

//---------------------------------------- a contact's rows ---------------------------------------

// A contact's normal and its two tangents.
typedef struct contact_frame {
  vec normal, tangents[2];
} contact_frame;

// Returns the frame of a contact whose nearest points are `gap` apart. Where the axes cross, its
// normal is their cross product, or else x. The first tangent is y, or z if the normal is near y,
// made square to the normal.
INLINE contact_frame frame_of(vec gap, lanes length, vec first_axis, vec second_axis) {
  mask crosses = length < CROSSING;
  vec normal = times(gap, 1 / length);
  vec x = {{splat(1)}};
#if LANES_PLANAR
  // what points along y has no part in the plane
  mask is_skew = magnitude(moment(first_axis, second_axis).at[0]) >= MINVAL;
  mask is_along_y = crosses & is_skew;
  normal = choose_vec(crosses, times(x, only(~is_skew, splat(1))), normal);
  vec sideways = {{-normal.at[UP], normal.at[0]}};
  return (contact_frame){
      normal, {{{ZERO, only(is_along_y, splat(1))}}, choose_vec(is_along_y, x, sideways)}};
#else
  vec across = cross(first_axis, second_axis);
  lanes sine = root(dot(across, across));
  normal = choose_vec(crosses, choose_vec(sine >= MINVAL, times(across, 1 / sine), x), normal);
  mask takes_y = magnitude(normal.at[1]) < (real)0.5;
  vec first = {{ZERO, only(takes_y, splat(1)), only(~takes_y, splat(1))}};
  first = minus(first, times(normal, dot(normal, first)));
  first = times(first, 1 / root(dot(first, first)));
  return (contact_frame){normal, {first, cross(normal, first)}};
#endif
}

// Writes to `scratch` the Jacobian of a force on the second link, whose reaction is on the first.
// Their common ancestors feel neither.
INLINE void fill_jacobian(lanes_work* work, const int links[2], vec point, vec force) {
  const lanes_model* model = work->model;
  for (int i = 0; i < model->nv; i++) work->scratch[i] = ZERO;
  spatial wrenches[] = {wrench_at(into_tree(work, links[0], point), minus((vec){{ZERO}}, force)),
                        wrench_at(into_tree(work, links[1], point), force)};
  for (int at[] = {links[0], links[1]}; at[0] != at[1];) {
    int side = at[1] > at[0];
    const lanes_link* link = &model->links[at[side]];
    for (int i = link->first_dof; i < link->end_dof; i++) {
      work->scratch[i] = spatial_dot(work->dofs[i].axis, wrenches[side]);
    }
    at[side] = link->parent;
  }
}

// Returns the vector from a point on a pair's first axis to one on its second.
INLINE vec gap_between(const shape_work* a, const shape_work* b, const lanes along[2]) {
  return plus(minus(b->centre, a->centre),
              minus(times(b->axis, along[1]), times(a->axis, along[0])));
}

// Adds the rows of the contact, if any, between two points on a pair's axes. Returns the lanes,
// among the `allowed` ones, that have it.
STAGE mask add_contact(lanes_work* work, const lanes_pair* pair, const lanes along[2],
                       mask allowed) {
  const lanes_shape* shapes[] = {&work->model->shapes[pair->shapes[0]],
                                 &work->model->shapes[pair->shapes[1]]};
  const shape_work* a = &work->shapes[pair->shapes[0]];
  const shape_work* b = &work->shapes[pair->shapes[1]];
  vec gap = gap_between(a, b, along);
  lanes square = dot(gap, gap);
  mask touches = allowed & (square < constant(pair->reach));
  if (!any(touches)) return touches;

  // the point is midway between the two surfaces
  lanes length = root(square);
  lanes distance = length - (constant(shapes[0]->radius) + constant(shapes[1]->radius));
  contact_frame axes = frame_of(gap, length, a->axis, b->axis);
  vec point = plus(plus(a->centre, times(a->axis, along[0])),
                   times(axes.normal, constant(shapes[0]->radius) + (real)0.5 * distance));

  const lanes_surface* surface = &pair->surface;
  lanes friction = friction_of(work, surface);
  int links[] = {shapes[0]->link, shapes[1]->link};
  vec velocity = minus(velocity_at(work, links[1], point), velocity_at(work, links[0], point));
  dense_row added = {contact_spring(work, surface, touches, distance, friction), .point = point,
                     .normal = axes.normal, .bodies = {shapes[0]->body, shapes[1]->body}};
  for (int i = 0; i < (surface->has_friction ? 4 : 1); i++) {
    added.edge = plus(axes.normal, times(axes.tangents[i / 2], i % 2 ? -friction : friction));
    added.speed = dot(added.edge, velocity);
    fill_jacobian(work, links, point, added.edge);
    add_dense_row(work, &added);
  }
  return touches;
}

//----------------------------------------- nearest points ----------------------------------------

// A pair's axes, as the terms of the squared distance between a point on each.
typedef struct axis_terms {
  lanes cosine;
  lanes toward[2];  // how far along each axis the other's centre lies
  real half[2];
} axis_terms;

INLINE axis_terms terms_of(const lanes_work* work, const lanes_pair* pair) {
  const shape_work* a = &work->shapes[pair->shapes[0]];
  const shape_work* b = &work->shapes[pair->shapes[1]];
  vec between = minus(b->centre, a->centre);
  const lanes_shape* shapes = work->model->shapes;
  return (axis_terms){dot(a->axis, b->axis),
                      {dot(a->axis, between), -dot(b->axis, between)},
                      {constant(shapes[pair->shapes[0]].half_length),
                       constant(shapes[pair->shapes[1]].half_length)}};
}

// Returns the point on one axis that is nearest to a point on the other.
INLINE lanes nearest_on(const axis_terms* terms, int side, lanes other) {
  return clamp(terms->toward[side] + terms->cosine * other, -terms->half[side], terms->half[side]);
}

// Takes both ends of the stretch of the first axis that the second lies beside.
INLINE void add_overlap_contacts(lanes_work* work, const lanes_pair* pair, mask is_parallel) {
  axis_terms terms = terms_of(work, pair);
  for (int end = -1; end <= 1; end += 2) {
    lanes tip = splat((real)end * terms.half[1]);
    lanes along[2] = {nearest_on(&terms, 0, tip)};
    along[1] = choose(magnitude(along[0]) < terms.half[0], tip, nearest_on(&terms, 1, along[0]));
    add_contact(work, pair, along, is_parallel);
  }
}

// Takes the first two of a parallel pair's four ends that touch the other capsule, unless this
// version of MuJoCo takes the ends of their overlap.
STAGE void add_parallel_contacts(lanes_work* work, const lanes_pair* pair, mask is_parallel) {
  if (work->model->clips_parallels) {
    add_overlap_contacts(work, pair, is_parallel);
    return;
  }
  axis_terms terms = terms_of(work, pair);
  lanes found = ZERO;
  for (int end = 0; end < 4; end++) {
    int side = end / 2;
    lanes along[2];
    along[side] = splat(end % 2 ? -terms.half[side] : terms.half[side]);
    along[!side] = nearest_on(&terms, !side, along[side]);
    found += only(add_contact(work, pair, along, is_parallel & (found < 2)), splat(1));
  }
}

INLINE mask bounds_overlap(const lanes_work* work, const lanes_bound* bound) {
  vec between = minus(work->shapes[bound->shapes[1]].centre, work->shapes[bound->shapes[0]].centre);
  return dot(between, between) < constant(bound->reach);
}

// Lists the pairs whose bounding spheres overlap in some lane, and returns their number.
STAGE int list_near_pairs(lanes_work* work) {
  const lanes_model* model = work->model;
  int count = 0;
  LIST_CANDIDATES(work->near_pairs, count, i, model->num_pairs,
                  bounds_overlap(work, &model->bounds[i]))
  return count;
}

// Finds the nearest points of a near pair's axes, and returns where it touches or is parallel.
// Those of the two lines are clamped to the first capsule, then the second, and the first again.
INLINE mask find_nearest(lanes_work* work, int near) {
  const lanes_pair* pair = &work->model->pairs[work->near_pairs[near]];
  axis_terms terms = terms_of(work, pair);
  lanes sine_squared = 1 - terms.cosine * terms.cosine;
  lanes along[2] = {(terms.toward[0] + terms.cosine * terms.toward[1]) /
                    greater(sine_squared, splat(MINVAL))};
  along[1] = nearest_on(&terms, 1, clamp(along[0], -terms.half[0], terms.half[0]));
  along[0] = nearest_on(&terms, 0, along[1]);

  vec gap = gap_between(&work->shapes[pair->shapes[0]], &work->shapes[pair->shapes[1]], along);
  mask is_parallel = sine_squared < constant(pair->parallel);
  work->nearest[near] = (nearest_points){{along[0], along[1]}, is_parallel};
  return is_parallel | (dot(gap, gap) < constant(pair->reach));
}

STAGE int list_touching_pairs(lanes_work* work, int num_near) {
  int count = 0;
  LIST_CANDIDATES(work->indices, count, i, num_near, find_nearest(work, i))
  return count;
}

INLINE void list_pair_contacts(lanes_work* work) {
  int count = list_touching_pairs(work, list_near_pairs(work));
  for (int i = 0; i < count; i++) {
    const nearest_points* nearest = &work->nearest[work->indices[i]];
    const lanes_pair* pair = &work->model->pairs[work->near_pairs[work->indices[i]]];
    add_contact(work, pair, nearest->along, ~nearest->is_parallel);
    if (any(nearest->is_parallel)) add_parallel_contacts(work, pair, nearest->is_parallel);
  }
}

#endif  // SHOAL_PHYSICS_LANES_STAGES_PAIRS_H_
