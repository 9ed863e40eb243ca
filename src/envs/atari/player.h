// A game being played, as ALE's own interface has it: loading, resetting, and sticky actions.

#ifndef SHOAL_ENVS_ATARI_PLAYER_H_
#define SHOAL_ENVS_ATARI_PLAYER_H_

#include "envs/atari/console/console.h"
#include "envs/atari/games/buttons.h"

// The constant side.
typedef struct atari_setup {
  atari_machine machine;
  const atari_game* game;
  double stickiness;   // the chance that a frame keeps the last action
  int32_t max_frames;  // in one game; 0 for no limit
  uint32_t rom_crc;
  int32_t mode;
  uint8_t difficulty;
} atari_setup;

// All of the state but the screens.
typedef struct atari_play {
  atari_console console;
  atari_tally tally;
  int64_t frames;  // since loading
  int32_t episode_frames;
  int32_t paddle;
  float held_strength;
  uint32_t held_action;
  shoal_twister luck;  // decides which actions stick
  uint32_t padding;
} atari_play;

// One thread's work space.
typedef struct atari_workspace {
  atari_screens screens;
  uint8_t glimpse[ATARI_MAX_HEIGHT * ATARI_WIDTH];
} atari_workspace;

// One thread's hold on one game.
typedef struct atari_player {
  const atari_setup* setup;
  atari_play* play;
  atari_workspace* workspace;
  int32_t mode;
  uint8_t difficulty;
  bool is_watching;  // a hint that the next frames' screens will be looked at
} atari_player;

// Takes hold of a game, whose two screens are at `pixels`. shoal_player_leave must follow.
atari_player shoal_player_enter(const atari_setup* setup, atari_play* play, uint8_t* pixels,
                                atari_workspace* workspace);
void shoal_player_leave(atari_player* player);

// Does what ALE's loadROM does, which includes a game in the default mode.
void shoal_player_load(atari_player* player, uint32_t seed);

// Starts a new game. If it gives up on reaching the mode, where ALE would hang, it is stuck.
void shoal_player_reset(atari_player* player);

// Returns the screen as it is now. If it `must_last`, it stays so through one more frame.
const uint8_t* shoal_player_glimpse(atari_player* player, bool must_last);

// Returns which rows have changed since entering, or NULL unless the two glimpses are both screens.
const uint8_t* shoal_player_changed_rows(const atari_player* player,
                                         const uint8_t* const glimpses[2]);

static inline bool player_is_over(const atari_player* player) {
  return player->play->tally.is_over != 0;
}

static inline bool player_is_stuck(const atari_player* player) {
  return player->play->tally.is_over == ATARI_STUCK_IN_MENU;
}

static inline bool player_is_out_of_frames(const atari_player* player) {
  return player->setup->max_frames && player->play->episode_frames >= player->setup->max_frames;
}

static inline int32_t player_lives(const atari_player* player) {
  return player->play->tally.shown_lives;
}

#endif  // SHOAL_ENVS_ATARI_PLAYER_H_
