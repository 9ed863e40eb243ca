// The two state columns that hold structs, with the names under which snapshots keep their members.

#ifndef SHOAL_ENVS_ATARI_PROTOCOLS_PARTS_H_
#define SHOAL_ENVS_ATARI_PROTOCOLS_PARTS_H_

#include "shoal/types.h"

shoal_field shoal_atari_game_state_field(void);
shoal_field shoal_atari_episode_field(void);

#endif  // SHOAL_ENVS_ATARI_PROTOCOLS_PARTS_H_
