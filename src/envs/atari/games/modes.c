// Lists a game's modes, and reaches one as a player would: with the switches and the joystick.

#include "envs/atari/games/modes.h"

#include "envs/atari/games/buttons.h"
#include "envs/atari/games/memory.h"

// The frames that one selection may ask for, over all its loops, before it gives up.
enum { PATIENCE = 30000 };

typedef struct atari_selection {
  struct atari_player* player;
  const atari_view* view;
  int32_t frames_left;
} atari_selection;

int32_t shoal_game_mode_at(const atari_game* game, size_t index) {
  for (int i = 0; i < ATARI_MAX_MODE_RANGES; i++) {
    const atari_mode_range* range = &game->modes[i];
    if (i > 0 && range->last == 0) break;
    size_t step = range->step ? range->step : 1;
    size_t run = range->run ? range->run : 1;
    size_t count = ((size_t)(range->last - range->first) / step + 1) * run;
    if (index < count) return range->first + (int32_t)(index / run * step + index % run);
    index -= count;
  }
  return -1;
}

// The condition of every loop.
static bool keeps_trying(const atari_selection* selection, bool has_arrived) {
  return !has_arrived && selection->frames_left > 0;
}

static void press_select(atari_selection* selection, int frames) {
  shoal_player_press_select(selection->player, frames);
  selection->frames_left -= frames + 1;
}

static void press_reset(atari_selection* selection) {
  shoal_player_press_reset(selection->player);
}

static void act(atari_selection* selection, atari_action action) {
  (void)shoal_player_act(selection->player, action, 1);
  selection->frames_left--;
}

static void tap(atari_selection* selection, atari_action action) {
  act(selection, action);
  act(selection, ATARI_NOOP);
}

static void run_seek(atari_selection* selection, atari_seek seek, int32_t mode) {
  int32_t wanted = (seek.scale ? seek.scale : 1) * mode + seek.plus;
  if (seek.first_press) press_select(selection, seek.first_press);
  while (keeps_trying(selection, peek_field(selection->view, seek.address, seek.mask) == wanted)) {
    press_select(selection, seek.frames);
  }
  press_reset(selection);
}

// Presses SELECT until two bytes both have their values.
static void seek_pair(atari_selection* selection, int frames, int address, int32_t wanted,
                      int other_address, int32_t other_wanted) {
  const atari_view* view = selection->view;
  while (keeps_trying(selection,
                      peek(view, address) == wanted && peek(view, other_address) == other_wanted)) {
    press_select(selection, frames);
  }
  press_reset(selection);
}

bool shoal_game_select_mode(const atari_game* game, struct atari_player* player, int32_t mode) {
  atari_view view = shoal_player_view(player);
  atari_selection selection = {player, &view, PATIENCE};
  if (game->picker) {
    game->picker(&selection, mode);
  } else if (game->seek.address) {
    run_seek(&selection, game->seek, mode);
  }
  return selection.frames_left > 0;
}

void shoal_pick_adventure(atari_selection* selection, int32_t mode) {
  while (keeps_trying(selection, peek_field(selection->view, 0xDD, 0x06) == mode)) {
    press_select(selection, 2 + (int)(shoal_player_draw(selection->player) % 256));
    act(selection, ATARI_NOOP);
  }
  press_reset(selection);
}

void shoal_pick_berzerk(atari_selection* selection, int32_t mode) {
  for (int i = 0; i < 20; i++) act(selection, ATARI_NOOP);
  run_seek(selection, (atari_seek){0x80, 2}, mode);
}

static void double_dunk_next_row(atari_selection* selection) {
  int32_t row = peek(selection->view, 0xB0);
  while (keeps_trying(selection, peek(selection->view, 0xB0) != row)) tap(selection, ATARI_DOWN);
}

// Each bit of the mode is one row of a menu.
void shoal_pick_double_dunk(atari_selection* selection, int32_t mode) {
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

void shoal_pick_gopher(atari_selection* selection, int32_t mode) {
  press_reset(selection);
  run_seek(selection, (atari_seek){0xD3, 5}, mode);
}

void shoal_pick_human_cannonball(atari_selection* selection, int32_t mode) {
  seek_pair(selection, 2, 0xB6, mode + 1, 0xB7, 1);
}

void shoal_pick_jamesbond(atari_selection* selection, int32_t mode) {
  const atari_view* view = selection->view;
  while (keeps_trying(selection, peek(view, 0x8C) == mode || peek(view, 0x8C) == mode + 0x48)) {
    press_select(selection, 20);
  }
  press_reset(selection);
}

void shoal_pick_ms_pacman(atari_selection* selection, int32_t mode) {
  seek_pair(selection, 10, 0x99, mode > 1 ? mode : 1, 0xA1, mode == 0);
}

void shoal_pick_pacman(atari_selection* selection, int32_t mode) {
  seek_pair(selection, 2, 0xCC, mode + 1, 0xE6, 0);
}

void shoal_pick_space_war(atari_selection* selection, int32_t mode) {
  while (keeps_trying(selection, bcd(selection->view, 0xA7) == mode)) press_select(selection, 2);
  press_reset(selection);
}

void shoal_pick_video_checkers(atari_selection* selection, int32_t mode) {
  run_seek(selection, (atari_seek){0xF6, 1}, mode > 10 ? mode + 6 : mode);  // in decimal digits
}

// The mode is 100 times the cube's number, plus the variant of the game.
void shoal_pick_video_cube(atari_selection* selection, int32_t mode) {
  int32_t variant = mode % 100;
  int32_t cube = mode / 100 > 1 ? mode / 100 : 1;
  run_seek(selection, (atari_seek){0xFB, 2, .mask = 0x1F}, variant == 2 ? 8 : 2 * variant);
  while (keeps_trying(selection, bcd(selection->view, 0x9F) == cube)) act(selection, ATARI_RIGHT);
}
