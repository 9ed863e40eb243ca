// What selecting a mode may do to a running game. player.c provides it.

#ifndef SHOAL_ENVS_ATARI_GAMES_BUTTONS_H_
#define SHOAL_ENVS_ATARI_GAMES_BUTTONS_H_

#include "envs/atari/games/games.h"

// Returns the game's memory, which stays current as frames are run.
atari_view shoal_player_view(const struct atari_player* player);

// Holds SELECT for some frames, and releases it for one.
void shoal_player_press_select(struct atari_player* player, int frames);

// Holds RESET for four frames.
void shoal_player_press_reset(struct atari_player* player);

// Plays one frame as an agent would, sticky actions included, and returns its reward.
int32_t shoal_player_act(struct atari_player* player, atari_action action, float strength);

// Returns the next output of the generator that makes actions stick.
uint32_t shoal_player_draw(struct atari_player* player);

#endif  // SHOAL_ENVS_ATARI_GAMES_BUTTONS_H_
