// A chessboard of SIZE by SIZE squares, as bitboards. The including file gives SIZE, up to 8.
//
// A square is 8 * rank + file whatever the size, and is that bit of a bitboard. A board is always
// seen by one of the players: the pieces are "ours" or "theirs", and our pawns move up the ranks.
// The other player sees it with the ranks reversed and the files as they are.

#ifndef SHOAL_ENVS_PGX_CHESS_BOARD_H_
#define SHOAL_ENVS_PGX_CHESS_BOARD_H_

#include <stdbool.h>
#include <stdint.h>

typedef uint64_t bitboard;

// A piece is its kind, plus THEIRS if it is the other player's.
enum { EMPTY, PAWN, KNIGHT, BISHOP, ROOK, QUEEN, KING, THEIRS = 8 };
enum { KIND_BITS = 3, PIECE_BITS = 4, SQUARES = SIZE * SIZE };

// A quad bitboard: `bits[i]` holds bit i of the piece on every square.
typedef struct board {
  bitboard bits[PIECE_BITS];
} board;

// A displacement: to the right, and up.
typedef struct offset {
  int files, ranks;
} offset;

//------------------------------------------- bitboards -------------------------------------------

static inline bitboard bit(int square) {
  return (bitboard)1 << (square & 63);
}

static inline bitboard whole_rank(int rank) {
  return (((bitboard)1 << SIZE) - 1) << 8 * rank;
}

// Returns the squares of some files, which are given as the squares of the first rank.
static inline bitboard whole_files(bitboard files) {
  return (files & whole_rank(0)) * (0x0101010101010101 >> 8 * (8 - SIZE));
}

static inline bitboard all_squares(void) {
  return whole_files(whole_rank(0));
}

static inline bool has_several(bitboard squares) {
  return squares & (squares - 1);
}

static inline offset times(offset by, int count) {
  return (offset){by.files * count, by.ranks * count};
}

// Moves every square by an offset, and drops those that leave the board.
static inline bitboard shift(bitboard squares, offset by) {
  int places = 8 * by.ranks + by.files;
  bitboard files = by.files < 0 ? whole_rank(0) >> -by.files : whole_rank(0) << by.files;
  return (places < 0 ? squares >> -places : squares << places) & whole_files(files);
}

// Returns the same squares as the other player sees them.
static inline bitboard mirror(bitboard squares) {
  return __builtin_bswap64(squares) >> 8 * (8 - SIZE);
}

// Returns Pgx's number for a square. Those count up each file in turn.
static inline int number_of(int square) {
  return (square & 7) * SIZE + (square >> 3);
}

static inline int square_numbered(int number) {
  return number % SIZE * 8 + number / SIZE;
}

//-------------------------------------------- pieces ---------------------------------------------

static inline bitboard occupied(const board* self) {
  return (self->bits[0] | self->bits[1] | self->bits[2]) & all_squares();
}

static inline bitboard ours(const board* self) {
  return occupied(self) & ~self->bits[KIND_BITS];
}

static inline bitboard theirs(const board* self) {
  return occupied(self) & self->bits[KIND_BITS];
}

// Returns both players' pieces of a kind.
static inline bitboard pieces(const board* self, int kind) {
  bitboard found = all_squares();
  for (int i = 0; i < KIND_BITS; i++) found &= kind >> i & 1 ? self->bits[i] : ~self->bits[i];
  return found;
}

static inline int piece_at(const board* self, bitboard square) {
  int piece = 0;
  for (int i = 0; i < PIECE_BITS; i++) piece |= ((self->bits[i] & square) != 0) << i;
  return piece;
}

// Puts a piece, or EMPTY, on some squares, in place of what is there.
static inline void put(board* self, bitboard squares, int piece) {
  for (int i = 0; i < PIECE_BITS; i++) {
    self->bits[i] = (self->bits[i] & ~squares) | (squares & -(bitboard)(piece >> i & 1));
  }
}

// Moves a piece to an empty square.
static inline void relocate(board* self, bitboard from, bitboard to) {
  for (int i = 0; i < PIECE_BITS; i++) self->bits[i] ^= self->bits[i] & from ? from | to : 0;
}

// Returns the board as the other player sees it.
static inline board flip(const board* self) {
  return (board){
      {mirror(self->bits[0]), mirror(self->bits[1]), mirror(self->bits[2]), mirror(ours(self))}};
}

static inline bool is_same_board(const board* a, const board* b) {
  bitboard differences = 0;
  for (int i = 0; i < PIECE_BITS; i++) differences |= a->bits[i] ^ b->bits[i];
  return !differences;
}

// Returns the board that a game starts with. A smaller one has the files from the left.
static inline board first_board(void) {
  static const int back_rank[] = {ROOK, KNIGHT, BISHOP, QUEEN, KING, BISHOP, KNIGHT, ROOK};
  board self = {{0}};
  for (int file = 0; file < SIZE; file++) {
    put(&self, bit(file), back_rank[file]);
    put(&self, mirror(bit(file)), THEIRS | back_rank[file]);
  }
  put(&self, whole_rank(1), PAWN);
  put(&self, mirror(whole_rank(1)), THEIRS | PAWN);
  return self;
}

// Says whether the kings have with them at most one knight, or only bishops on one colour.
static inline bool has_insufficient_material(const board* self) {
  const bitboard light = 0x55AA55AA55AA55AA;
  bitboard others = occupied(self) & ~pieces(self, KING);
  if (others == pieces(self, KNIGHT)) return !has_several(others);
  return others == pieces(self, BISHOP) && !(others & light && others & ~light);
}

#endif  // SHOAL_ENVS_PGX_CHESS_BOARD_H_
