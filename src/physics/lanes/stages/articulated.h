// Linear solves with the inertia matrix, by Featherstone's articulated-body method.
//
// They solve (M + diagonal + J' D J) x = load - bias + J' D aref, where J has the active floor
// rows, without forming M or J. A floor row along the edge e at the point p has the wrench w = (p x
// e, e). It adds D w w' to its link's spatial inertia, and takes D aref w from its bias. So a
// contact costs the same however deep in the tree it is.
//
// From the leaves to the root, each dof is eliminated from its link's inertia I and bias P:
//
//   u = I S,  d = S . u + diagonal,  t = load - S . P,  I -= u u' / d,  P += u t / d
//
// and from the root to the leaves, x = (t - u . A) / d, and the acceleration A gains S x.

#ifndef SHOAL_PHYSICS_LANES_STAGES_ARTICULATED_H_
#define SHOAL_PHYSICS_LANES_STAGES_ARTICULATED_H_

#include "physics/lanes/stages/constraints.h"

//--------------------------------------- a link's own terms --------------------------------------

INLINE articulated rigid_body(const link_work* link, bool has_bias) {
  articulated body = {{ZERO}};
  EACH(i, TRIANGLE(TURNS)) body.inertia[i] = link->inertia.at[i];
  EACH(i, DIMS) body.inertia[lower(TURNS + i, TURNS + i)] = link->mass;

  // the momentum of a spin w is w x mass_moment
  const lanes* arm = link->mass_moment.at;
#if LANES_PLANAR
  body.inertia[lower(1, 0)] = arm[1];
  body.inertia[lower(2, 0)] = -arm[0];
#else
  EACH(i, 3) {
    body.inertia[lower(3 + i, (i + 1) % 3)] = arm[(i + 2) % 3];
    body.inertia[lower(3 + i, (i + 2) % 3)] = -arm[(i + 1) % 3];
  }
#endif
  if (has_bias) body.bias = link->bias;
  return body;
}

INLINE void add_body(articulated* sum, const articulated* other) {
  EACH(i, TRIANGLE(SPATIAL)) sum->inertia[i] += other->inertia[i];
  sum->bias = spatial_plus(sum->bias, other->bias);
}

// Writes the sum of D e e' over a floor contact's edges, by column.
INLINE void point_inertia(const floor_work* contact, const lanes D[FLOOR_ROWS], vec columns[DIMS]) {
  const lanes* tangent = contact->tangent;
  lanes first = D[0] + D[1];
  columns[UP] = sum_edges(contact, D);
  EACH(i, UP) columns[i].at[UP] = columns[UP].at[i];
#if LANES_PLANAR
  columns[0].at[0] = first * (tangent[0] * tangent[0]);
#else
  lanes second = D[2] + D[3];
  lanes squares[] = {tangent[0] * tangent[0], tangent[1] * tangent[1]};
  columns[0].at[0] = first * squares[0] + second * squares[1];
  columns[1].at[1] = first * squares[1] + second * squares[0];
  columns[0].at[1] = columns[1].at[0] = (first - second) * (tangent[0] * tangent[1]);
#endif
}

INLINE void add_floor_contact(articulated* body, const floor_work* contact) {
  lanes D[FLOOR_ROWS], pushes[FLOOR_ROWS];
  EACH(k, FLOOR_ROWS) {
    D[k] = only(contact->rows[k].is_active, contact->rows[k].D);
    pushes[k] = D[k] * contact->rows[k].aref;
  }
  spatial push = wrench_at(contact->point, sum_edges(contact, pushes));
  EACH(i, SPATIAL) body->bias.at[i] -= push.at[i];

  // with K at the point, the three blocks are K, p x K, and p x (p x K)'
  vec columns[DIMS], mixed[TURNS];
  point_inertia(contact, D, columns);
  EACH(i, DIMS) {
    angular column = moment(contact->point, columns[i]);
    EACH(k, i + 1) body->inertia[lower(TURNS + i, TURNS + k)] += columns[i].at[k];
    EACH(k, TURNS) body->inertia[lower(TURNS + i, k)] += mixed[k].at[i] = column.at[k];
  }
  EACH(i, TURNS) {
    angular column = moment(contact->point, mixed[i]);
    EACH(k, i + 1) body->inertia[lower(i, k)] += column.at[k];
  }
}

//--------------------------------------- leaves to the root --------------------------------------

// `rest` may be `body` itself.
INLINE void eliminate(lanes_work* work, int index, const articulated* body, articulated* rest) {
  dof_work* dof = &work->dofs[index];
  spatial axis = dof->axis;
  spatial u;
  EACH(i, SPATIAL) {
    spatial line;
    EACH(k, SPATIAL) line.at[k] = body->inertia[lower(i, k)];
    u.at[i] = spatial_dot(line, axis);
  }
  lanes inverse = 1 / (spatial_dot(axis, u) + work->diagonal[index]);
  lanes push = work->load[index] - spatial_dot(axis, body->bias);
  dof->inverse = inverse;
  work->partial[index] = push * inverse;
  EACH(i, SPATIAL) {
    lanes gain = dof->gain.at[i] = u.at[i] * inverse;
    rest->bias.at[i] = body->bias.at[i] + gain * push;
    EACH(k, i + 1) rest->inertia[lower(i, k)] = body->inertia[lower(i, k)] - gain * u.at[k];
  }
}

// Eliminates all the dofs of a floating link. With unit axes, that is an LDL' factorisation.
INLINE void eliminate_floating(lanes_work* work, int index, articulated* body) {
  const int* dofs = work->model->links[index].unit_dofs;
  EACH(i, DIMS) body->inertia[lower(TURNS + i, TURNS + i)] += work->diagonal[dofs[TURNS + i]];
#if LANES_PLANAR
  body->inertia[0] += work->diagonal[dofs[0]];
#else
  if (work->has_spin_inertia) {  // which is diagonal in the body's axes
    rotary spins =
        principal_rotary(&work->links[index].pose.turn, load_vec(work->diagonal + dofs[0]));
    EACH(i, TRIANGLE(3)) body->inertia[i] += spins.at[i];
  }
#endif

  EACH(done, SPATIAL) {
    int last = SPATIAL - 1 - done;
    dof_work* dof = &work->dofs[dofs[last]];
    lanes inverse = dof->inverse = 1 / body->inertia[lower(last, last)];
    lanes push = work->load[dofs[last]] - body->bias.at[last];
    work->partial[dofs[last]] = push * inverse;
    EACH(i, last) {
      lanes gain = dof->gain.at[i] = body->inertia[lower(last, i)] * inverse;
      body->bias.at[i] += gain * push;
      EACH(k, i + 1) body->inertia[lower(i, k)] -= gain * body->inertia[lower(last, k)];
    }
  }
}

// Factorises the matrix, and takes the right-hand side to the roots. It does only the stale links,
// which after a solver's first iteration are few. Without `is_dynamic` it does them all, and has
// only M + diagonal, and `load`.
INLINE void pass_inwards(lanes_work* work, bool is_dynamic) {
  const lanes_model* model = work->model;
  int contacts = is_dynamic ? work->num_floors : 0;
  for (int i = model->num_links - 1; i > 0; i--) {
    const lanes_link* link = &model->links[i];
    link_work* own = &work->links[i];
    if (is_dynamic && !own->is_stale) {
      while (contacts && work->listed_floors[contacts - 1]->link == i) contacts--;
      continue;
    }
    own->is_stale = false;
    work->links[link->parent].is_stale = true;

    articulated body = rigid_body(own, is_dynamic);
    for (int k = link->first_child; k < link->end_child; k++)
      add_body(&body, &work->links[k].passed);
    for (; contacts && work->listed_floors[contacts - 1]->link == i; contacts--) {
      add_floor_contact(&body, work->listed_floors[contacts - 1]);
    }

    if (link->is_floating) {
      eliminate_floating(work, i, &body);
      continue;
    }
    for (int k = link->end_dof - 1; k > link->first_dof; k--) eliminate(work, k, &body, &body);
    eliminate(work, link->first_dof, &body, &own->passed);
  }
}

STAGE void eliminate_links(lanes_work* work) {
  pass_inwards(work, true);
}

STAGE void eliminate_inertia(lanes_work* work) {
  pass_inwards(work, false);
}

// Begins the solve of another right-hand side, with the last factorisation. It writes to `x` each
// dof's acceleration if the link before it had none.
STAGE void eliminate_again(lanes_work* work, const lanes* load, lanes* x) {
  const lanes_model* model = work->model;
  for (int i = model->num_links - 1; i > 0; i--) {
    const lanes_link* link = &model->links[i];
    spatial bias = {{ZERO}};
    for (int k = link->first_child; k < link->end_child; k++) {
      bias = spatial_plus(bias, work->links[k].response_bias);
    }
    if (link->is_floating) {
      EACH(done, SPATIAL) {
        int last = SPATIAL - 1 - done;
        int index = link->unit_dofs[last];
        lanes push = load[index] - bias.at[last];
        x[index] = push * work->dofs[index].inverse;
        EACH(k, last) bias.at[k] += work->dofs[index].gain.at[k] * push;
      }
      continue;
    }

    for (int k = link->end_dof - 1; k >= link->first_dof; k--) {
      const dof_work* dof = &work->dofs[k];
      lanes push = load[k] - spatial_dot(dof->axis, bias);
      x[k] = push * dof->inverse;
      bias = spatial_plus(bias, spatial_times(dof->gain, push));
    }
    work->links[i].response_bias = bias;
  }
}

//--------------------------------------- root to the leaves --------------------------------------

// Sets the links' accelerations from `x`. With `partial` from an elimination, it finds x on the
// way.
INLINE void pass_outwards(lanes_work* work, const lanes* partial, lanes* x, bool solves) {
  const lanes_model* model = work->model;
  for (int i = 1; i < model->num_links; i++) {
    const lanes_link* link = &model->links[i];
    spatial acceleration = work->links[link->parent].acceleration;
    if (link->is_floating) {
      EACH(k, SPATIAL) {
        int index = link->unit_dofs[k];
        lanes own = solves ? partial[index] : x[index];
        EACH(before, k) {
          if (solves) own -= work->dofs[index].gain.at[before] * acceleration.at[before];
        }
        x[index] = acceleration.at[k] = own;
      }
    } else {
      for (int k = link->first_dof; k < link->end_dof; k++) {
        const dof_work* dof = &work->dofs[k];
        if (solves) x[k] = partial[k] - spatial_dot(dof->gain, acceleration);
        acceleration = spatial_plus(acceleration, spatial_times(dof->axis, x[k]));
      }
    }
    work->links[i].acceleration = acceleration;
  }
}

// Finishes the solve that an elimination began.
STAGE void substitute(lanes_work* work, const lanes* partial, lanes* x) {
  pass_outwards(work, partial, x, true);
}

STAGE void accelerate_links(lanes_work* work, lanes* x) {
  pass_outwards(work, x, x, false);
}

#endif  // SHOAL_PHYSICS_LANES_STAGES_ARTICULATED_H_
