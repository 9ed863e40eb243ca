// What most games do alike, as data: where they keep their score and lives, how they end, and how
// their modes are numbered and reached. Addresses are the CPU's, and 0 stands for none.

#ifndef SHOAL_ENVS_ATARI_GAMES_TRAITS_H_
#define SHOAL_ENVS_ATARI_GAMES_TRAITS_H_

#include "shoal/types.h"

enum { ATARI_MAX_SCORE_BYTES = 3, ATARI_MAX_TESTS = 4, ATARI_MAX_MODE_RANGES = 2 };

// A score in binary-coded decimal. The reward is its change from the last frame.
typedef struct atari_score {
  uint8_t addresses[ATARI_MAX_SCORE_BYTES];  // most significant first
  uint8_t scale;                             // usually 1
  uint8_t rival;                             // the address of a score to subtract
  int32_t start;
  int32_t wraps_at;  // if set, every fall is taken for a wrap
} atari_score;

// A count of lives in some bits of a byte.
typedef struct atari_lives {
  uint8_t start;
  uint8_t address;  // with none, the count stays at `start`
  uint8_t mask;     // usually the whole byte
  uint8_t plus;     // 1 where the life in play is left out
  bool is_shown_when_over;
} atari_lives;

typedef enum atari_test_kind {
  ATARI_NO_TEST,
  ATARI_BYTE_IS,
  ATARI_BYTE_IS_NOT,
  ATARI_BYTE_IS_ABOVE,
  ATARI_LIVES_ARE,
  ATARI_SCORE_IS,
} atari_test_kind;

typedef struct atari_test {
  atari_test_kind kind;
  int32_t value;
  uint8_t address;
  uint8_t mask;
} atari_test;

// The game is over while all the tests hold, if there are any.
typedef struct atari_ending {
  atari_test tests[ATARI_MAX_TESTS];
  bool needs_only_one;
} atari_ending;

// The modes from `first` to `last`: `run` in a row out of every `step`. Both are usually 1.
typedef struct atari_mode_range {
  int16_t first;
  int16_t last;
  uint8_t step;
  uint8_t run;
} atari_mode_range;

// Pressing SELECT until a byte holds `scale * mode + plus`.
typedef struct atari_seek {
  uint16_t address;
  uint8_t frames;  // of each press
  uint8_t scale;   // usually 1
  uint8_t plus;
  uint8_t mask;         // usually the whole byte
  uint8_t first_press;  // the frames of one press made before looking
} atari_seek;

#endif  // SHOAL_ENVS_ATARI_GAMES_TRAITS_H_
