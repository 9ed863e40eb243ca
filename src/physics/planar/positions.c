#include "physics/planar/positions.h"

enum { MAX_ROUNDS = 60, MAX_ROUNDS_AT_IMPACT = 20 };

#define ANGULAR_SLOP (2.0F / 180 * PLANAR_PI)

// The most that a body moves in one step, and in one correction.
#define MAX_MOVE 2.0F
#define MAX_TURN (0.5F * PLANAR_PI)
#define MAX_PUSH 0.2F
#define MAX_TWIST (8.0F / 180 * PLANAR_PI)

void shoal_planar_integrate(planar_body* body, float seconds) {
  planar_vec move = scaled(seconds, body->velocity);
  if (dot(move, move) > MAX_MOVE * MAX_MOVE) {
    body->velocity = scaled(MAX_MOVE / length_of(move), body->velocity);
  }
  float turn = seconds * body->spin;
  if (turn * turn > MAX_TURN * MAX_TURN) body->spin *= MAX_TURN / fabsf(turn);

  body->place.center = plus(body->place.center, scaled(seconds, body->velocity));
  body->place.angle += seconds * body->spin;
}

// A body that is being corrected. Sines are much of the cost, so it keeps the last ones.
typedef struct mover {
  planar_place place;
  planar_mass mass;
  float rotation_angle;  // NaN at first
  planar_rotation rotation;
} mover;

static inline planar_rotation rotation_of(mover* body) {
  if (body->rotation_angle != body->place.angle) {
    body->rotation_angle = body->place.angle;
    body->rotation = rotation_by(body->place.angle);
  }
  return body->rotation;
}

static inline planar_pose pose_of(mover* body) {
  return pose_about(body->place.center, rotation_of(body), body->mass.center);
}

// Moves a body as an impulse at the end of an arm would change its velocity.
static inline void shift(mover* body, planar_vec impulse, planar_vec arm) {
  body->place.center = plus(body->place.center, scaled(body->mass.inverse_mass, impulse));
  body->place.angle += body->mass.inverse_inertia * cross(arm, impulse);
}

// Removes a share of each point's overlap beyond the slop. Returns the deepest overlap before that.
static float correct_contact(mover* body, const planar_manifold* manifold, float share) {
  float deepest = 0;
  for (uint32_t i = 0; i < manifold->count; i++) {
    planar_vec normal = manifold->normal;
    planar_vec anchor = manifold->anchor;
    planar_vec point = manifold->points[i];
    planar_pose pose = pose_of(body);
    if (manifold->is_on_body) {
      normal = rotated(pose.rotation, normal);
      anchor = to_world(pose, anchor);
    } else {
      point = to_world(pose, point);
    }
    float gap = dot(minus(point, anchor), normal) - PLANAR_SKIN - PLANAR_SKIN;
    deepest = greater_of(deepest, -gap);

    planar_vec outwards = manifold->is_on_body ? negated(normal) : normal;
    planar_vec arm = minus(point, body->place.center);
    float lever = cross(arm, outwards);
    float response = body->mass.inverse_mass + body->mass.inverse_inertia * lever * lever;
    float push = -clamped(share * (gap + PLANAR_SLOP), -MAX_PUSH, 0);
    shift(body, scaled(push / response, outwards), arm);
  }
  return deepest;
}

// Turns a joint back towards the limit that it was at when the step began. Returns how far beyond
// that it was.
static float correct_limit(const planar_joint_spec* joint, int32_t limit, mover* first,
                           mover* second) {
  float angle = second->place.angle - first->place.angle - joint->start_angle;
  float beyond = limit > 0 ? joint->low - angle : angle - joint->high;
  float impulse = (float)limit * joint->inertia * clamped(beyond - ANGULAR_SLOP, 0, MAX_TWIST);
  first->place.angle -= first->mass.inverse_inertia * impulse;
  second->place.angle += second->mass.inverse_inertia * impulse;
  return beyond;
}

// Brings a joint's two anchors together. Returns how far apart they were.
static float correct_pivot(const planar_joint_spec* joint, mover* first, mover* second) {
  planar_vec a = rotated(rotation_of(first), joint->arms[0]);
  planar_vec b = rotated(rotation_of(second), joint->arms[1]);
  planar_vec gap = minus(minus(plus(second->place.center, b), first->place.center), a);

  float linear = first->mass.inverse_mass + second->mass.inverse_mass;
  float turn_a = first->mass.inverse_inertia;
  float turn_b = second->mass.inverse_inertia;
  float xx = linear + turn_a * a.y * a.y + turn_b * b.y * b.y;
  float xy = -turn_a * a.x * a.y - turn_b * b.x * b.y;
  float yy = linear + turn_a * a.x * a.x + turn_b * b.x * b.x;
  planar_vec impulse = scaled(1 / (xx * yy - xy * xy),
                              (planar_vec){yy * gap.x - xy * gap.y, xx * gap.y - xy * gap.x});
  shift(first, impulse, a);
  shift(second, negated(impulse), b);
  return length_of(gap);
}

// Corrects every constraint once. Returns whether all were good enough already.
static bool correct_once(const planar_model* model, const planar_world* world, mover* bodies) {
  bool is_good = true;
  for (uint32_t i = world->num_contacts; i-- > 0;) {
    const planar_contact* contact = &world->contacts[i];
    is_good &= correct_contact(&bodies[contact->body], &contact->manifold, 0.2F) <= 3 * PLANAR_SLOP;
  }
  for (int i = 0; i < model->num_bodies - 1; i++) {
    const planar_joint_spec* joint = &model->joints[model->joint_order[i]];
    int32_t limit = world->joints[model->joint_order[i]].limit;
    mover* first = &bodies[joint->bodies[0]];
    mover* second = &bodies[joint->bodies[1]];
    if (limit) is_good &= correct_limit(joint, limit, first, second) <= ANGULAR_SLOP;
    is_good &= correct_pivot(joint, first, second) <= PLANAR_SLOP;
  }
  return is_good;
}

// Stores a body's new place, and returns whether that is another.
static bool store_place(const mover* moved, planar_body* body) {
  planar_place old = body->place;
  planar_place now = body->place = moved->place;
  return now.center.x != old.center.x || now.center.y != old.center.y || now.angle != old.angle;
}

bool shoal_planar_correct_all(const planar_model* model, planar_world* world) {
  mover bodies[PLANAR_MAX_BODIES];
  for (int i = 0; i < model->num_bodies; i++) {
    bodies[i] = (mover){world->bodies[i].place, model->bodies[i].mass, NAN};
  }

  // after a round that changes nothing, no later one would
  bool is_good = false;
  bool has_changed = true;
  for (int round = 0; round < MAX_ROUNDS && has_changed && !is_good; round++) {
    is_good = correct_once(model, world, bodies);
    has_changed = false;
    for (int i = 0; i < model->num_bodies; i++)
      has_changed |= store_place(&bodies[i], &world->bodies[i]);
  }

  for (int i = 0; i < model->num_bodies; i++) world->bodies[i].pose = pose_of(&bodies[i]);
  return is_good;
}

void shoal_planar_correct_impact(const planar_body_spec* spec, planar_body* body,
                                 const planar_touching* touching) {
  mover moved = {body->place, spec->mass, body->place.angle, body->pose.rotation};
  bool is_good = false;
  for (int round = 0; round < MAX_ROUNDS_AT_IMPACT && !is_good; round++) {
    is_good = true;
    for (int i = 0; i < touching->count; i++) {
      is_good &=
          correct_contact(&moved, &touching->contacts[i]->manifold, 0.75F) <= 1.5F * PLANAR_SLOP;
    }
  }
  body->place = moved.place;
  body->pose = pose_of(&moved);
}
