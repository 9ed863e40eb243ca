// The systems of Craftax-Classic, each in a file of its own. classic.c calls them in turn.

#ifndef SHOAL_ENVS_CRAFTAX_CLASSIC_SYSTEMS_H_
#define SHOAL_ENVS_CRAFTAX_CLASSIC_SYSTEMS_H_

#include "base/isa.h"
#include "envs/craftax/angles.h"
#include "envs/craftax/classic/game.h"
#include "shoal/env.h"

// The mobs that walk, in the order of their turns: the zombies, the cows and the skeletons.
enum {
  FIRST_COW = MAX_ZOMBIES,
  FIRST_SKELETON = FIRST_COW + MAX_COWS,
  NUM_WALKERS = FIRST_SKELETON + MAX_SKELETONS,
};

// The random numbers of their turns in one step. A cow uses only the first.
typedef struct classic_mob_draws {
  uint32_t wander[NUM_WALKERS];  // a random step
  float axis[NUM_WALKERS];       // the axis of a step towards the player, if both are as good
  float intent[NUM_WALKERS];     // which of those two steps to take
} classic_mob_draws;

#ifdef SHOAL_ISA
// mob_draws.c: draws those.
void SHOAL_VARIANT(shoal_classic_draw_for_mobs)(shoal_key key, classic_mob_draws* draws);

// world.c: writes a new map. Each of `turns` is NULL, or has the angles of one noise.
void SHOAL_VARIANT(shoal_classic_generate_map)(classic_game* game, shoal_key key,
                                               const classic_params* params,
                                               const double* const turns[CRAFTAX_NUM_NOISES]);
#endif

// crafting.c: makes the tool that an action names, if the player can.
void shoal_classic_craft(classic_game* game, int32_t action);

// interaction.c: attacks, mines, drinks or eats what the player faces.
void shoal_classic_interact(classic_game* game, shoal_key key);

// building.c: places the block that an action names, if the player can; ripens the plants.
void shoal_classic_place(classic_game* game, int32_t action);
void shoal_classic_grow_plants(classic_game* game);

// player.c: walks; and then sleeps, hungers, thirsts, tires and heals.
void shoal_classic_move_player(classic_game* game, int32_t action);
void shoal_classic_update_vitals(classic_game* game, int32_t action);

// mobs.c: gives every zombie, cow, skeleton and arrow its turn.
void shoal_classic_move_mobs(classic_game* game, const classic_mob_draws* draws,
                             const classic_params* params);

// spawning.c: may add a cow, a zombie and a skeleton.
void shoal_classic_spawn_mobs(classic_game* game, shoal_key key, const classic_params* params);

// view.c: what the player sees. The symbolic observation has channels for each cell in view, one
// for each block and kind of mob. The items, vitals, direction, light level and sleep follow them.
enum { VIEW_ROWS = 7, VIEW_COLUMNS = 9, NUM_MOB_KINDS = 4, NUM_VITALS = 4, NUM_DIRECTIONS = 4 };
enum {
  CHANNELS = NUM_BLOCKS + NUM_MOB_KINDS,
  OBS_SIZE = VIEW_ROWS * VIEW_COLUMNS * CHANNELS + NUM_ITEMS + NUM_VITALS + NUM_DIRECTIONS + 2,
};
void shoal_classic_observe(const classic_game* game, float obs[OBS_SIZE]);

// frame.c: draws that observation in tiles, with two rows below the view for the vitals and items.
enum { FRAME_ROWS = VIEW_ROWS + 2, FRAME_COLUMNS = VIEW_COLUMNS };
void shoal_classic_draw(const classic_game* game, uint8_t* rgb);

// members.c: the state's members by name, for snapshots and for users.
extern const shoal_part shoal_classic_parts[];
extern const shoal_field shoal_classic_fields[];
void shoal_classic_get(const shoal_data* data, size_t row, size_t field, void* value);
void shoal_classic_set(const shoal_data* data, size_t row, const void* const* values);

#endif  // SHOAL_ENVS_CRAFTAX_CLASSIC_SYSTEMS_H_
