// The mode selectors of the games whose menus an atari_mode_search cannot describe.

#ifndef SHOAL_ENVS_ATARI_GAMES_MODES_H_
#define SHOAL_ENVS_ATARI_GAMES_MODES_H_

#include "envs/atari/games/games.h"

atari_mode_selector shoal_select_adventure, shoal_select_berzerk, shoal_select_double_dunk,
    shoal_select_gopher, shoal_select_human_cannonball, shoal_select_jamesbond,
    shoal_select_ms_pacman, shoal_select_pacman, shoal_select_space_war,
    shoal_select_video_checkers, shoal_select_video_cube;

#endif  // SHOAL_ENVS_ATARI_GAMES_MODES_H_
