// What a player sees of a game of chess: AlphaZero's planes, with the channels last. The first row
// is the rank furthest from that player, and the first column is the a-file.
//
//   for each age   our six kinds of piece, their six, "occurred once", and "occurred again"
//   and then       our colour, the steps, the four castling rights if any, and the halfmove count
//
// This is most of a step's cost, so each square's channels are written once, in order, from a
// table.

#ifndef SHOAL_ENVS_PGX_CHESS_OBSERVATION_H_
#define SHOAL_ENVS_PGX_CHESS_OBSERVATION_H_

#include "envs/pgx/bits.h"
#include "envs/pgx/chess_game.h"

enum {
  OCCURRED_ONCE = 2 * KING,
  OCCURRED_AGAIN,
  AGE_CHANNELS,
  GAME_CHANNELS = HAS_SPECIAL_MOVES ? 3 + 2 * WINGS : 3,
  CHANNELS = AGES * AGE_CHANNELS + GAME_CHANNELS,
};

#define OBS_SHAPE SIZE, SIZE, CHANNELS
typedef float obs_value;

// The channels of one square at one age, by its code: its piece, plus REPEATED if the position is.
// Each row fills a cache line.
enum { REPEATED = 1 << PIECE_BITS, ROW_FLOATS = 16 };

// clang-format off
#define KIND_ROWS(code, kind, flag)                             \
  [(code) + (kind)] = {[(kind) - 1] = 1, [flag] = 1},           \
  [(code) + THEIRS + (kind)] = {[KING + (kind) - 1] = 1, [flag] = 1}
#define PIECE_ROWS(code, flag)                                                                \
  [(code) + EMPTY] = {[flag] = 1}, KIND_ROWS(code, PAWN, flag), KIND_ROWS(code, KNIGHT, flag), \
  KIND_ROWS(code, BISHOP, flag), KIND_ROWS(code, ROOK, flag), KIND_ROWS(code, QUEEN, flag),   \
  KIND_ROWS(code, KING, flag)
// clang-format on

static const _Alignas(64) float channel_rows[2 * REPEATED][ROW_FLOATS] = {
    PIECE_ROWS(0, OCCURRED_ONCE), PIECE_ROWS(REPEATED, OCCURRED_AGAIN)};

// Eight floats at any address. With memcpy, GCC would copy only four at a time.
typedef float eight_floats __attribute__((vector_size(32), aligned(4), may_alias));

// Copies an age's channels as two vectors, which overlap.
static inline void write_age_channels(uint8_t code, float* channels) {
  const float* row = channel_rows[code];
  *(eight_floats*)channels = *(const eight_floats*)row;
  *(eight_floats*)(channels + AGE_CHANNELS - 8) = *(const eight_floats*)(row + AGE_CHANNELS - 8);
}

// Writes the code of each square of a board.
static inline void write_codes(const board* seen, bool is_repeated, uint8_t codes[SIZE][8]) {
  for (int rank = 0; rank < SIZE; rank++) {
    uint64_t bytes = is_repeated ? REPEATED * (uint64_t)0x0101010101010101 : 0;
    for (int i = 0; i < PIECE_BITS; i++) bytes |= pgx_bits_to_bytes(seen->bits[i] >> 8 * rank) << i;
    memcpy(codes[rank], &bytes, sizeof bytes);
  }
}

// Writes the channels that are the same on every square. XLA turns Pgx's division by a constant
// into a product, which rounds differently, so these are products too.
static void write_game_channels(const state* self, bool is_mover, float* channels) {
  *channels++ = (float)((self->colour & 1) ^ !is_mover);
  *channels++ = (float)self->step_count * (1.0F / MAX_STEPS);
  if (HAS_SPECIAL_MOVES) {
    uint8_t rights = is_mover ? self->now.castling : flip_castling(self->now.castling);
    for (int right = 0; right < 2 * WINGS; right++) *channels++ = (float)(rights >> right & 1);
  }
  *channels = (float)self->halfmove_count * (1.0F / MAX_HALFMOVES);
}

static void write_obs(const state* self, int32_t player, float* obs) {
  bool is_mover = player == pgx_mover(self->turn);
  float game_channels[GAME_CHANNELS];
  write_game_channels(self, is_mover, game_channels);

  // Every other board is kept as the opponent saw it.
  uint8_t codes[AGES][SIZE][8];
  for (int age = 0; age < AGES; age++) {
    const board* kept = age ? &self->past.boards[age - 1] : &self->now.board;
    board seen = age % 2 == is_mover ? flip(kept) : *kept;
    write_codes(&seen, self->past.repeated >> age & 1, codes[age]);
  }

  for (int rank = SIZE - 1; rank >= 0; rank--) {
    for (int file = 0; file < SIZE; file++) {
#pragma GCC unroll 8
      for (int age = 0; age < AGES; age++, obs += AGE_CHANNELS) {
        write_age_channels(codes[age][rank][file], obs);
      }
      memcpy(obs, game_channels, sizeof game_channels);
      obs += GAME_CHANNELS;
    }
  }
}

#endif  // SHOAL_ENVS_PGX_CHESS_OBSERVATION_H_
