// Finishing a mechanism's model, and describing a world's state.

#include <stdlib.h>

#include "base/isa.h"
#include "physics/planar/velocities.h"

SHOAL_DECLARE_VARIANTS(planar_solver, shoal_planar_solver);

static void finish_joint(const planar_model* model, planar_joint_spec* joint) {
  const planar_body_spec* first = &model->bodies[joint->bodies[0]];
  const planar_body_spec* second = &model->bodies[joint->bodies[1]];
  joint->arms[0] = minus(joint->anchors[0], first->mass.center);
  joint->arms[1] = minus(joint->anchors[1], second->mass.center);
  joint->start_angle = second->start_angle - first->start_angle;
  joint->inertia = 1 / (first->mass.inverse_inertia + second->mass.inverse_inertia);
}

// Orders the joints as Box2D finds its island: depth first from the newest body, with each body's
// newest joint first.
static void order_joints(planar_model* model) {
  int stack[PLANAR_MAX_BODIES] = {model->num_bodies - 1};
  bool is_listed[PLANAR_MAX_JOINTS] = {false};
  for (int depth = 1, count = 0; depth > 0;) {
    int body = stack[--depth];
    for (int i = model->num_bodies - 2; i >= 0; i--) {
      const int* ends = model->joints[i].bodies;
      if (is_listed[i] || (ends[0] != body && ends[1] != body)) continue;
      is_listed[i] = true;
      model->joint_order[count++] = i;
      stack[depth++] = ends[ends[0] == body];
    }
  }
}

shoal_status shoal_planar_finish(planar_model* model, shoal_error* error) {
  static const planar_solver* const solvers[] = SHOAL_VARIANTS(shoal_planar_solver);
  shoal_isa isa = SHOAL_BASELINE;
  shoal_status status = shoal_isa_choose(&isa, error);
  if (status) return status;
  model->solver = solvers[isa];

  for (int i = 0; i < model->num_bodies; i++) {
    model->bodies[i].mass = shoal_planar_mass(&model->bodies[i].shape, model->bodies[i].density);
  }
  for (int i = 0; i < model->num_bodies - 1; i++) finish_joint(model, &model->joints[i]);
  order_joints(model);
  return SHOAL_OK;
}

void* shoal_planar_open_scratch(const planar_model* model) {
  return aligned_alloc(SHOAL_CACHE_LINE, model->solver->scratch_bytes);
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are members' names
#define EACH_OF(array, member, dtype)                                              \
  {                                                                                \
#array "." #member, SHOAL_##dtype, offsetof(planar_world, array[0].member),    \
        sizeof((planar_world*)0)->array /                                          \
            sizeof((planar_world*)0)->array[0], sizeof((planar_world*)0)->array[0] \
  }
#define FLOAT(array, member) EACH_OF(array, member, FLOAT32)
#define VECTOR(array, member) FLOAT(array, member.x), FLOAT(array, member.y)
// NOLINTEND(bugprone-macro-parentheses)

const shoal_part shoal_planar_parts[] = {
    VECTOR(bodies, place.center),
    FLOAT(bodies, place.angle),
    VECTOR(bodies, pose.origin),
    FLOAT(bodies, pose.rotation.sin),
    FLOAT(bodies, pose.rotation.cos),
    VECTOR(bodies, velocity),
    FLOAT(bodies, spin),
    VECTOR(bodies, bounds.low),
    VECTOR(bodies, bounds.high),
    FLOAT(bodies, still_time),
    EACH_OF(bodies, is_asleep, UINT32),
    EACH_OF(bodies, has_touched, UINT32),
    EACH_OF(bodies, is_grounded, UINT32),
    VECTOR(joints, impulse),
    FLOAT(joints, limit_impulse),
    FLOAT(joints, motor_impulse),
    EACH_OF(joints, limit, INT32),
    {"num_contacts", SHOAL_UINT32, offsetof(planar_world, num_contacts), 1},
    EACH_OF(contacts, body, UINT32),
    EACH_OF(contacts, piece, UINT32),
    EACH_OF(contacts, manifold.count, UINT32),
    EACH_OF(contacts, manifold.is_on_body, UINT32),
    VECTOR(contacts, manifold.normal),
    VECTOR(contacts, manifold.anchor),
    VECTOR(contacts, manifold.points[0]),
    VECTOR(contacts, manifold.points[1]),
    EACH_OF(contacts, manifold.features[0], UINT32),
    EACH_OF(contacts, manifold.features[1], UINT32),
    FLOAT(contacts, normal_impulses[0]),
    FLOAT(contacts, normal_impulses[1]),
    FLOAT(contacts, friction_impulses[0]),
    FLOAT(contacts, friction_impulses[1]),
    {NULL}};
