// One thread's memory: the state of a vector of envs, and all that the stages compute from it.
//
// Each array is parallel to one of the model's tables. Nothing here outlives a `load`, except the
// varied arrays and what masses.h derives from them.

#ifndef SHOAL_PHYSICS_LANES_STAGES_WORK_H_
#define SHOAL_PHYSICS_LANES_STAGES_WORK_H_

#include <stdlib.h>

#include "base/arena.h"
#include "physics/lanes/stages/space.h"

// The rows of a floor contact. In the plane, the pyramid's two sideways edges are one row.
enum { FLOOR_ROWS = LANES_PLANAR ? 3 : 4 };

typedef struct dof_work {
  // kinematics
  angle turn;    // of a hinge
  spatial axis;  // S: the motion of its link at unit speed

  // the last articulated-body pass
  spatial gain;   // I S / d
  lanes inverse;  // 1 / d

  // qpos - qpos0 is start + moved. float32 could not add a small step to a large position.
  lanes start, moved, velocity;
  lanes position, placed;  // the sum, and `moved`, as of the last kinematics

  // the state at the start of an RK4 step, and the weighted sums of its stages' rates
  lanes first_moved, first_velocity, velocity_sum, acceleration_sum;
} dof_work;

// An articulated body: the wrench that it needs is inertia * acceleration + bias.
typedef struct articulated {
  lanes inertia[TRIANGLE(SPATIAL)];
  spatial bias;
} articulated;

typedef struct link_work {
  frame pose;
  spatial velocity;
  spatial drift;  // its acceleration if qacc were 0, less gravity

  // its inertia about the origin, and the wrench that it would need for `drift`, less a fluid's
  lanes mass;
  vec mass_moment;
  rotary inertia;
  spatial bias;

  // the last articulated-body pass
  articulated passed;    // what it adds to its parent
  spatial acceleration;  // the part that comes from qacc
  spatial response_bias;
  bool is_stale;  // a row on it or below it has changed since

  // in its own frame, and about its centre of mass
  vec own_centre;
  rotary own_inertia;
} link_work;

typedef struct tree_work {
  vec origin, velocity;  // in the world; the links' velocities are relative to this one
  vec offset;            // from the origin of tree 1, which shapes and the view are relative to
#if !LANES_PLANAR
  quat orientation, first_orientation;  // of a free joint
  vec stage_turn;                       // the rotation vector that leads to this stage of RK4
#endif
} tree_work;

// A row of the constraint, whose force is -D * min(J qacc - aref, 0). A lane that does not touch
// has a D of 0 and a hugely negative aref, and so is never active.
typedef struct row {
  lanes D, aref;
  mask is_active;                   // the solver's guess, and then its answer
  lanes residual;                   // J qacc - aref, of the last solve
  lanes path_residual, path_force;  // of the line search's iterate
  int link;                         // that it acts on, or 0 for a slot
} row;

typedef struct limit_work {
  row own;
  lanes sign;     // J: 1 at the lower end, and -1 at the upper
  int index;      // of its dof
  unsigned pass;  // the last in which it was listed
} limit_work;

typedef struct floor_work {
  row rows[FLOOR_ROWS];
  vec point;
  lanes tangent[DIMS - 1];  // the first, times the friction
  int link, body;
  unsigned pass;
} floor_work;

// A row with a dense Jacobian: of a contact between two shapes, or of a tendon's limit. Each lane
// puts its rows in its own first free slots, so one slot may be of a different pair in each lane.
typedef struct slot_work {
  row own;
  lanes* jacobian;
  lanes* response;  // H^-1 J', where H has the earlier slots in it
  lanes weight;     // D / (1 + D J H^-1 J')

  // for the view; the bodies are 0 for a tendon
  vec point, normal, edge;
  lanes bodies[2];
} slot_work;

typedef struct shape_work {
  vec centre, axis;
} shape_work;

// The nearest points of a pair's axes, as distances along them.
typedef struct nearest_points {
  lanes along[2];
  mask is_parallel;
} nearest_points;

typedef struct tendon_work {
  lanes length, velocity;
} tendon_work;

// The drag on a body in a fluid, by its principal axes: the factors of a speed and of its square.
typedef struct drag_work {
  lanes viscous[2];  // angular, and linear
  spatial dense;
} drag_work;

typedef struct body_work {
  vec centre;       // of mass
  vec subtree_sum;  // of a quantity, over this body and those below it
  lanes subtree_mass;
  spatial wrench;
} body_work;

struct lanes_work {
  lanes slots_used;  // in this pass
  mask has_contact;
  mask is_unstable, is_crowded, is_stiff, is_unsettled;  // since the load

  const lanes_model* model;
  void* block;
  const double* states[WIDTH];  // as loaded

  // the model's values, by lane
  lanes* varied[LANES_NUM_VARIED];
  lanes* armature;  // by dof
  drag_work* drags;
  bool has_new_values;
  bool is_damped, has_spin_inertia, has_spin_spring;  // in some lane

  dof_work* dofs;
  link_work* links;
  tree_work* trees;
  shape_work* shapes;
  tendon_work* tendons;
  body_work* bodies;
  lanes* controls;

  // By dof. A free joint's angular entries have its body's axes in qacc and qfrc_actuator, as in
  // MuJoCo, and the world's in the others.
  lanes* qacc;
  lanes* actuation;  // qfrc_actuator
  lanes* force;      // of actuators, springs and dampers
  lanes* diagonal;   // what a solve adds to the inertia matrix
  lanes* load;       // its right-hand side
  lanes* partial;    // its solution if the link before each dof had no acceleration
  lanes* solution;
  lanes* scratch;

  // The rows that touch in some lane, in a fixed order: limits, floor contacts and then slots.
  limit_work* limits;
  floor_work* floors;
  slot_work* slots;
  limit_work** listed_limits;
  floor_work** listed_floors;
  row** rows;
  int num_limits, num_floors, num_slots, num_rows;
  int* indices;  // room for a list of candidates
  int* near_pairs;
  nearest_points* nearest;  // by near pair
  unsigned pass;            // counts the forward passes
  bool is_fresh;            // there has been none since the load
};

static void place_work(lanes_work* work, const lanes_model* model, shoal_arena* arena) {
#define TAKE(array, count) \
  work->array = shoal_arena_take(arena, (size_t)(count), sizeof(__typeof__(*work->array)))
  TAKE(dofs, model->nv);
  TAKE(links, model->num_links);
  TAKE(trees, model->num_trees);
  TAKE(shapes, model->num_shapes);
  TAKE(tendons, model->num_tendons);
  TAKE(controls, model->num_actuators);
  TAKE(armature, model->nv);
  TAKE(qacc, model->nv);
  TAKE(actuation, model->nv);
  TAKE(force, model->nv);
  TAKE(diagonal, model->nv);
  TAKE(load, model->nv);
  TAKE(partial, model->nv);
  TAKE(solution, model->nv);
  TAKE(scratch, model->nv);
  for (int i = 0; i < LANES_NUM_VARIED; i++) TAKE(varied[i], model->varied[i].count);
  TAKE(limits, model->num_limits);
  TAKE(floors, model->num_floor_points);
  TAKE(listed_limits, model->num_limits);
  TAKE(listed_floors, model->num_floor_points);
  TAKE(rows, model->num_limits + FLOOR_ROWS * model->num_floor_points + model->most_dense_rows);
  TAKE(indices, model->num_limits + model->num_floor_points + model->num_pairs);
  TAKE(near_pairs, model->num_pairs);
  TAKE(nearest, model->num_pairs);
  TAKE(drags, model->has_fluid ? model->num_bodies : 0);
  TAKE(bodies, model->num_bodies);
  TAKE(slots, model->most_dense_rows);
  for (int i = 0; i < model->most_dense_rows; i++) {
    lanes* vectors = shoal_arena_take(arena, 2 * (size_t)model->nv, sizeof(lanes));
    if (vectors) work->slots[i].jacobian = vectors;
    if (vectors) work->slots[i].response = vectors + model->nv;
  }
#undef TAKE
}

// Returns zeroed memory for a model, or NULL.
static lanes_work* allocate_work(const lanes_model* model) {
  shoal_arena arena = {0};
  lanes_work measured;
  shoal_arena_take(&arena, 1, sizeof measured);
  place_work(&measured, model, &arena);
  void* block = shoal_arena_fill(&arena);
  if (!block) return NULL;
  lanes_work* work = shoal_arena_take(&arena, 1, sizeof *work);
  work->model = model;
  work->block = block;
  place_work(work, model, &arena);
  return work;
}

#if !LANES_PLANAR
// Returns the first spin of a tree's free joint, or -1 if it has none.
INLINE int first_spin(const lanes_model* model, int tree) {
  return model->links[model->trees[tree].link].is_floating ? model->trees[tree].end_carry : -1;
}

INLINE vec load_vec(const lanes* values) {
  return (vec){{values[0], values[1], values[2]}};
}

INLINE void store_vec(lanes* values, vec value) {
  EACH(i, 3) values[i] = value.at[i];
}

INLINE vec spin_velocity(const dof_work* spins) {
  return (vec){{spins[0].velocity, spins[1].velocity, spins[2].velocity}};
}
#endif

typedef enum spin_axes { TO_WORLD_AXES, TO_BODY_AXES } spin_axes;

// Rotates the free joints' angular entries in an array by dof.
INLINE void turn_spins(const lanes_work* work, lanes* values, spin_axes to) {
#if LANES_PLANAR
  (void)work, (void)values, (void)to;
#else
  const lanes_model* model = work->model;
  for (int tree = 1; tree < model->num_trees; tree++) {
    int spin = first_spin(model, tree);
    if (spin < 0) continue;
    const rotation* turn = &work->links[model->trees[tree].link].pose.turn;
    vec given = load_vec(values + spin);
    store_vec(values + spin, to == TO_WORLD_AXES ? rotate(turn, given) : unrotate(turn, given));
  }
#endif
}

#endif  // SHOAL_PHYSICS_LANES_STAGES_WORK_H_
