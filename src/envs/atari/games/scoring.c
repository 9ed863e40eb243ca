// Reads reward, lives and game over from a frame's RAM, by a game's traits and then its own rules.

#include "envs/atari/games/memory.h"

static int32_t read_score(const atari_score* score, const atari_memory_view* view) {
  int32_t points = 0;
  for (int i = 0; i < ATARI_MAX_SCORE_BYTES && score->addresses[i]; i++) {
    points = 100 * points + bcd(view, score->addresses[i]);
  }
  if (score->opponent) points -= bcd(view, score->opponent);
  return score->scale ? score->scale * points : points;
}

static int32_t read_lives(const atari_lives* lives, const atari_memory_view* view) {
  if (!lives->address) return lives->start;
  return peek_field(view, lives->address, lives->mask) + lives->plus;
}

static bool holds(const atari_test* test, const atari_memory_view* view,
                  const atari_game_status* status) {
  int32_t byte = peek_field(view, test->address, test->mask);
  switch (test->kind) {
    case ATARI_BYTE_IS: return byte == test->value;
    case ATARI_BYTE_IS_NOT: return byte != test->value;
    case ATARI_BYTE_IS_ABOVE: return byte > test->value;
    case ATARI_LIVES_ARE: return status->lives == test->value;
    case ATARI_SCORE_IS: return status->score == test->value;
    default: return false;
  }
}

static bool has_ended(const atari_ending* ending, const atari_memory_view* view,
                      const atari_game_status* status) {
  bool is_over = false;
  for (int i = 0; i < ATARI_MAX_TESTS && ending->tests[i].kind != ATARI_NO_TEST; i++) {
    is_over = holds(&ending->tests[i], view, status);
    if (is_over == ending->needs_only_one) break;  // the other tests cannot change the answer
  }
  return is_over;
}

void shoal_game_reset_status(const atari_game_spec* spec, atari_game_status* status) {
  *status = (atari_game_status){
      .score = spec->score.start, .lives = spec->lives.start, .extra = {spec->first_extra}};
}

void shoal_game_update_status(const atari_game_spec* spec, const atari_memory_view* view,
                              atari_game_status* status) {
  const atari_game_status last = *status;
  status->score = read_score(&spec->score, view);
  status->reward = status->score - last.score;
  if (status->reward < 0) status->reward += spec->score.wraps_at;
  status->lives = read_lives(&spec->lives, view);
  status->is_over = has_ended(&spec->ending, view, status);
  if (spec->rules) spec->rules(view, &last, status);
  status->shown_lives = status->is_over && !spec->lives.is_shown_when_over ? 0 : status->lives;
}
