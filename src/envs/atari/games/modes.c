// Lists a game's modes, and selects one as a person would: with the switches and the joystick.

#include "envs/atari/games/modes.h"

#include "envs/atari/games/buttons.h"
#include "envs/atari/games/memory.h"

// The frame budget of one mode selection, over all its loops. It gives up when that is spent.
enum { MAX_SELECTION_FRAMES = 30000 };

// A mode selection in progress.
typedef struct atari_selection {
  struct atari_game* game;
  const atari_memory_view* view;
  int32_t frames_left;
} atari_selection;

int32_t shoal_game_mode_at(const atari_game_spec* spec, size_t index) {
  for (int i = 0; i < ATARI_MAX_MODE_RANGES; i++) {
    const atari_mode_range* range = &spec->modes[i];
    if (i > 0 && range->last == 0) break;
    size_t step = range->step ? range->step : 1;
    size_t run = range->run ? range->run : 1;
    size_t count = ((size_t)(range->last - range->first) / step + 1) * run;
    if (index < count) return range->first + (int32_t)(index / run * step + index % run);
    index -= count;
  }
  return -1;
}

// Returns whether a loop should go on: its goal is not reached, and frames are left.
static bool keeps_trying(const atari_selection* selection, bool has_arrived) {
  return !has_arrived && selection->frames_left > 0;
}

static void press_select(atari_selection* selection, int frames) {
  shoal_game_press_select(selection->game, frames);
  selection->frames_left -= frames + 1;
}

static void press_reset(atari_selection* selection) {
  shoal_game_press_reset(selection->game);
}

static void act(atari_selection* selection, atari_action action) {
  (void)shoal_game_act(selection->game, action, 1);
  selection->frames_left--;
}

static void tap(atari_selection* selection, atari_action action) {
  act(selection, action);
  act(selection, ATARI_NOOP);
}

// Presses SELECT until RAM shows the mode, and then RESET.
static void search_for_mode(atari_selection* selection, atari_mode_search search, int32_t mode) {
  int32_t wanted = (search.scale ? search.scale : 1) * mode + search.plus;
  if (search.first_press) press_select(selection, search.first_press);
  while (
      keeps_trying(selection, peek_field(selection->view, search.address, search.mask) == wanted)) {
    press_select(selection, search.frames);
  }
  press_reset(selection);
}

// Presses SELECT until two bytes both have the wanted values, and then RESET.
static void search_by_two_bytes(atari_selection* selection, int frames, int address, int32_t wanted,
                                int other_address, int32_t other_wanted) {
  const atari_memory_view* view = selection->view;
  while (keeps_trying(selection,
                      peek(view, address) == wanted && peek(view, other_address) == other_wanted)) {
    press_select(selection, frames);
  }
  press_reset(selection);
}

bool shoal_game_select_mode(const atari_game_spec* spec, struct atari_game* game, int32_t mode) {
  atari_memory_view view = shoal_game_view(game);
  atari_selection selection = {game, &view, MAX_SELECTION_FRAMES};
  if (spec->selector) {
    spec->selector(&selection, mode);
  } else if (spec->search.address) {
    search_for_mode(&selection, spec->search, mode);
  }
  return selection.frames_left > 0;
}

void shoal_select_adventure(atari_selection* selection, int32_t mode) {
  while (keeps_trying(selection, peek_field(selection->view, 0xDD, 0x06) == mode)) {
    press_select(selection, 2 + (int)(shoal_game_random_bits(selection->game) % 256));
    act(selection, ATARI_NOOP);
  }
  press_reset(selection);
}

void shoal_select_berzerk(atari_selection* selection, int32_t mode) {
  for (int i = 0; i < 20; i++) act(selection, ATARI_NOOP);
  search_for_mode(selection, (atari_mode_search){0x80, 2}, mode);
}

static void double_dunk_next_row(atari_selection* selection) {
  int32_t row = peek(selection->view, 0xB0);
  while (keeps_trying(selection, peek(selection->view, 0xB0) != row)) tap(selection, ATARI_DOWN);
}

// Each bit of the mode is one row of a menu.
void shoal_select_double_dunk(atari_selection* selection, int32_t mode) {
  static const uint8_t option_bits[] = {0x08, 0x10, 0x04, 0x20};
  press_select(selection, 1);
  double_dunk_next_row(selection);
  for (size_t i = 0; i < sizeof option_bits; i++) {
    double_dunk_next_row(selection);
    int32_t wanted = (mode >> i) & 1;
    while (keeps_trying(selection, peek_field(selection->view, 0x80, option_bits[i]) == wanted)) {
      tap(selection, wanted ? ATARI_RIGHT : ATARI_LEFT);
    }
  }
  press_reset(selection);
  tap(selection, ATARI_UPFIRE);
}

void shoal_select_gopher(atari_selection* selection, int32_t mode) {
  press_reset(selection);
  search_for_mode(selection, (atari_mode_search){0xD3, 5}, mode);
}

void shoal_select_human_cannonball(atari_selection* selection, int32_t mode) {
  search_by_two_bytes(selection, 2, 0xB6, mode + 1, 0xB7, 1);
}

void shoal_select_jamesbond(atari_selection* selection, int32_t mode) {
  const atari_memory_view* view = selection->view;
  while (keeps_trying(selection, peek(view, 0x8C) == mode || peek(view, 0x8C) == mode + 0x48)) {
    press_select(selection, 20);
  }
  press_reset(selection);
}

void shoal_select_ms_pacman(atari_selection* selection, int32_t mode) {
  search_by_two_bytes(selection, 10, 0x99, mode > 1 ? mode : 1, 0xA1, mode == 0);
}

void shoal_select_pacman(atari_selection* selection, int32_t mode) {
  search_by_two_bytes(selection, 2, 0xCC, mode + 1, 0xE6, 0);
}

void shoal_select_space_war(atari_selection* selection, int32_t mode) {
  while (keeps_trying(selection, bcd(selection->view, 0xA7) == mode)) press_select(selection, 2);
  press_reset(selection);
}

void shoal_select_video_checkers(atari_selection* selection, int32_t mode) {
  search_for_mode(selection, (atari_mode_search){0xF6, 1},
                  mode > 10 ? mode + 6 : mode);  // from 11 on, the mode in BCD
}

// The mode is 100 times the cube's number, plus the variant of the game.
void shoal_select_video_cube(atari_selection* selection, int32_t mode) {
  int32_t variant = mode % 100;
  int32_t cube = mode / 100 > 1 ? mode / 100 : 1;
  search_for_mode(selection, (atari_mode_search){0xFB, 2, .mask = 0x1F},
                  variant == 2 ? 8 : 2 * variant);
  while (keeps_trying(selection, bcd(selection->view, 0x9F) == cube)) act(selection, ATARI_RIGHT);
}
