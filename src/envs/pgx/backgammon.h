// The rules of backgammon, as Pgx has them: one checker moves by one die at a time, and any such
// move is legal, even if it leaves the other die unplayable. There is no doubling cube.
//
// The board is always seen by the side to move, and is turned around between turns. Each place
// holds a count of checkers, positive for the mover's and negative for the opponent's:
//
//   0 to 23   the points. The mover goes up, and its home board is 18 to 23
//   24, 25    the mover's and the opponent's checkers on the bar
//   26, 27    those that each has borne off
//
// A die is 0 to 5, one less than its pips. A set of points is a mask, with point i as bit i.

#ifndef SHOAL_ENVS_PGX_BACKGAMMON_H_
#define SHOAL_ENVS_PGX_BACKGAMMON_H_

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

enum { POINTS = 24, HOME = 18, CHECKERS = 15, FACES = 6 };
enum { BAR = POINTS, OTHER_BAR, OFF, OTHER_OFF, PLACES };

// Where a move starts: nowhere, on the bar, or on point `source - FROM_POINT`.
enum { PASS, FROM_BAR, FROM_POINT, SOURCES = FROM_POINT + POINTS };

//--------------------------------------------- dice ----------------------------------------------

// A roll has four slots, which show the first die, the second, the first and the second. Only a
// double fills the last two, and its slots are used from the last.
enum { SLOTS = 4 };

typedef struct roll {
  uint8_t dice[2];
  uint8_t unplayed;  // a bit for each slot
} roll;

static inline int32_t die_in(roll rolled, int32_t slot) {
  return rolled.dice[slot & 1] % FACES;
}

static inline bool is_unplayed(roll rolled, int32_t slot) {
  return rolled.unplayed >> slot & 1;
}

static inline bool is_double(roll rolled) {
  return rolled.dice[0] == rolled.dice[1];
}

static inline roll new_roll(int32_t first, int32_t second) {
  return (roll){{(uint8_t)first, (uint8_t)second}, first == second ? 0xF : 0x3};
}

static inline void use_die(roll* rolled, int32_t die) {
  int32_t other_slot = die == die_in(*rolled, 0) ? 2 : 1;
  rolled->unplayed &= is_double(*rolled) ? rolled->unplayed >> 1 : other_slot;
}

//------------------------------------------ legal moves ------------------------------------------

// What decides the mover's legal moves.
typedef struct point_masks {
  uint32_t own;
  uint32_t open;  // with at most one of the opponent's checkers
  bool is_on_bar;
} point_masks;

// Returns a mask whose bit i is the sign of byte i.
static inline uint32_t sign_bits(uint64_t bytes) {
  return (uint32_t)((bytes & 0x8080808080808080) * 0x0002040810204081 >> 56);
}

// Compares eight points at a time. With a byte's sign masked off, adding 127 sets it unless the
// count was 0, and adding 1 sets it only if the count was -1.
static inline point_masks find_points(const int8_t board[PLACES]) {
  const uint64_t ones = 0x0101010101010101;
  point_masks points = {.is_on_bar = board[BAR] > 0};
  for (int first = 0; first < POINTS; first += 8) {
    uint64_t counts;
    memcpy(&counts, board + first, sizeof counts);
    uint64_t low = counts & 127 * ones;
    points.own |= sign_bits(~counts & (low + 127 * ones)) << first;
    points.open |= sign_bits(~counts | (low + ones)) << first;
  }
  return points;
}

// Returns the sources from which a die may be played, as a mask.
static inline uint32_t find_sources(point_masks points, int32_t die) {
  if (points.is_on_bar) return (points.open >> die & 1) << FROM_BAR;
  uint32_t starts = points.own & points.open >> (die + 1);

  // with all at home, the die bears off from its own point, or from the rearmost if that is nearer
  if (!(points.own & ((1U << HOME) - 1))) {
    uint32_t exact = 1U << (POINTS - 1 - die);
    uint32_t rearmost = points.own & -points.own;
    starts |= rearmost > exact ? rearmost : points.own & exact;
  }
  return starts << FROM_POINT;
}

// Writes the sources of each of the two dice, and says whether there are any.
static inline bool find_moves(const int8_t board[PLACES], roll rolled, uint32_t sources[2]) {
  point_masks points = find_points(board);
  for (int32_t slot = 0; slot < 2; slot++) {
    sources[slot] = is_unplayed(rolled, slot) ? find_sources(points, die_in(rolled, slot)) : 0;
  }
  return sources[0] | sources[1];
}

//--------------------------------------------- moves ---------------------------------------------

// Moves a checker from the bar or a point, and sends any blot that it hits to the bar.
static inline void move_checker(int8_t board[PLACES], int32_t source, int32_t die) {
  int32_t point = source - FROM_POINT;  // the bar is just before point 0
  int32_t target = point + die + 1 < POINTS ? point + die + 1 : OFF;
  bool hits = board[target] == -1;
  board[source == FROM_BAR ? BAR : point]--;
  board[target] = (int8_t)(board[target] + 1 + hits);
  board[OTHER_BAR] = (int8_t)(board[OTHER_BAR] - hits);
}

// Gives the board the opponent's view.
static inline void turn_around(int8_t board[PLACES]) {
  int8_t before[PLACES];
  memcpy(before, board, PLACES);
  for (int point = 0; point < POINTS; point++) board[point] = (int8_t)-before[POINTS - 1 - point];
  for (int place = POINTS; place < PLACES; place++) board[place] = (int8_t)-before[place ^ 1];
}

// Returns what a mover who has borne off all its checkers wins: 1, or 2 for a gammon, or 3 for a
// backgammon. In Pgx, a checker on the bar does not make a backgammon.
static inline int32_t score_win(const int8_t board[PLACES]) {
  if (board[OTHER_OFF]) return 1;
  for (int point = HOME; point < POINTS; point++) {
    if (board[point]) return 3;
  }
  return 2;
}

#endif  // SHOAL_ENVS_PGX_BACKGAMMON_H_
