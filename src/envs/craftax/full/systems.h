// The systems of the full game, by file. A function for an action does nothing unless the player
// can take it. A key is the one that the reference gives the same stage.

#ifndef SHOAL_ENVS_CRAFTAX_FULL_SYSTEMS_H_
#define SHOAL_ENVS_CRAFTAX_FULL_SYSTEMS_H_

#include "envs/craftax/full/game.h"
#include "shoal/env.h"

// step.c: advances the game by one action, and returns the reward.
float shoal_full_step(game* self, int32_t action, shoal_key key, const params* rules);

// world.c: starting a game, and making its floors.
void shoal_full_start(game* self, shoal_key key, const params* rules);
void shoal_full_need_floor(game* self, int floor, craftax_scratch* scratch);

// Returns a floor's terrain without changing the game. One that is not made yet is made in `spare`.
const terrain* shoal_full_peek_floor(const game* self, int floor, terrain* spare,
                                     craftax_scratch* scratch);

// landscape.c and dungeon.c: the two kinds of floor. Each fills a terrain that is all zeros.
void shoal_full_make_landscape(terrain* land, int floor, shoal_key key, const params* rules);
void shoal_full_make_dungeon(terrain* land, int floor, shoal_key key, craftax_scratch* scratch);

// places.c: each draws a place that has a block, or gives the first cell if none has. The two round
// differently, as the reference weighs the cells by 1 / count in some choices and by 1 in others.
point shoal_full_draw_by_share(const terrain* land, uint8_t block, shoal_key key,
                               craftax_scratch* scratch);
point shoal_full_draw_by_count(const terrain* land, uint8_t block, shoal_key key);

// light.c: adding the light of a torch or of lava.
void shoal_full_light_torch(terrain* land, point at);
void shoal_full_light_lava(terrain* land, point at);

// travel.c
void shoal_full_walk(game* self, int32_t direction, const params* rules);
void shoal_full_climb(game* self, int32_t action, const params* rules);

// gathering.c: the action DO, on whatever the player faces.
void shoal_full_interact(game* self, shoal_key key);

// chests.c
void shoal_full_loot(game* self, shoal_key key);

// crafting.c
void shoal_full_craft(game* self, int32_t action);

// building.c
void shoal_full_place(game* self, int32_t action);
void shoal_full_grow_plants(game* self);

// magic.c
void shoal_full_drink_potion(game* self, int colour);
void shoal_full_read_book(game* self, shoal_key key);
void shoal_full_cast(game* self, int spell);
void shoal_full_enchant(game* self, int32_t action, shoal_key key);

// combat.c. The first two return whether there was a creature to hit.
bool shoal_full_strike(game* self, point at);
bool shoal_full_hit_with(game* self, point at, enum projectile type);
void shoal_full_suffer_blow(game* self, int melee_type);
void shoal_full_suffer_shot(game* self, enum projectile type);

// projectiles.c. A launch returns whether it found a free slot.
bool shoal_full_launch(game* self, enum mob_class kind, enum projectile type, point from,
                       point heading);
void shoal_full_shoot_arrow(game* self);
void shoal_full_move_projectiles(game* self);

// creatures.c
void shoal_full_move_creatures(game* self, shoal_key key, const params* rules);

// spawning.c
void shoal_full_spawn(game* self, shoal_key key, const params* rules);

// survival.c
void shoal_full_level_up(game* self, enum attribute which, const params* rules);
void shoal_full_live(game* self, int32_t action, const params* rules);

// achievements.c. The score is the sum of the rewards of all that has been achieved.
void shoal_full_credit_floor(game* self);
void shoal_full_credit_inventory(game* self);
int32_t shoal_full_score(const game* self);

// observation.c
enum {
  VIEW_ROWS = 9,
  VIEW_COLUMNS = 11,
  ITEM_CHANNEL = NUM_BLOCKS,
  MOB_CHANNEL = ITEM_CHANNEL + NUM_ITEMS,
  LIT_CHANNEL = MOB_CHANNEL + NUM_MOB_CLASSES * NUM_MOB_TYPES,
  NUM_CHANNELS,
  OBS_SIZE = VIEW_ROWS * VIEW_COLUMNS * NUM_CHANNELS + 51,
};
void shoal_full_observe(const game* self, float* obs);

// frame.c: the view, with four rows of tiles below it for the player's state.
enum { FRAME_ROWS = VIEW_ROWS + 4, FRAME_COLUMNS = VIEW_COLUMNS };
void shoal_full_draw(const game* self, uint8_t* rgb);

// members.c: the state's members by name, for snapshots and for users.
extern const shoal_part shoal_full_parts[];
extern const shoal_field shoal_full_fields[];
void shoal_full_get(const shoal_data* data, size_t row, size_t field, void* value);
void shoal_full_set(const shoal_data* data, size_t row, const void* const* values);
shoal_status shoal_full_check_set(const shoal_data* data, size_t row, const void* const* values,
                                  shoal_error* error);

#endif  // SHOAL_ENVS_CRAFTAX_FULL_SYSTEMS_H_
