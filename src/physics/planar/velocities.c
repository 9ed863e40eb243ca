// The velocity solver. This file is compiled once per instruction set.
//
// A constraint is a long chain of dependent operations, which leaves most of the processor idle. So
// a group has several vectors of worlds, and the constraints that follow each other in a sweep are
// those of different vectors or, for contacts, of different bodies.

#define LANES_NARROW
#include "physics/planar/velocities.h"

#include <stdalign.h>

#include "base/isa.h"
#include "physics/planar/contact_constraint.h"
#include "physics/planar/joint_constraint.h"

enum { MAX_VECTORS = PLANAR_GROUP_SIZE / WIDTH };

// Box2D scales old impulses by this step's length over the last one's, which it rounds in this way.
#define CARRIED (1 / PLANAR_DT * PLANAR_DT)

// A body in one vector of worlds. Its contact i holds each world's i-th newest that touches.
typedef struct body_lanes {
  motion motion;
  const planar_mass* mass;
  int num_contacts;  // the most of any lane
  contact_constraint contacts[PLANAR_MAX_TOUCHING];
  planar_contact* sources[PLANAR_MAX_TOUCHING][WIDTH];
} body_lanes;

typedef struct world_lanes {
  body_lanes bodies[PLANAR_MAX_BODIES];
  joint_constraint joints[PLANAR_MAX_JOINTS];
} world_lanes;

typedef struct joint_turn {
  joint_constraint* joint;
  jointed bodies;
  real inertia;
} joint_turn;

typedef struct contact_turn {
  contact_constraint* contact;
  body_lanes* body;
} contact_turn;

// The scratch: all the worlds, and their constraints in the order of a sweep.
typedef struct group {
  alignas(SHOAL_CACHE_LINE) world_lanes vectors[MAX_VECTORS];
  int num_joints, num_contacts;
  joint_turn joints[MAX_VECTORS * PLANAR_MAX_JOINTS];
  contact_turn contacts[MAX_VECTORS * PLANAR_MAX_BODIES * PLANAR_MAX_TOUCHING];
} group;

//-------------------------------------- from worlds to lanes --------------------------------------

static void clear(const planar_model* model, world_lanes* all) {
  for (int i = 0; i < model->num_bodies; i++) {
    all->bodies[i].motion = (motion){{ZERO, ZERO}, ZERO};
    all->bodies[i].mass = &model->bodies[i].mass;
    all->bodies[i].num_contacts = 0;
  }
  for (int i = 0; i < model->num_bodies - 1; i++) all->joints[i] = (joint_constraint){0};
}

// Fills in one lane of a joint. A limit that the joint has just reached starts with no impulse.
static void put_joint(joint_constraint* all, int lane, const planar_joint_spec* spec,
                      planar_motor motor, const planar_body* bodies, planar_joint* joint) {
  float angle = planar_joint_angle(spec, bodies);
  int32_t limit = angle <= spec->low ? 1 : -(angle >= spec->high);
  if (!limit || limit != joint->limit) joint->limit_impulse = 0;
  joint->limit = limit;

  EACH(i, 2) {
    put_vector(&all->arms[i], lane, rotated(bodies[spec->bodies[i]].pose.rotation, spec->arms[i]));
  }
  LANE(all->limit, lane) = (float)limit;
  LANE(all->motor_speed, lane) = motor.speed;
  LANE(all->max_motor_impulse, lane) = PLANAR_DT * motor.max_torque;
  LANE(all->impulse.x, lane) = CARRIED * joint->impulse.x;
  LANE(all->impulse.y, lane) = CARRIED * joint->impulse.y;
  LANE(all->impulse.angle, lane) = CARRIED * joint->limit_impulse;
  LANE(all->motor_impulse, lane) = CARRIED * joint->motor_impulse;
}

static void put_contacts(const planar_model* model, planar_scene* scene, world_lanes* all,
                         int lane) {
  int counts[PLANAR_MAX_BODIES] = {0};
  for (uint32_t i = scene->world->num_contacts; i-- > 0;) {
    planar_contact* contact = &scene->world->contacts[i];
    if (!contact->manifold.count) continue;
    if (counts[contact->body] == PLANAR_MAX_TOUCHING) {
      scene->failure = PLANAR_TOO_MANY_TOUCH;
      continue;
    }

    body_lanes* body = &all->bodies[contact->body];
    int index = counts[contact->body]++;
    contact_constraint* constraint = &body->contacts[index];
    if (index == body->num_contacts) body->contacts[body->num_contacts++] = (contact_constraint){0};
    body->sources[index][lane] = contact;
    put_contact(constraint, lane, model, scene, contact);
    EACH(p, 2) {
      LANE(constraint->points[p].normal_impulse, lane) = CARRIED * contact->normal_impulses[p];
      LANE(constraint->points[p].friction_impulse, lane) = CARRIED * contact->friction_impulses[p];
    }
  }
}

static void put_world(const planar_model* model, planar_scene* scene, world_lanes* all, int lane) {
  planar_world* world = scene->world;
  for (int i = 0; i < model->num_bodies; i++) {
    put_vector(&all->bodies[i].motion.velocity, lane, world->bodies[i].velocity);
    LANE(all->bodies[i].motion.spin, lane) = world->bodies[i].spin;
  }
  for (int i = 0; i < model->num_bodies - 1; i++) {
    put_joint(&all->joints[i], lane, &model->joints[i], scene->motors[i], world->bodies,
              &world->joints[i]);
  }
  put_contacts(model, scene, all, lane);
}

//-------------------------------------------- sweeping --------------------------------------------

static void list_joints(const planar_model* model, group* all, int num_vectors) {
  all->num_joints = 0;
  for (int i = 0; i < model->num_bodies - 1; i++) {
    const planar_joint_spec* spec = &model->joints[model->joint_order[i]];
    for (world_lanes* vector = all->vectors; vector < all->vectors + num_vectors; vector++) {
      body_lanes* first = &vector->bodies[spec->bodies[0]];
      body_lanes* second = &vector->bodies[spec->bodies[1]];
      all->joints[all->num_joints++] =
          (joint_turn){&vector->joints[model->joint_order[i]],
                       {&first->motion, &second->motion, first->mass, second->mass},
                       spec->inertia};
    }
  }
}

// Lists every body's first contact, then every body's second, and so on.
static void list_contacts(const planar_model* model, group* all, int num_vectors) {
  all->num_contacts = 0;
  for (int index = 0, listed = -1; listed < all->num_contacts; index++) {
    listed = all->num_contacts;
    for (int i = 0; i < num_vectors * model->num_bodies; i++) {
      body_lanes* body = &all->vectors[i % num_vectors].bodies[i / num_vectors];
      if (index >= body->num_contacts) continue;
      all->contacts[all->num_contacts++] = (contact_turn){&body->contacts[index], body};
    }
  }
}

STAGE void warm_start(const group* all) {
  for (const contact_turn* turn = all->contacts; turn < all->contacts + all->num_contacts; turn++) {
    prepare_contact(turn->contact, turn->body->mass);
    warm_start_contact(turn->contact, turn->body->mass, &turn->body->motion);
  }
  for (const joint_turn* turn = all->joints; turn < all->joints + all->num_joints; turn++) {
    prepare_joint(turn->joint, turn->bodies);
    warm_start_joint(turn->joint, turn->bodies);
  }
}

STAGE void sweep_joints(const group* all) {
  for (const joint_turn* turn = all->joints; turn < all->joints + all->num_joints; turn++) {
    // copies, which can stay in registers
    motion first = *turn->bodies.first;
    motion second = *turn->bodies.second;
    jointed bodies = {&first, &second, turn->bodies.first_mass, turn->bodies.second_mass};
    solve_motor(turn->joint, turn->inertia, bodies);
    solve_pivot(turn->joint, bodies);
    *turn->bodies.first = first;
    *turn->bodies.second = second;
  }
}

STAGE void sweep_contacts(const group* all) {
  for (const contact_turn* turn = all->contacts; turn < all->contacts + all->num_contacts; turn++) {
    solve_contact(turn->contact, turn->body->mass, &turn->body->motion);
  }
}

//-------------------------------------- from lanes to worlds --------------------------------------

static void get_body(const body_lanes* all, int lane, planar_body* body) {
  body->velocity = get_vector(&all->motion.velocity, lane);
  body->spin = LANE(all->motion.spin, lane);
  for (int i = 0; i < all->num_contacts; i++) {
    const contact_constraint* constraint = &all->contacts[i];
    for (int p = 0; p < (int)LANE(constraint->count, lane); p++) {
      planar_contact* contact = all->sources[i][lane];
      contact->normal_impulses[p] = LANE(constraint->points[p].normal_impulse, lane);
      contact->friction_impulses[p] = LANE(constraint->points[p].friction_impulse, lane);
    }
  }
}

static void get_world(const planar_model* model, const world_lanes* all, int lane,
                      planar_world* world) {
  for (int i = 0; i < model->num_bodies; i++) get_body(&all->bodies[i], lane, &world->bodies[i]);
  for (int i = 0; i < model->num_bodies - 1; i++) {
    const triple* impulse = &all->joints[i].impulse;
    world->joints[i].impulse = (planar_vec){LANE(impulse->x, lane), LANE(impulse->y, lane)};
    world->joints[i].limit_impulse = LANE(impulse->angle, lane);
    world->joints[i].motor_impulse = LANE(all->joints[i].motor_impulse, lane);
  }
}

static void solve(const planar_model* model, planar_scene* const* scenes, size_t count,
                  void* scratch) {
  group* all = scratch;
  int num_vectors = ((int)count + WIDTH - 1) / WIDTH;
  for (int i = 0; i < num_vectors; i++) clear(model, &all->vectors[i]);
  for (int i = 0; i < (int)count; i++)
    put_world(model, scenes[i], &all->vectors[i / WIDTH], i % WIDTH);
  list_joints(model, all, num_vectors);
  list_contacts(model, all, num_vectors);

  warm_start(all);
  for (int i = 0; i < PLANAR_SWEEPS; i++) {
    sweep_joints(all);
    sweep_contacts(all);
  }

  for (int i = 0; i < (int)count; i++) {
    get_world(model, &all->vectors[i / WIDTH], i % WIDTH, scenes[i]->world);
  }
}

const planar_solver SHOAL_VARIANT(shoal_planar_solver) = {solve, sizeof(group)};
