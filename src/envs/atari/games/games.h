// The 104 games: how each is set up, started and scored, as in ALE.
//
// A cartridge tells the console nothing about rewards, so after every frame the score, the lives
// and game over are read from known addresses in RAM. A mode, which is a variation of the game, is
// reached as a person would reach it, by pressing SELECT until RAM shows it.
//
// Each game is one atari_game_spec, a row of table.c. Most need only the data of traits.h. The
// others add a function for their scoring (rules.c) or for their menu (modes.c).

#ifndef SHOAL_ENVS_ATARI_GAMES_GAMES_H_
#define SHOAL_ENVS_ATARI_GAMES_GAMES_H_

#include "envs/atari/console/properties.h"
#include "envs/atari/games/traits.h"

enum { ATARI_NUM_GAMES = 104 };

// ALE's action numbers.
typedef enum atari_action {
  ATARI_NOOP,
  ATARI_FIRE,
  ATARI_UP,
  ATARI_RIGHT,
  ATARI_LEFT,
  ATARI_DOWN,
  ATARI_UPRIGHT,
  ATARI_UPLEFT,
  ATARI_DOWNRIGHT,
  ATARI_DOWNLEFT,
  ATARI_UPFIRE,
  ATARI_RIGHTFIRE,
  ATARI_LEFTFIRE,
  ATARI_DOWNFIRE,
  ATARI_UPRIGHTFIRE,
  ATARI_UPLEFTFIRE,
  ATARI_DOWNRIGHTFIRE,
  ATARI_DOWNLEFTFIRE,
  ATARI_NUM_ACTIONS,
  ATARI_RESET = ATARI_NUM_ACTIONS,  // the console's switch; never an agent's action
} atari_action;

// The values of a status's `is_over`. A game whose mode was not reached is over before it begins.
enum { ATARI_PLAYING, ATARI_GAME_OVER, ATARI_STUCK_IN_MENU };

// A game's reward, score, lives and game over, as of the last frame.
typedef struct atari_game_status {
  int32_t reward;
  int32_t is_over;      // nonzero once over; see the values above, of which rules give 0 or 1
  int32_t shown_lives;  // the lives that ALE reports; in most games 0 once over
  int32_t score;
  int32_t lives;
  int32_t extra[5];  // whatever else a game's rules carry from frame to frame
} atari_game_status;

// The memory and the mode that a game's rules may read.
typedef struct atari_memory_view {
  const uint8_t* ram;            // 128 bytes, from address $80
  const uint8_t* cartridge_ram;  // 128 bytes
  int32_t mode;
} atari_memory_view;

// One action held for some frames.
typedef struct atari_held_action {
  uint8_t action;
  uint16_t frames;
} atari_held_action;

struct atari_game;
struct atari_selection;

// A function that works one game's menu until it is in `mode`.
typedef void atari_mode_selector(struct atari_selection* selection, int32_t mode);

// One game's own scoring. It amends `now`, which holds what the game's traits give for this frame.
typedef void atari_rules(const atari_memory_view* view, const atari_game_status* last,
                         atari_game_status* now);

// The constant description of one game.
// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): in the order of the table's rows
typedef struct atari_game_spec {
  const char* rom;  // ale-py's name for the ROM file, without ".bin"
  const char* envpool_id;
  const char* ale_id;
  uint32_t crc;  // the ROM's CRC-32
  atari_properties properties;
  uint32_t actions;                    // the minimal action set, as a bit per action
  uint32_t illegal;                    // the actions that turn into NOOP
  uint8_t difficulties;                // a bit for each of 0 to 3
  atari_held_action start_actions[3];  // played after a reset, up to the first with no frames

  atari_mode_range modes[ATARI_MAX_MODE_RANGES];  // mode 0 alone if left out
  atari_mode_search search;
  atari_mode_selector* selector;  // for a menu that `search` cannot describe; or NULL

  atari_score score;
  atari_lives lives;
  atari_ending ending;
  atari_rules* rules;   // for scoring that those three cannot describe; or NULL
  int32_t first_extra;  // the status's extra[0] at the start of a game

  // The address that ALE's scoring reads last, whose byte stays on the data bus between the frames
  // of a reset. Only code that executes from TIA addresses can see that byte, so it matters only to
  // the test ROMs, which load as Tetris.
  uint8_t last_read;
} atari_game_spec;

// Returns the game at `index`, which is below ATARI_NUM_GAMES. They are sorted by `rom`.
const atari_game_spec* shoal_game_spec_at(size_t index);

// Returns the mode at `index`, or -1 past the last. Modes are in rising order, and the first is the
// default.
int32_t shoal_game_mode_at(const atari_game_spec* spec, size_t index);

// Presses switches until the game is in `mode`. Where ALE would loop for ever, it gives up and
// returns false.
bool shoal_game_select_mode(const atari_game_spec* spec, struct atari_game* game, int32_t mode);

// Sets the status for the start of a game.
void shoal_game_reset_status(const atari_game_spec* spec, atari_game_status* status);

// Updates the status from RAM, at the end of a frame.
void shoal_game_update_status(const atari_game_spec* spec, const atari_memory_view* view,
                              atari_game_status* status);

#endif  // SHOAL_ENVS_ATARI_GAMES_GAMES_H_
