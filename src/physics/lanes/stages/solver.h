// The constraint solver: Newton's method on the set of active rows.
//
// With the residual r = J qacc - aref, qacc is the one solution of
//
//   M qacc - force + bias = J' lambda,   lambda = -D min(r, 0)
//
// For a guess at which rows have r < 0, that is linear. If every residual of its solution has the
// sign that was guessed, the solution is exact. Otherwise those signs are the next guess. A lane
// that has finished keeps its guess, so solving again for its neighbours gives it the same bits.

#ifndef SHOAL_PHYSICS_LANES_STAGES_SOLVER_H_
#define SHOAL_PHYSICS_LANES_STAGES_SOLVER_H_

#include "physics/lanes/stages/articulated.h"

enum {
  FULL_STEPS = 3,       // iterations before the line search, without which guesses can cycle
  EXACT_STEPS = 6,      // iterations before the tolerance starts to double
  MOST_ITERATIONS = 60  // a few are usual
};

// A residual may have the wrong sign by this much, or rounding could flip its row for ever.
#define TOLERANCE ((real)BY_PRECISION(1e-11, 1e-4))
#define MOST_TOLERANCE ((real)BY_PRECISION(1e-4, 0.1))  // which only very stiff rows come near

INLINE lanes row_force(const row* own) {
  return only(own->is_active, -(own->D * own->residual));
}

INLINE lanes dot_by_dof(const lanes_work* work, const lanes* a, const lanes* b) {
  lanes sums[] = {ZERO, ZERO};
  int i = 0;
  for (; i + 2 <= work->model->nv; i += 2) {
    EACH(k, 2) sums[k] += a[i + k] * b[i + k];
  }
  if (i < work->model->nv) sums[0] += a[i] * b[i];
  return sums[0] + sums[1];
}

INLINE void add_by_dof(const lanes_work* work, lanes* sum, lanes scale, const lanes* values) {
  for (int i = 0; i < work->model->nv; i++) sum[i] += scale * values[i];
}

//---------------------------------------- one linear solve ---------------------------------------

// An active limit adds D to its dof's diagonal, and +-D aref to its load.
INLINE void add_limits(lanes_work* work) {
  for (int i = 0; i < work->num_limits; i++) {
    const limit_work* limit = work->listed_limits[i];
    lanes D = only(limit->own.is_active, limit->own.D);
    work->diagonal[limit->index] = work->armature[limit->index] + D;
    work->load[limit->index] = work->force[limit->index] + D * limit->sign * limit->own.aref;
  }
}

// Corrects the solution for each active slot, by the Sherman-Morrison formula:
//
//   y = H^-1 J',   x += y D (aref - J x) / (1 + D J y)
STAGE void add_slots(lanes_work* work) {
  int num_done = 0;
  for (int i = 0; i < work->num_slots; i++) {
    slot_work* slot = &work->slots[i];
    if (!any(slot->own.is_active)) continue;
    eliminate_again(work, slot->jacobian, slot->response);
    substitute(work, slot->response, slot->response);
    for (int k = 0; k < i; k++) {
      const slot_work* done = &work->slots[k];
      if (!any(done->own.is_active)) continue;
      lanes overlap = done->weight * dot_by_dof(work, done->jacobian, slot->response);
      add_by_dof(work, slot->response, -overlap, done->response);
    }

    lanes D = only(slot->own.is_active, slot->own.D);
    slot->weight = D / (1 + D * dot_by_dof(work, slot->jacobian, slot->response));
    lanes shortfall = slot->own.aref - dot_by_dof(work, slot->jacobian, work->solution);
    add_by_dof(work, work->solution, slot->weight * shortfall, slot->response);
    num_done++;
  }
  if (num_done) accelerate_links(work, work->solution);
}

// Sets a row's residual from its acceleration. Returns how far it is on the side that was not
// guessed, if that is further than `worst`.
INLINE lanes judge(row* own, lanes acceleration, lanes worst) {
  lanes residual = own->residual = acceleration - own->aref;
  return greater(choose(own->is_active, residual, -residual), worst);
}

// Sets every row's residual from the solution, and returns each lane's worst error of sign.
STAGE lanes find_residuals(lanes_work* work) {
  lanes worst = ZERO;
  for (int i = 0; i < work->num_limits; i++) {
    limit_work* limit = work->listed_limits[i];
    worst = judge(&limit->own, limit->sign * work->solution[limit->index], worst);
  }
  for (int i = 0; i < work->num_floors; i++) {
    floor_work* contact = work->listed_floors[i];
    lanes edges[FLOOR_ROWS];
    along_edges(contact, work->links[contact->link].acceleration, edges);
    EACH(k, FLOOR_ROWS) worst = judge(&contact->rows[k], edges[k], worst);
  }
  for (int i = 0; i < work->num_slots; i++) {
    slot_work* slot = &work->slots[i];
    worst = judge(&slot->own, dot_by_dof(work, slot->jacobian, work->solution), worst);
  }
  return worst;
}

//-------------------------------------------- guesses --------------------------------------------

INLINE mask should_be_active(const row* own, lanes residual) {
  return (residual < 0) & (own->D > 0);
}

// Guesses again from a residual, in the lanes that guessed wrong. Returns where the guess changes.
INLINE mask guess(lanes_work* work, row* own, mask is_wrong, lanes residual) {
  mask changes = is_wrong & (should_be_active(own, residual) ^ own->is_active);
  own->is_active ^= changes;
  work->links[own->link].is_stale |= any(changes);
  return changes;
}

// Guesses from the warm start, as the last active set is not part of an env's state.
STAGE void guess_from_qacc(lanes_work* work) {
  for (int i = 0; i < work->model->nv; i++) work->solution[i] = work->qacc[i];
  turn_spins(work, work->solution, TO_WORLD_AXES);
  accelerate_links(work, work->solution);
  find_residuals(work);
  for (int i = 0; i < work->num_rows; i++) {
    work->rows[i]->is_active = should_be_active(work->rows[i], work->rows[i]->residual);
  }
}

// Takes the whole step to the last solution, in the lanes that guessed wrong.
STAGE void take_full_step(lanes_work* work, mask is_wrong) {
  for (int i = 0; i < work->num_rows; i++) {
    row* own = work->rows[i];
    own->path_residual = choose(is_wrong, own->residual, own->path_residual);
    own->path_force = choose(is_wrong, row_force(own), own->path_force);
    guess(work, own, is_wrong, own->residual);
  }
}

// Returns the change in a row's residual from the iterate to the last solution.
INLINE lanes row_change(const row* own) {
  return only(own->D > 0, own->residual - own->path_residual);
}

// Moves the iterate towards the last solution, as far as the cost falls. Both balance the forces of
// their own lambda, so the cost's slope at the fraction s needs no M. With the change c in r, it is
//
//   sum of c (lambda + s (lambda* - lambda) + D min(r + s c, 0))
//
// Its root is found by Newton steps inside a bracket. Their number is given, and not found by a
// test, which keeps the lanes independent.
STAGE void search_line(lanes_work* work, mask is_wrong, int steps) {
  lanes first_slope = ZERO;
  lanes own_curvature = ZERO;
  for (int i = 0; i < work->num_rows; i++) {
    const row* own = work->rows[i];
    first_slope += row_change(own) * own->path_force;
    own_curvature += row_change(own) * (row_force(own) - own->path_force);
  }

  lanes fraction = splat(1);
  lanes low = ZERO;
  lanes high = splat((real)1e6);
  for (int step = 0; step < steps; step++) {
    lanes slope = first_slope + fraction * own_curvature;
    lanes curvature = own_curvature;
    for (int i = 0; i < work->num_rows; i++) {
      const row* own = work->rows[i];
      lanes change = row_change(own);
      lanes residual = own->path_residual + fraction * change;
      lanes weighted = only(residual < 0, own->D * change);
      slope += weighted * residual;
      curvature += weighted * change;
    }
    low = choose(slope < 0, fraction, low);
    high = choose(slope < 0, high, fraction);
    lanes next = fraction - slope / greater(curvature, splat((real)1e-30));

    // a step across most of the bracket may only lead back again, so that is bisected instead
    mask is_inside = magnitude(next - fraction) <= (real)0.9 * (high - low);
    fraction = choose(is_inside, next, (low + lesser(high, low + 2)) * (real)0.5);
  }

  mask is_stuck = is_wrong;
  for (int i = 0; i < work->num_rows; i++) {
    row* own = work->rows[i];
    own->path_force += fraction * (row_force(own) - own->path_force);
    own->path_residual += fraction * row_change(own);
    is_stuck &= ~guess(work, own, is_wrong, own->path_residual);
  }

  // only rounding can stop the search before any row has changed its sign
  if (any(is_stuck)) take_full_step(work, is_stuck);
}

//------------------------------------------- the solver ------------------------------------------

// Finds qacc, and leaves each row's force in its residual and its mask.
STAGE void solve(lanes_work* work) {
  int nv = work->model->nv;
  if (work->is_fresh && work->num_rows) guess_from_qacc(work);
  for (int i = 0; i < nv; i++) {
    work->diagonal[i] = work->armature[i];
    work->load[i] = work->force[i];
  }

  real tolerance = TOLERANCE;
  for (int iteration = 1;; iteration++) {
    add_limits(work);
    eliminate_links(work);
    substitute(work, work->partial, work->solution);
    if (work->num_slots) add_slots(work);

    mask is_wrong = find_residuals(work) > tolerance;
    if (iteration == MOST_ITERATIONS) work->is_unsettled |= is_wrong;
    if (iteration == MOST_ITERATIONS || !any(is_wrong)) break;
    if (iteration <= FULL_STEPS) {
      take_full_step(work, is_wrong);
    } else {
      search_line(work, is_wrong, iteration);  // a hard problem gets an ever more exact search
    }
    if (iteration >= EXACT_STEPS && tolerance < MOST_TOLERANCE) tolerance *= 2;
  }

  for (int i = 0; i < nv; i++) work->qacc[i] = work->solution[i];
  turn_spins(work, work->qacc, TO_BODY_AXES);
}

#endif  // SHOAL_PHYSICS_LANES_STAGES_SOLVER_H_
