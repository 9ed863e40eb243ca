// Traits: the data that describes a typical game. They say where it keeps its score and lives, when
// it is over, and how its modes are numbered and reached. Addresses are the CPU's, and 0 means
// none.

#ifndef SHOAL_ENVS_ATARI_GAMES_TRAITS_H_
#define SHOAL_ENVS_ATARI_GAMES_TRAITS_H_

#include "shoal/types.h"

enum { ATARI_MAX_SCORE_BYTES = 3, ATARI_MAX_TESTS = 4, ATARI_MAX_MODE_RANGES = 2 };

// A score in binary-coded decimal. The reward is its change from the last frame.
typedef struct atari_score {
  uint8_t addresses[ATARI_MAX_SCORE_BYTES];  // most significant first
  uint8_t scale;                             // a multiplier; 0 means 1
  uint8_t opponent;  // the address of the opponent's score, which is subtracted
  int32_t start;     // the score at the start of a game
  int32_t wraps_at;  // if set, any drop in the score is a wrap-around, and this is added
} atari_score;

// A count of lives in some bits of a byte.
typedef struct atari_lives {
  uint8_t start;
  uint8_t address;          // with none, the count stays at `start`
  uint8_t mask;             // 0 means the whole byte
  uint8_t plus;             // 1 if the byte does not count the life in play
  bool is_shown_when_over;  // report the count after game over too, instead of 0
} atari_lives;

typedef enum atari_test_kind {
  ATARI_NO_TEST,
  ATARI_BYTE_IS,
  ATARI_BYTE_IS_NOT,
  ATARI_BYTE_IS_ABOVE,
  ATARI_LIVES_ARE,
  ATARI_SCORE_IS,
} atari_test_kind;

// One condition for game over. It compares `value` with the lives, the score or a masked byte.
typedef struct atari_test {
  atari_test_kind kind;
  int32_t value;
  uint8_t address;
  uint8_t mask;
} atari_test;

// The game-over rule: the game is over while all its tests hold, if it has any.
typedef struct atari_ending {
  atari_test tests[ATARI_MAX_TESTS];
  bool needs_only_one;  // any one test is enough
} atari_ending;

// The modes from `first` to `last`: `run` consecutive ones out of every `step`. For those two, 0
// means 1.
typedef struct atari_mode_range {
  int16_t first;
  int16_t last;
  uint8_t step;
  uint8_t run;
} atari_mode_range;

// The usual way to reach a mode: press SELECT until a byte of RAM holds `scale * mode + plus`.
typedef struct atari_mode_search {
  uint16_t address;
  uint8_t frames;  // how long each press lasts
  uint8_t scale;   // 0 means 1
  uint8_t plus;
  uint8_t mask;         // 0 means the whole byte
  uint8_t first_press;  // the frames of one extra press before the first check; 0 for none
} atari_mode_search;

#endif  // SHOAL_ENVS_ATARI_GAMES_TRAITS_H_
