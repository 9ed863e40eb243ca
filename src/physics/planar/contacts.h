// The broad phase, and a world's list of contacts.
//
// A contact lasts while a body's padded bounds overlap a piece's, whether or not the shapes touch.
// The solvers take contacts in the order of their age, so that order is part of the result.

#ifndef SHOAL_PHYSICS_PLANAR_CONTACTS_H_
#define SHOAL_PHYSICS_PLANAR_CONTACTS_H_

#include "physics/planar/world.h"

// The contacts that touch one body, in the order in which to solve them.
typedef struct planar_touching {
  int count;
  planar_contact* contacts[PLANAR_MAX_TOUCHING];
} planar_touching;

// Returns whether Box2D would have a contact's body as its first fixture. An edge always comes
// first.
bool shoal_planar_is_body_first(const planar_scene* scene, const planar_contact* contact,
                                const planar_shape* piece);

// Finds a contact's manifold at its body's pose, keeps the impulses of the points that remain, and
// tells the body if they began or ceased to touch. Returns whether they touch.
bool shoal_planar_update_contact(const planar_model* model, const planar_scene* scene,
                                 planar_contact* contact);

// Drops the contacts whose bounds have parted, and updates the rest. Afterwards, every index and
// count in the list is valid, whatever bytes it had.
void shoal_planar_update_contacts(const planar_model* model, planar_scene* scene);

// Gives a body new bounds if its move from a pose has left the old ones, and returns whether it
// did.
bool shoal_planar_follow_move(const planar_body_spec* spec, planar_body* body, planar_pose from);

// Adds a contact for each new piece that is near some bodies, of which `moved` has a bit each.
void shoal_planar_add_contacts(const planar_model* model, planar_scene* scene, unsigned moved);

#endif  // SHOAL_PHYSICS_PLANAR_CONTACTS_H_
