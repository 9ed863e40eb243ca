// Turns a frame's memory into reward, lives and game over, by a game's traits and then its rules.

#include "envs/atari/games/memory.h"

static int32_t read_score(const atari_score* score, const atari_view* view) {
  int32_t points = 0;
  for (int i = 0; i < ATARI_MAX_SCORE_BYTES && score->addresses[i]; i++) {
    points = 100 * points + bcd(view, score->addresses[i]);
  }
  if (score->rival) points -= bcd(view, score->rival);
  return score->scale ? score->scale * points : points;
}

static int32_t read_lives(const atari_lives* lives, const atari_view* view) {
  if (!lives->address) return lives->start;
  return peek_field(view, lives->address, lives->mask) + lives->plus;
}

static bool holds(const atari_test* test, const atari_view* view, const atari_tally* tally) {
  int32_t byte = peek_field(view, test->address, test->mask);
  switch (test->kind) {
    case ATARI_BYTE_IS: return byte == test->value;
    case ATARI_BYTE_IS_NOT: return byte != test->value;
    case ATARI_BYTE_IS_ABOVE: return byte > test->value;
    case ATARI_LIVES_ARE: return tally->lives == test->value;
    case ATARI_SCORE_IS: return tally->score == test->value;
    default: return false;
  }
}

static bool has_ended(const atari_ending* ending, const atari_view* view,
                      const atari_tally* tally) {
  bool is_over = false;
  for (int i = 0; i < ATARI_MAX_TESTS && ending->tests[i].kind != ATARI_NO_TEST; i++) {
    is_over = holds(&ending->tests[i], view, tally);
    if (is_over == ending->needs_only_one) break;  // the other tests cannot change the answer
  }
  return is_over;
}

void shoal_game_clear(const atari_game* game, atari_tally* tally) {
  *tally = (atari_tally){
      .score = game->score.start, .lives = game->lives.start, .notes = {game->first_note}};
}

void shoal_game_judge(const atari_game* game, const atari_view* view, atari_tally* tally) {
  const atari_tally last = *tally;
  tally->score = read_score(&game->score, view);
  tally->reward = tally->score - last.score;
  if (tally->reward < 0) tally->reward += game->score.wraps_at;
  tally->lives = read_lives(&game->lives, view);
  tally->is_over = has_ended(&game->ending, view, tally);
  if (game->rules) game->rules(view, &last, tally);
  tally->shown_lives = tally->is_over && !game->lives.is_shown_when_over ? 0 : tally->lives;
}
