// The planar physics: a jointed mechanism on fixed terrain, with the very bits of Box2D 2.3.
//
// It has only what Gymnasium's LunarLander and BipedalWalker use. A mechanism is a few convex
// bodies, joined into one tree by revolute joints with motors and limits. The bodies collide with
// the terrain and never with each other, and nothing bounces.
//
//   planar_model model = {...};              // the bodies and the joints
//   shoal_planar_finish(&model, &error);
//   planar_scene scene = {&world, terrain};  // `world` is the state, and plain data
//   shoal_planar_start(&model, &scene);
//   shoal_planar_step(&model, &scene, 1, scratch);
//
// A step takes up to PLANAR_GROUP_SIZE worlds. Most of its time goes into the velocity solver's 180
// sweeps, each of which needs the one before. So the worlds go through those together, one in each
// lane. A world's result never depends on the others, or on the instruction set.
//
// Any bytes are safe as a world. step.c lists the stages.

#ifndef SHOAL_PHYSICS_PLANAR_WORLD_H_
#define SHOAL_PHYSICS_PLANAR_WORLD_H_

#include "physics/planar/impact.h"
#include "physics/planar/manifolds.h"
#include "physics/planar/terrain.h"
#include "shoal/types.h"

enum {
  PLANAR_GROUP_SIZE = 16,
  PLANAR_MAX_BODIES = 5,
  PLANAR_MAX_JOINTS = PLANAR_MAX_BODIES - 1,
  PLANAR_MAX_CONTACTS = 64,  // pairs of a body and a piece that is near it
  PLANAR_MAX_TOUCHING = 12,  // pieces that touch one body
};

#define PLANAR_DT (1.0F / 50)  // s

//------------------------------------------- the model --------------------------------------------

typedef struct planar_body_spec {
  planar_shape shape;
  float density;  // kg/m^2
  float friction;
  planar_vec start_origin;
  float start_angle;

  planar_mass mass;  // derived
} planar_body_spec;

typedef struct planar_joint_spec {
  int bodies[2];
  planar_vec anchors[2];  // the pivot, in each body's frame
  float low, high;        // rad: the limits of the joint's angle, which starts at 0

  // Derived.
  planar_vec arms[2];  // from each body's center of mass to the pivot
  float start_angle;   // of the second body, less that of the first
  float inertia;       // that a torque between the two meets
} planar_joint_spec;

// Bodies and joints are listed in the order of their creation. Body 0 is the root.
typedef struct planar_model {
  int num_bodies;  // there is one joint less
  planar_body_spec bodies[PLANAR_MAX_BODIES];
  planar_joint_spec joints[PLANAR_MAX_JOINTS];

  // Derived.
  int joint_order[PLANAR_MAX_JOINTS];  // in which the solvers take them
  const struct planar_solver* solver;  // for this processor
} planar_model;

// Fills in a model's derived members.
shoal_status shoal_planar_finish(planar_model* model, shoal_error* error);

//------------------------------------------- the state --------------------------------------------

typedef struct planar_body {
  planar_place place;
  planar_pose pose;     // follows from `place`
  planar_vec velocity;  // m/s, of the center of mass
  float spin;           // rad/s
  planar_box bounds;    // padded, so that they change only every few steps
  float still_time;     // s: for how long it has hardly moved
  uint32_t is_asleep;

  // What a Box2D contact listener would have heard: that some contact began, and that the latest
  // event was a beginning. So a body on two pieces is "not grounded" once it has left either.
  uint32_t has_touched, is_grounded;
} planar_body;

// The impulses of a joint's last step, from which the solver starts the next.
typedef struct planar_joint {
  planar_vec impulse;
  float limit_impulse, motor_impulse;
  int32_t limit;  // the way in which a limit pushes: 1 at the low one, -1 at the high one, or 0
} planar_joint;

// A body, and a piece of terrain that its padded bounds overlap.
typedef struct planar_contact {
  uint32_t body, piece;
  planar_manifold manifold;
  float normal_impulses[2], friction_impulses[2];  // at each point, in the last step
} planar_contact;

typedef struct planar_world {
  planar_body bodies[PLANAR_MAX_BODIES];
  planar_joint joints[PLANAR_MAX_JOINTS];
  uint32_t num_contacts;
  planar_contact contacts[PLANAR_MAX_CONTACTS];  // oldest first; every stage goes from the newest
} planar_world;

// The members of a planar_world, for a state column.
extern const shoal_part shoal_planar_parts[];

//--------------------------------------------- a step ---------------------------------------------

typedef struct planar_motor {
  float speed;       // rad/s
  float max_torque;  // N m
} planar_motor;

// A world, its surroundings, and what acts on it in one step.
typedef struct planar_scene {
  planar_world* world;
  planar_terrain terrain;

  // The ranks of Box2D's broad-phase ids, for each piece and then for each body. They order new
  // contacts. NULL means rising order, as in a new Box2D world.
  const uint8_t* ranks;

  float gravity;     // m/s^2, upwards
  planar_vec force;  // N, on the root's center of mass
  float torque;      // N m, on the root
  planar_motor motors[PLANAR_MAX_JOINTS];

  const char* failure;  // set if a capacity was exceeded, so that the step is not Box2D's
} planar_scene;

// Puts the mechanism at its start, at rest.
void shoal_planar_start(const planar_model* model, planar_scene* scene);

// Returns one thread's work space, which `free` releases, or NULL for lack of memory.
void* shoal_planar_open_scratch(const planar_model* model);

// Advances up to PLANAR_GROUP_SIZE worlds by PLANAR_DT. One in which every body sleeps stays as it
// is.
void shoal_planar_step(const planar_model* model, planar_scene* scenes, size_t count,
                       void* scratch);

static inline void planar_wake(planar_body* body) {
  body->is_asleep = false;
}

// Applies an impulse to a body, at a point of the world.
static inline void planar_push(planar_body* body, const planar_mass* mass, planar_vec impulse,
                               planar_vec point) {
  planar_wake(body);
  body->velocity = plus(body->velocity, scaled(mass->inverse_mass, impulse));
  body->spin += mass->inverse_inertia * cross(minus(point, body->place.center), impulse);
}

static inline float planar_joint_angle(const planar_joint_spec* joint, const planar_body* bodies) {
  return bodies[joint->bodies[1]].place.angle - bodies[joint->bodies[0]].place.angle -
         joint->start_angle;
}

static inline float planar_joint_speed(const planar_joint_spec* joint, const planar_body* bodies) {
  return bodies[joint->bodies[1]].spin - bodies[joint->bodies[0]].spin;
}

#endif  // SHOAL_PHYSICS_PLANAR_WORLD_H_
