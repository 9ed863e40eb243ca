#include "physics/planar/contacts.h"

#include <string.h>

// The broad-phase ids of a contact's two shapes.
typedef struct id_pair {
  unsigned of_piece, of_body;
} id_pair;

static id_pair ids_of(const planar_scene* scene, const planar_contact* contact) {
  unsigned piece = contact->piece;
  unsigned body = (unsigned)count_pieces(&scene->terrain) + contact->body;
  return scene->ranks ? (id_pair){scene->ranks[piece], scene->ranks[body]} : (id_pair){piece, body};
}

bool shoal_planar_is_body_first(const planar_scene* scene, const planar_contact* contact,
                                const planar_shape* piece) {
  id_pair ids = ids_of(scene, contact);
  return !is_edge(piece) && ids.of_body < ids.of_piece;
}

//-------------------------------------------- updating --------------------------------------------

static void report_touch(planar_body* body, bool has_begun) {
  planar_wake(body);
  body->is_grounded = has_begun;
  body->has_touched |= has_begun;
}

bool shoal_planar_update_contact(const planar_model* model, const planar_scene* scene,
                                 planar_contact* contact) {
  planar_body* body = &scene->world->bodies[contact->body];
  planar_shape piece = shoal_planar_piece(&scene->terrain, (int)contact->piece);
  planar_contact old = *contact;
  *contact =
      (planar_contact){old.body, old.piece,
                       shoal_planar_collide(&model->bodies[old.body].shape, body->pose, &piece,
                                            shoal_planar_is_body_first(scene, contact, &piece))};

  for (uint32_t i = 0; i < contact->manifold.count; i++) {
    uint32_t same = old.manifold.features[0] != contact->manifold.features[i];
    if (same >= old.manifold.count ||
        old.manifold.features[same] != contact->manifold.features[i]) {
      continue;
    }
    contact->normal_impulses[i] = old.normal_impulses[same];
    contact->friction_impulses[i] = old.friction_impulses[same];
  }

  bool touches = contact->manifold.count > 0;
  if (touches != (old.manifold.count > 0)) report_touch(body, touches);
  return touches;
}

// Updates a contact, and returns whether it is to be kept.
static bool lasts(const planar_model* model, const planar_scene* scene, planar_contact* contact) {
  if (contact->body >= (uint32_t)model->num_bodies || contact->manifold.count > 2 ||
      contact->piece >= (uint32_t)count_pieces(&scene->terrain)) {
    return false;
  }
  planar_body* body = &scene->world->bodies[contact->body];
  if (body->is_asleep) return true;
  if (!shoal_planar_is_near(&scene->terrain, (int)contact->piece, body->bounds)) {
    if (contact->manifold.count) report_touch(body, false);
    return false;
  }
  shoal_planar_update_contact(model, scene, contact);
  return true;
}

void shoal_planar_update_contacts(const planar_model* model, planar_scene* scene) {
  planar_world* world = scene->world;
  if (world->num_contacts > PLANAR_MAX_CONTACTS) world->num_contacts = PLANAR_MAX_CONTACTS;
  for (uint32_t i = world->num_contacts; i-- > 0;) {
    planar_contact* contact = &world->contacts[i];
    if (lasts(model, scene, contact)) continue;
    world->num_contacts--;
    memmove(contact, contact + 1, (world->num_contacts - i) * sizeof *contact);
    world->contacts[world->num_contacts] = (planar_contact){0};
  }
}

//--------------------------------------------- adding ---------------------------------------------

bool shoal_planar_follow_move(const planar_body_spec* spec, planar_body* body, planar_pose from) {
  planar_box swept = box_around(shoal_planar_bounds(&spec->shape, from),
                                shoal_planar_bounds(&spec->shape, body->pose));
  if (encloses(body->bounds, swept)) return false;

  // leave room for two more such moves
  planar_box bounds = widened(swept, PLANAR_PADDING);
  planar_vec ahead = scaled(2, minus(body->pose.origin, from.origin));
  (ahead.x < 0 ? &bounds.low : &bounds.high)->x += ahead.x;
  (ahead.y < 0 ? &bounds.low : &bounds.high)->y += ahead.y;
  body->bounds = bounds;
  return true;
}

static bool has_contact(const planar_world* world, uint32_t body, uint32_t piece) {
  for (uint32_t i = 0; i < world->num_contacts; i++) {
    if (world->contacts[i].body == body && world->contacts[i].piece == piece) return true;
  }
  return false;
}

// Contacts that are found together are ordered by their lower id, and then by their higher one.
static unsigned sort_key(const planar_scene* scene, const planar_contact* contact) {
  id_pair ids = ids_of(scene, contact);
  return ids.of_piece < ids.of_body ? ids.of_piece << 16 | ids.of_body
                                    : ids.of_body << 16 | ids.of_piece;
}

// Inserts a contact among those from `first` on.
static void insert(planar_scene* scene, uint32_t first, planar_contact added) {
  planar_world* world = scene->world;
  if (world->num_contacts == PLANAR_MAX_CONTACTS) {
    scene->failure = "more pieces of terrain were near the bodies than the physics has room for";
    return;
  }
  uint32_t i = world->num_contacts++;
  for (; i > first && sort_key(scene, &world->contacts[i - 1]) > sort_key(scene, &added); i--) {
    world->contacts[i] = world->contacts[i - 1];
  }
  world->contacts[i] = added;
  planar_wake(&world->bodies[added.body]);
}

void shoal_planar_add_contacts(const planar_model* model, planar_scene* scene, unsigned moved) {
  uint32_t first = scene->world->num_contacts;
  for (uint32_t body = 0; body < (uint32_t)model->num_bodies; body++) {
    if (!(moved >> body & 1)) continue;
    int pieces[PLANAR_MAX_PIECES];
    int count = shoal_planar_find_near(&scene->terrain, scene->world->bodies[body].bounds, pieces);
    for (int i = 0; i < count; i++) {
      uint32_t piece = (uint32_t)pieces[i];
      if (!has_contact(scene->world, body, piece))
        insert(scene, first, (planar_contact){body, piece});
    }
  }
}
