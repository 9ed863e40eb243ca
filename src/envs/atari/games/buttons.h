// The controls of a running game, which mode selection uses. protocols/game.c implements them.
//
// They are declared here so that games/ need not include the console.

#ifndef SHOAL_ENVS_ATARI_GAMES_BUTTONS_H_
#define SHOAL_ENVS_ATARI_GAMES_BUTTONS_H_

#include "envs/atari/games/games.h"

// Returns a view of the game's RAM, which stays current as frames are run.
atari_memory_view shoal_game_view(const struct atari_game* game);

// Holds SELECT for some frames, and releases it for one.
void shoal_game_press_select(struct atari_game* game, int frames);

// Holds RESET for four frames.
void shoal_game_press_reset(struct atari_game* game);

// Plays one frame as an agent would, sticky actions included, and returns its reward. Once the game
// is over or out of frames, it only advances the sticky-action generator.
int32_t shoal_game_act(struct atari_game* game, atari_action action, float strength);

// Returns the next 32 bits from the sticky-action generator.
uint32_t shoal_game_random_bits(struct atari_game* game);

#endif  // SHOAL_ENVS_ATARI_GAMES_BUTTONS_H_
