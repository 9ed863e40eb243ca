// One running game, with the behaviour of ALE's own interface: loading, resetting and acting.
//
// This layer joins the console (console/) to a game's scoring and modes (games/), a frame at a
// time. It adds sticky actions: on each frame, with some probability, the previous action is
// repeated instead of the agent's. Frameskip and observations belong to protocols/. The functions
// that play frames are declared in games/buttons.h, since mode selection needs them too.

#ifndef SHOAL_ENVS_ATARI_PROTOCOLS_GAME_H_
#define SHOAL_ENVS_ATARI_PROTOCOLS_GAME_H_

#include "envs/atari/console/console.h"
#include "envs/atari/games/buttons.h"

// The constant configuration of a game, shared by a pool's envs.
typedef struct atari_game_config {
  atari_machine machine;
  const atari_game_spec* spec;
  double sticky_probability;  // the chance that a frame repeats the previous action
  int32_t max_frames;         // in one game; 0 for no limit
  uint32_t rom_crc;
  int32_t mode;
  uint8_t difficulty;  // a bit for each difficulty switch
} atari_game_config;

// One env's game state, apart from its screens.
typedef struct atari_game_state {
  atari_console console;
  atari_game_status status;
  int64_t frames;            // since loading
  int32_t episode_frames;    // since the last reset
  int32_t paddle;            // the resistance of the agent's paddle
  float held_strength;       // of `held_action`; scales how far the paddle turns
  uint32_t held_action;      // the action in effect, which a sticky frame repeats
  shoal_twister sticky_rng;  // decides which frames are sticky
  uint32_t padding;
} atari_game_state;

// One thread's scratch space.
typedef struct atari_workspace {
  atari_screens screens;
  uint8_t captured_frame[ATARI_MAX_HEIGHT * ATARI_WIDTH];  // see shoal_game_capture_frame
} atari_workspace;

// A handle through which one thread runs one env's game, for the length of a reset or a step.
typedef struct atari_game {
  const atari_game_config* config;
  atari_game_state* state;
  atari_workspace* workspace;
  int32_t mode;        // the config's, except while loading
  uint8_t difficulty;  // likewise
  bool needs_pixels;   // a hint that the next frames' screens will be read
} atari_game;

// Returns a handle on a game whose two screens are at `pixels`. shoal_game_detach must follow, to
// paint the frames that are still pending.
atari_game shoal_game_attach(const atari_game_config* config, atari_game_state* state,
                             uint8_t* pixels, atari_workspace* workspace);
void shoal_game_detach(atari_game* game);

// Does what ALE's loadROM does, which includes a reset in the default mode.
void shoal_game_load(atari_game* game, uint32_t seed);

// Starts a new game. Where ALE would hang in reaching the mode, game_is_stuck becomes true.
void shoal_game_reset(atari_game* game);

// Returns the current screen, painted. With `must_last`, its pixels stay unchanged through one more
// frame.
const uint8_t* shoal_game_capture_frame(atari_game* game, bool must_last);

// Returns flags for the rows that changed since attaching. Returns NULL unless the captured frames
// are the env's two screens themselves.
const uint8_t* shoal_game_changed_rows(const atari_game* game,
                                       const uint8_t* const captured_frames[2]);

static inline bool game_is_over(const atari_game* game) {
  return game->state->status.is_over != 0;
}

static inline bool game_is_stuck(const atari_game* game) {
  return game->state->status.is_over == ATARI_STUCK_IN_MENU;
}

static inline bool game_is_out_of_frames(const atari_game* game) {
  return game->config->max_frames && game->state->episode_frames >= game->config->max_frames;
}

static inline int32_t game_lives(const atari_game* game) {
  return game->state->status.shown_lives;
}

#endif  // SHOAL_ENVS_ATARI_PROTOCOLS_GAME_H_
