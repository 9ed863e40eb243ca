// The pickers of the games whose modes take more than a seek to reach.

#ifndef SHOAL_ENVS_ATARI_GAMES_MODES_H_
#define SHOAL_ENVS_ATARI_GAMES_MODES_H_

#include "envs/atari/games/games.h"

atari_picker shoal_pick_adventure, shoal_pick_berzerk, shoal_pick_double_dunk, shoal_pick_gopher,
    shoal_pick_human_cannonball, shoal_pick_jamesbond, shoal_pick_ms_pacman, shoal_pick_pacman,
    shoal_pick_space_war, shoal_pick_video_checkers, shoal_pick_video_cube;

#endif  // SHOAL_ENVS_ATARI_GAMES_MODES_H_
