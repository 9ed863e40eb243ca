// The 104 games: how each is wired, started and scored, as ALE has it.

#ifndef SHOAL_ENVS_ATARI_GAMES_GAMES_H_
#define SHOAL_ENVS_ATARI_GAMES_GAMES_H_

#include "envs/atari/console/wiring.h"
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
  ATARI_RESET = ATARI_NUM_ACTIONS,  // the console's switch, among a game's opening moves only
} atari_action;

// A game whose mode was not reached is over before it begins, and its tally says why.
enum { ATARI_PLAYING, ATARI_GAME_OVER, ATARI_STUCK_IN_MENU };

// What a game's rules made of the last frame.
typedef struct atari_tally {
  int32_t reward;
  int32_t is_over;      // one of those; rules give 0 or 1
  int32_t shown_lives;  // what ALE reports
  int32_t score;
  int32_t lives;
  int32_t notes[5];  // whatever else one game's rules carry from frame to frame
} atari_tally;

// What the rules may look at.
typedef struct atari_view {
  const uint8_t* ram;            // 128 bytes, from address $80
  const uint8_t* cartridge_ram;  // 128 bytes
  int32_t mode;
} atari_view;

// One action held for some frames.
typedef struct atari_move {
  uint8_t action;
  uint16_t frames;
} atari_move;

struct atari_player;
struct atari_selection;

// Brings one game into a mode.
typedef void atari_picker(struct atari_selection* selection, int32_t mode);

// Amends `now`, which holds what the game's traits make of this frame.
typedef void atari_rules(const atari_view* view, const atari_tally* last, atari_tally* now);

// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): in the order of the table's rows
typedef struct atari_game {
  const char* rom;  // ale-py's name for it
  const char* envpool_id;
  const char* ale_id;
  uint32_t crc;  // of the ROM
  atari_wiring wiring;
  uint32_t actions;       // the minimal set, as a bit per action
  uint32_t illegal;       // the actions that turn into NOOP
  uint8_t difficulties;   // a bit for each of 0 to 3
  atari_move opening[3];  // played after a reset; ends at the first with no frames

  atari_mode_range modes[ATARI_MAX_MODE_RANGES];  // mode 0 alone if left out
  atari_seek seek;
  atari_picker* picker;  // for a game that a seek cannot describe

  atari_score score;
  atari_lives lives;
  atari_ending ending;
  atari_rules* rules;  // for what those three cannot describe
  int32_t first_note;  // the tally's, at the start

  // The address that ALE's rules read last, whose byte stays on the bus between the frames of a
  // reset. Only code that runs from the TIA can tell, so only test ROMs, which pass for Tetris.
  uint8_t last_read;
} atari_game;

// Returns the game at `index`, which is below ATARI_NUM_GAMES. They are sorted by `rom`.
const atari_game* shoal_game_at(size_t index);

// Returns the mode at `index`, or -1 past the last. They rise, and the first is the default.
int32_t shoal_game_mode_at(const atari_game* game, size_t index);

// Presses switches until the game is in `mode`. Where ALE would loop for ever, it gives up and
// returns false.
bool shoal_game_select_mode(const atari_game* game, struct atari_player* player, int32_t mode);

// Gives the tally its values for the start of a game.
void shoal_game_clear(const atari_game* game, atari_tally* tally);

// Updates the tally at the end of a frame.
void shoal_game_judge(const atari_game* game, const atari_view* view, atari_tally* tally);

#endif  // SHOAL_ENVS_ATARI_GAMES_GAMES_H_
