// The scoring that a row of table.c cannot express. Each function changes only what is unusual in
// its game, and the rest of the status comes from the row. ALE's quirks are kept.

#include "envs/atari/games/rules.h"

#include <stdlib.h>

#include "envs/atari/games/memory.h"

// Defines a game's rules, with the parameters of atari_rules. Few need them all.
#define RULES(game)                                                              \
  void shoal_rules_##game(__attribute__((unused)) const atari_memory_view* view, \
                          __attribute__((unused)) const atari_game_status* last, \
                          atari_game_status* now)

// Returns the low eight bits as a signed number.
static int32_t signed_byte(int32_t value) {
  return (int8_t)value;
}

static int32_t peek_signed(const atari_memory_view* view, int address) {
  return signed_byte(peek(view, address));
}

// Replaces the score, and makes the reward its change since the last frame.
static void set_score(const atari_game_status* last, atari_game_status* now, int32_t score) {
  now->score = score;
  now->reward = score - last->score;
}

static void drop_negative_reward(atari_game_status* now) {
  if (now->reward < 0) now->reward = 0;
}

// Keeps the previous score once the game is over, for games that then overwrite it in RAM.
static void freeze_final_score(const atari_game_status* last, atari_game_status* now) {
  if (now->is_over) set_score(last, now, last->score);
}

// Returns whether `is_starting` has held on any frame so far. It keeps that in extra[0].
static bool has_started(const atari_game_status* last, atari_game_status* now, bool is_starting) {
  now->extra[0] = last->extra[0] || is_starting;
  return now->extra[0];
}

// Returns whether `byte` has just changed from `from` to `to`. It keeps the byte in extra[0].
static bool has_changed(const atari_game_status* last, atari_game_status* now, int32_t byte,
                        int32_t from, int32_t to) {
  now->extra[0] = byte;
  return last->extra[0] == from && byte == to;
}

// Counts the bytes from `first` to `end` inclusive that equal `value` under `mask`.
static int count_bytes(const atari_memory_view* view, int first, int end, int32_t mask,
                       int32_t value) {
  int count = 0;
  for (int address = first; address <= end; address++) {
    count += (peek(view, address) & mask) == value;
  }
  return count;
}

// Reads a number kept as one byte per digit, from the most significant at `first`.
static int32_t read_digits(const atari_memory_view* view, int first, int stride, int count,
                           int32_t (*decode)(int32_t byte)) {
  int32_t number = 0;
  for (int i = 0; i < count; i++) number = 10 * number + decode(peek(view, first + i * stride));
  return number;
}

static int32_t plain_digit(int32_t byte) {
  return byte;
}

// Digit 10 is drawn as a blank.
static int32_t blankable_digit(int32_t byte) {
  return (byte & 0x0F) == 10 ? 0 : byte & 0x0F;
}

RULES(adventure) {
  now->reward = last->reward || peek(view, 0xB9) == 0x12;
}

// Decodes a digit that is stored as the offset of its sprite.
static int32_t alien_digit(int32_t byte) {
  return byte == 0x80 ? 0 : byte / 8;
}

RULES(alien) {
  set_score(last, now, 10 * read_digits(view, 0x83, 2, 5, alien_digit));
}

RULES(atlantis) {
  freeze_final_score(last, now);
}

// Counts the pieces on the board of the side whose counts have this sign.
static int32_t backgammon_pieces(const atari_memory_view* view, int32_t sign) {
  int32_t total = 0;
  for (int address = 0x81; address <= 0x9B; address++) {
    int32_t pieces = sign * peek_signed(view, address);
    if (address != 0x8E && pieces > 0) total += pieces;
  }
  return signed_byte(total);
}

// Returns whether each side's 15 pieces are all accounted for.
static bool backgammon_is_whole(const atari_memory_view* view) {
  return backgammon_pieces(view, -1) + signed_byte(-peek(view, 0x80)) == 15 &&
         backgammon_pieces(view, 1) + peek_signed(view, 0x8E) == 15;
}

RULES(backgammon) {
  bool has_won = peek_signed(view, 0x80) == -15;
  bool has_lost = peek_signed(view, 0x8E) == 15;
  now->reward = last->reward;
  if ((has_won || has_lost) && backgammon_is_whole(view)) now->reward = has_won ? 1 : -1;
  now->is_over = now->reward != 0;
}

RULES(battle_zone) {
  int32_t thousands = 100 * blankable_digit(high_digit(view, 0x9E)) +
                      10 * blankable_digit(low_digit(view, 0x9E)) +
                      blankable_digit(high_digit(view, 0x9D));
  set_score(last, now, 1000 * thousands);
}

RULES(beam_rider) {
  // the loss of a life counts only once $8C confirms it
  if (now->lives == last->lives - 1 && peek(view, 0x8C) != 1) now->lives = last->lives;
}

RULES(blackjack) {
  bool is_broke = peek(view, 0x86) == 0x0B && peek(view, 0x89) == 0xBB;
  if (is_broke) set_score(last, now, 0);
  now->is_over = is_broke || now->score >= 1000;
}

// Returns one boxer's points. A knockout is stored as 0xC0, which shows as letters, and counts 100.
static int32_t boxing_points(const atari_memory_view* view, int address) {
  return peek(view, address) == 0xC0 ? 100 : bcd(view, address);
}

RULES(boxing) {
  int32_t mine = boxing_points(view, 0x92);
  int32_t theirs = boxing_points(view, 0x93);
  set_score(last, now, mine - theirs);
  now->is_over |= mine == 100 || theirs == 100;
}

RULES(breakout) {
  set_score(last, now, 100 * low_digit(view, 0xCC) + bcd(view, 0xCD));
  now->is_over = has_started(last, now, now->lives == 5) && now->lives == 0;
}

RULES(casino) {
  if (peek(view, 0xD4) == 3) {
    now->is_over = now->score > 0 && peek(view, 0x9E) == 0xAA;
    return;
  }
  bool is_score_hidden = peek(view, 0xD3) >= 0x80;
  if (is_score_hidden) now->reward = last->reward;  // ALE repeats the last reward
  now->is_over = now->score == 0 || (is_score_hidden && peek(view, 0x9E) != 0);
}

RULES(centipede) {
  drop_negative_reward(now);
}

RULES(chopper_command) {
  now->is_over = has_started(last, now, peek(view, 0xC2) & 1) && now->lives == 0;
}

RULES(crazy_climber) {
  set_score(last, now, 100 * read_digits(view, 0x85, -1, 4, plain_digit));
  drop_negative_reward(now);
}

RULES(darkchambers) {
  enum { TOP_LEVEL };
  int32_t level = peek(view, 0xD5);
  bool has_fallen = level < last->extra[TOP_LEVEL] || now->score < last->score;
  if (level > last->extra[TOP_LEVEL]) now->extra[TOP_LEVEL] = level;
  if (has_fallen) set_score(last, now, last->score);
  now->is_over |= last->is_over || has_fallen;
}

RULES(defender) {
  set_score(last, now, read_digits(view, 0xA1, -1, 6, blankable_digit));
}

RULES(demon_attack) {
  bool is_placeholder =
      peek(view, 0x81) == 0xAB && peek(view, 0x83) == 0xCD && peek(view, 0x85) == 0xEA;
  if (is_placeholder) set_score(last, now, 0);
}

RULES(double_dunk) {
  now->is_over = (bcd(view, 0xF6) >= 24 || bcd(view, 0xF7) >= 24) && peek(view, 0xFE) == 0xE7;
}

RULES(enduro) {
  // the cars still to pass count down from 200 on the first day, and from 300 on the others
  int32_t day = peek(view, 0xAD);
  int32_t cars_left = 100 * bcd(view, 0xAC) + bcd(view, 0xAB);
  set_score(last, now, day == 0 ? 0 : 300 * day - 100 - cars_left);
}

RULES(entombed) {
  set_score(last, now, peek(view, 0xE3));
}

RULES(et) {
  now->lives = signed_byte(peek(view, 0xE5) + 1);
  now->is_over = now->lives == 0 && peek(view, 0x80) == 8;
}

RULES(freeway) {
  now->reward = now->reward > 0;
}

RULES(gopher) {
  now->lives = __builtin_popcount((unsigned)peek_field(view, 0xB4, 0x07));  // a bit per carrot
}

RULES(gravitar) {
  if (peek(view, 0x81) == 0) now->lives = 6;
}

RULES(hangman) {
  bool is_out_of_time = has_changed(last, now, peek(view, 0xF1), 0xFF, 0);
  now->is_over = is_out_of_time || now->reward != 0;
}

RULES(haunted_house) {
  enum { MATCHES };
  now->extra[MATCHES] = bcd(view, 0x82);
  bool has_won = peek(view, 0x99) == 0x44;
  now->reward = 100 * has_won - (now->extra[MATCHES] != last->extra[MATCHES]);
  now->is_over = has_won || now->lives == 0;
}

RULES(ice_hockey) {
  if (now->reward > 1) now->reward = 1;
}

RULES(journey_escape) {
  if (now->reward == 50000) now->reward = 0;  // the money that a game starts with
}

static bool klax_bin_is_full(const atari_memory_view* view) {
  return !count_bytes(view, 0xB3, 0xCB, 0xFF, 0) && !count_bytes(view, 0xB3, 0xCB, 0xF3, 2);
}

RULES(klax) {
  set_score(last, now, 10000 * bcd(view, 0x10B6) + 100 * bcd(view, 0x10B5) + bcd(view, 0x10B4));
  int32_t drop_limit = peek(view, 0x10E9);
  now->is_over = (drop_limit != 0 && peek(view, 0x10EE) == drop_limit) ||
                 (peek(view, 0xA8) == 4 && klax_bin_is_full(view)) || peek(view, 0x109D) == 0x99;
}

// The reward for a hole is par minus strokes, given once the next hole has begun.
RULES(miniature_golf) {
  enum { HOLE, PAR, COUNTER, COUNTER_AT_TEE, CARRY };
  const int32_t* was = last->extra;
  int32_t* is = now->extra;
  is[HOLE] = bcd(view, 0xAF);
  if (peek(view, 0x88) != 0) {
    is[PAR] = bcd(view, 0x88);
  } else {
    is[COUNTER] = bcd(view, 0x87);
  }

  bool is_new_hole = is[HOLE] != was[HOLE];
  if (is_new_hole) {
    int32_t strokes = was[COUNTER] + was[CARRY] - was[COUNTER_AT_TEE];
    if (strokes > 0) now->reward = was[PAR] - strokes;
    is[COUNTER_AT_TEE] = was[COUNTER];
    is[CARRY] = 0;
  }
  if (is[COUNTER] < was[COUNTER]) is[CARRY] += was[COUNTER];
  now->is_over = last->is_over || (is_new_hole && is[HOLE] == 0);
}

RULES(othello) {
  enum { IDLE_FRAMES };
  now->extra[IDLE_FRAMES] = peek(view, 0xC0) == 0 ? last->extra[IDLE_FRAMES] + 1 : 0;
  now->is_over = now->extra[IDLE_FRAMES] > 50;
}

RULES(phoenix) {
  set_score(last, now, now->score + 10 * high_digit(view, 0xC7));
}

RULES(pitfall) {
  // the byte is the bitmap of the spare lives' marks
  int32_t marks = high_digit(view, 0x80);
  now->lives = marks == 0xA ? 3 : marks == 0x8 ? 2 : 1;
}

RULES(pong) {
  set_score(last, now, peek(view, 0x8E) - peek(view, 0x8D));
}

RULES(qbert) {
  // a life is lost when the counter falls by one, and none is gained when it rises
  int32_t counter = peek_signed(view, 0x88);
  now->lives = last->lives - (counter == last->extra[0] - 1);
  now->is_over |= has_changed(last, now, counter, -1, 2);
  freeze_final_score(last, now);
}

// Decodes a digit that is stored as the offset of its sprite.
static int32_t riverraid_digit(int32_t byte) {
  return byte % 8 == 0 && byte < 80 ? byte / 8 : 0;
}

RULES(riverraid) {
  set_score(last, now, read_digits(view, 0xCD, 2, 6, riverraid_digit));
  int32_t spares = peek(view, 0xC0);
  now->lives = spares == 0x58 ? 4 : spares == 0x59 ? 1 : spares / 8 + 1;
  now->is_over = has_changed(last, now, spares, 0x59, 0x58);
}

RULES(road_runner) {
  set_score(last, now, 100 * read_digits(view, 0xCC, -1, 4, blankable_digit));
  now->is_over = now->lives == 1 && (peek(view, 0xB9) != 0 || peek(view, 0xBD) != 0);
}

RULES(robotank) {
  set_score(last, now, 12 * peek(view, 0xB6) + peek(view, 0xB5));  // 12 tanks to a squadron
}

RULES(skiing) {
  int32_t centiseconds = 6000 * peek(view, 0xE8) + 100 * bcd(view, 0xE9) + bcd(view, 0xEA);
  set_score(last, now, -centiseconds);
}

RULES(star_gunner) {
  set_score(last, now, 100 * read_digits(view, 0x86, -1, 4, blankable_digit));
  if (!has_started(last, now, peek(view, 0x87) == 5)) now->lives = 5;
}

RULES(superman) {
  if (now->is_over) now->reward = 5999 - 60 * bcd(view, 0xE3) - bcd(view, 0xE2);  // seconds left
}

RULES(surround) {
  now->is_over = bcd(view, 0xF6) == 10 || bcd(view, 0xF7) == 10;
}

RULES(tennis) {
  enum { POINT_LEAD, GAME_LEAD };
  int32_t mine = peek(view, 0xC7);
  int32_t theirs = peek(view, 0xC8);
  now->extra[POINT_LEAD] = peek(view, 0xC5) - peek(view, 0xC6);
  now->extra[GAME_LEAD] = mine - theirs;
  int lead = now->extra[GAME_LEAD] != last->extra[GAME_LEAD] ? GAME_LEAD : POINT_LEAD;
  now->reward = now->extra[lead] - last->extra[lead];
  now->is_over =
      mine == 7 || theirs == 7 || ((mine >= 6 || theirs >= 6) && abs(mine - theirs) >= 2);
}

RULES(tetris) {
  drop_negative_reward(now);
  if (now->is_over) now->score = 0;
}

RULES(tic_tac_toe_3d) {
  bool has_winner = peek(view, 0xFE) == 0x10 && peek(view, 0xFF) == 0xF3;
  if (has_winner) now->reward = peek(view, 0xE1) == 8 ? 1 : -1;
  now->is_over = last->is_over || has_winner || !count_bytes(view, 0x9A, 0xD9, 0xFF, 0);
}

RULES(time_pilot) {
  if (low_digit(view, 0x80) != 2) now->lives = last->lives;
}

RULES(trondead) {
  now->lives = 5 - peek(view, 0xC8);
}

RULES(turmoil) {
  set_score(last, now, now->score + 10 * peek(view, 0xD3));
}

// Returns whether one side has a piece left. The board is four runs of eight squares, nine bytes
// apart.
static bool checkers_has_pieces(const atari_memory_view* view, int32_t man, int32_t king) {
  for (int first = 0x80; first <= 0x9B; first += 9) {
    if (count_bytes(view, first, first + 7, 0xFF, man)) return true;
    if (count_bytes(view, first, first + 7, 0xFF, king)) return true;
  }
  return false;
}

RULES(video_checkers) {
  int32_t prize = view->mode > 10 ? -1 : 1;  // the later modes are won by losing every piece
  if (!checkers_has_pieces(view, 0x10, 0x20)) {
    now->reward = -prize;
  } else if (!checkers_has_pieces(view, 0x90, 0xA0)) {
    now->reward = prize;
  } else {
    now->reward = last->reward;
  }
  now->is_over = now->reward != 0;
}

RULES(video_chess) {
  if (peek(view, 0xE1) == 0x82) now->reward = (peek(view, 0xEE) == 0) - (peek(view, 0xEE) == 1);
  now->is_over = last->is_over || now->reward != 0;
}

RULES(video_cube) {
  int32_t solved_faces = 0;
  for (int face = 0xA0; face < 0xA0 + 6 * 9; face += 9) {
    solved_faces += count_bytes(view, face, face + 8, 0xFF, peek(view, face)) == 9;
  }
  set_score(last, now, solved_faces);
  bool is_out_of_time = has_changed(last, now, peek(view, 0xDB), 0xFF, 0);
  if (is_out_of_time) now->reward = -1;
  now->is_over = is_out_of_time || solved_faces == 6;
}

RULES(video_pinball) {
  int32_t extra_ball = peek_field(view, 0xA8, 0x01);
  now->lives = 4 + extra_ball - peek_field(view, 0x99, 0x07);
}

RULES(wizard_of_wor) {
  if (now->score >= 800000) set_score(last, now, now->score - 800000);
  if (peek(view, 0xD7) & 1) now->lives = last->lives;
}

RULES(word_zapper) {
  if (peek(view, 0xCF) == 0) {
    now->score = last->score;
    now->reward = last->reward;  // ALE repeats the last reward
    now->is_over = last->is_over != 0;
    return;
  }
  set_score(last, now, 2 - peek_signed(view, 0xDC));
  now->is_over = now->score == 3 || peek(view, 0xDE) == 0;
}
