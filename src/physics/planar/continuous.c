// Times here are fractions of the step. Each body has a clock: the time up to which its path is
// settled. Box2D gives static bodies clocks too, and brings both bodies of a contact up to the
// later clock before it looks for their impact. So one body's impact on a piece cuts short the
// search of the others that are near that piece, or near any piece if the terrain is one body.

#define LANES_SCALAR
#include "physics/planar/continuous.h"

#include <string.h>

#include "physics/planar/contact_constraint.h"
#include "physics/planar/positions.h"
#include "physics/planar/velocities.h"

enum { MAX_IMPACTS = 9 };  // of one contact in one step

// The part of a body's path that is still open. It ends at the body's place.
typedef struct path {
  float clock;
  planar_place from;
} path;

// What is known of a contact's impact.
typedef struct forecast {
  float time;  // 1 if there is none
  bool is_known;
  bool is_false_alarm;  // the shapes turned out not to touch then
  uint8_t num_impacts;
} forecast;

typedef struct search {
  const planar_model* model;
  planar_scene* scene;
  path paths[PLANAR_MAX_BODIES];
  forecast forecasts[PLANAR_MAX_CONTACTS];
  float piece_clocks[PLANAR_MAX_PIECES];
} search;

static float* clock_of_piece(search* self, const planar_contact* contact) {
  return &self->piece_clocks[self->scene->terrain.is_one_body ? 0 : contact->piece];
}

static void advance(path* open, planar_place to, float time) {
  *open = (path){time, place_between(open->from, to, (time - open->clock) / (1 - open->clock))};
}

//-------------------------------------- the earliest impact ---------------------------------------

static float time_of_impact(search* self, const planar_contact* contact) {
  const planar_body_spec* spec = &self->model->bodies[contact->body];
  planar_place to = self->scene->world->bodies[contact->body].place;
  path* open = &self->paths[contact->body];
  float* piece_clock = clock_of_piece(self, contact);
  if (open->clock < *piece_clock) advance(open, to, *piece_clock);
  *piece_clock = open->clock;

  planar_shape piece = shoal_planar_piece(&self->scene->terrain, (int)contact->piece);
  planar_sweep sweep = {&spec->shape, spec->mass.center, open->from, to};
  float fraction = 0;
  bool is_body_first = shoal_planar_is_body_first(self->scene, contact, &piece);
  if (!shoal_planar_find_impact(sweep, &piece, is_body_first, &fraction)) return 1;
  return lesser_of(open->clock + (1 - open->clock) * fraction, 1);
}

// Returns the index of the contact with the earliest impact, or -1 if none comes before the end.
static int find_earliest(search* self) {
  const planar_world* world = self->scene->world;
  int earliest = -1;
  float time = 1;
  for (int i = (int)world->num_contacts; i-- > 0;) {
    forecast* next = &self->forecasts[i];
    if (next->is_false_alarm || next->num_impacts == MAX_IMPACTS) continue;
    if (world->bodies[world->contacts[i].body].is_asleep) continue;
    if (!next->is_known) next->time = time_of_impact(self, &world->contacts[i]);
    next->is_known = true;
    if (next->time < time) {
      earliest = i;
      time = next->time;
    }
  }
  return time > 1 - 10 * FLT_EPSILON ? -1 : earliest;
}

//------------------------------------------- one impact -------------------------------------------

// Updates the other contacts of a body at its impact, and lists those that touch after the one hit.
static void gather_touching(search* self, planar_contact* hit, float time,
                            planar_touching* touching) {
  planar_world* world = self->scene->world;
  touching->count = 0;
  touching->contacts[touching->count++] = hit;
  for (uint32_t i = world->num_contacts; i-- > 0;) {
    planar_contact* contact = &world->contacts[i];
    if (contact->body != hit->body || contact == hit) continue;
    self->forecasts[i].is_known = self->forecasts[i].is_false_alarm = false;
    if (!shoal_planar_update_contact(self->model, self->scene, contact)) continue;
    if (touching->count == PLANAR_MAX_TOUCHING) {
      self->scene->failure = PLANAR_TOO_MANY_TOUCH;
      continue;
    }
    touching->contacts[touching->count++] = contact;
  }
  for (int i = 0; i < touching->count; i++) *clock_of_piece(self, touching->contacts[i]) = time;
}

// Solves one body's velocity against its contacts, from no impulses. The impulses are not kept.
static void stop_body(const search* self, const planar_touching* touching, planar_body* body) {
  const planar_mass* mass = &self->model->bodies[touching->contacts[0]->body].mass;
  struct {
    motion motion;
    contact_constraint contacts[PLANAR_MAX_TOUCHING];
  } now, before;
  now.motion = (motion){{body->velocity.x, body->velocity.y}, body->spin};
  for (int i = 0; i < touching->count; i++) {
    now.contacts[i] = (contact_constraint){0};
    put_contact(&now.contacts[i], 0, self->model, self->scene, touching->contacts[i]);
    prepare_contact(&now.contacts[i], mass);
  }

  // one body soon settles, and after a sweep that changes no bit, no later one would
  size_t bytes = sizeof now.motion + (size_t)touching->count * sizeof *now.contacts;
  for (int sweep = 0; sweep < PLANAR_SWEEPS; sweep++) {
    memcpy(&before, &now, bytes);
    for (int i = 0; i < touching->count; i++) solve_contact(&now.contacts[i], mass, &now.motion);
    if (memcmp(&before, &now, bytes) == 0) break;
  }
  body->velocity = get_vector(&now.motion.velocity, 0);
  body->spin = now.motion.spin;
}

static void resolve(search* self, int index) {
  planar_contact* hit = &self->scene->world->contacts[index];
  const planar_body_spec* spec = &self->model->bodies[hit->body];
  planar_body* body = &self->scene->world->bodies[hit->body];
  forecast* next = &self->forecasts[index];
  float time = next->time;
  next->is_known = false;
  next->num_impacts++;

  // go back to the impact, but stay there only if the shapes do touch
  planar_place end = body->place;
  path rest = self->paths[hit->body];
  advance(&rest, end, time);
  body->place = rest.from;
  update_pose(spec, body);
  if (!shoal_planar_update_contact(self->model, self->scene, hit)) {
    next->is_false_alarm = true;
    body->place = end;
    update_pose(spec, body);
    return;
  }

  planar_touching touching;
  gather_touching(self, hit, time, &touching);
  shoal_planar_correct_impact(spec, body, &touching);
  self->paths[hit->body] = (path){time, body->place};
  stop_body(self, &touching, body);

  planar_pose from = body->pose;
  shoal_planar_integrate(body, (1 - time) * PLANAR_DT);
  update_pose(spec, body);
  if (shoal_planar_follow_move(spec, body, from)) {
    shoal_planar_add_contacts(self->model, self->scene, 1U << hit->body);
  }
}

void shoal_planar_resolve_impacts(const planar_model* model, planar_scene* scene,
                                  const planar_place starts[PLANAR_MAX_BODIES]) {
  if (!scene->world->num_contacts) return;
  search self = {model, scene};
  for (int i = 0; i < model->num_bodies; i++) self.paths[i].from = starts[i];
  for (int index = find_earliest(&self); index >= 0; index = find_earliest(&self)) {
    resolve(&self, index);
  }
}
