#include "envs/atari/player.h"

enum { WARM_UP_FRAMES = 60, RESET_FRAMES = 4 };

atari_player shoal_player_enter(const atari_setup* setup, atari_play* play, uint8_t* pixels,
                                atari_workspace* workspace) {
  shoal_screens_attach(&workspace->screens, setup->machine.tia, &setup->machine.picture, pixels);
  return (atari_player){setup, play, workspace, setup->mode, setup->difficulty};
}

void shoal_player_leave(atari_player* player) {
  for (int index = 0; index < 2; index++) shoal_screens_look(&player->workspace->screens, index);
}

const uint8_t* shoal_player_glimpse(atari_player* player, bool must_last) {
  const atari_console* console = &player->play->console;
  const uint8_t* screen = shoal_screens_look(&player->workspace->screens, console->screen & 1);
  if (!console->is_mid_frame || !must_last) return screen;

  // the next frame will go on drawing on this same screen
  size_t bytes = (size_t)player->setup->machine.picture.height * ATARI_WIDTH;
  return memcpy(player->workspace->glimpse, screen, bytes);
}

const uint8_t* shoal_player_changed_rows(const atari_player* player,
                                         const uint8_t* const glimpses[2]) {
  bool are_both = glimpses[0] != glimpses[1] && glimpses[0] != player->workspace->glimpse;
  return are_both ? player->workspace->screens.changed_rows : NULL;
}

//-------------------------------------------- frames ---------------------------------------------

static unsigned buttons_of(unsigned action) {
  enum { U = ATARI_PRESS_UP, D = ATARI_PRESS_DOWN, L = ATARI_PRESS_LEFT, R = ATARI_PRESS_RIGHT };
  static const uint8_t directions[8] = {U, R, L, D, U | R, U | L, D | R, D | L};
  if (action >= ATARI_RESET) return ATARI_PRESS_RESET;
  unsigned fire = action == ATARI_FIRE || action >= ATARI_UPFIRE ? ATARI_PRESS_FIRE : 0;
  return fire | (action >= ATARI_UP ? directions[(action - ATARI_UP) % 8] : 0);
}

static void run_frame(atari_player* player, unsigned pressed, float strength) {
  const atari_machine* machine = &player->setup->machine;
  atari_play* play = player->play;
  play->paddle = shoal_paddle_turn(&machine->wiring, play->paddle, pressed, strength);
  atari_inputs inputs =
      shoal_controllers_read(&machine->wiring, pressed, play->paddle, player->difficulty);
  shoal_console_run(machine, &play->console, &player->workspace->screens, &inputs,
                    player->is_watching);
}

atari_view shoal_player_view(const atari_player* player) {
  const atari_console* console = &player->play->console;
  return (atari_view){console->ram, console->cartridge.ram, player->mode};
}

// Plays frames that the game's rules see, but that are not counted.
static void play_frames(atari_player* player, unsigned action, float strength, int frames) {
  const atari_game* game = player->setup->game;
  atari_console* console = &player->play->console;
  atari_view view = shoal_player_view(player);
  for (int frame = 0; frame < frames; frame++) {
    run_frame(player, buttons_of(action), strength);
    shoal_game_judge(game, &view, &player->play->tally);
    console->cpu.bus = console->ram[game->last_read % ATARI_RAM_BYTES];
  }
  console->cpu.bus = console->ram[ATARI_RAM_BYTES - 1];  // ALE copies RAM out over the bus
}

static void count_frame(atari_play* play) {
  play->frames++;
  play->episode_frames++;
}

uint32_t shoal_player_draw(atari_player* player) {
  return shoal_twister_bits(&player->play->luck);
}

int32_t shoal_player_act(atari_player* player, atari_action action, float strength) {
  atari_play* play = player->play;
  if (shoal_player_draw(player) * 0x1p-32 >= player->setup->stickiness) {
    play->held_action = action;
    play->held_strength = strength;
  }
  shoal_player_draw(player);  // for a second player, who never moves
  if (player_is_over(player) || player_is_out_of_frames(player)) return 0;

  unsigned held = play->held_action % ATARI_NUM_ACTIONS;
  bool is_legal = !(player->setup->game->illegal >> held & 1);
  play_frames(player, is_legal ? held : ATARI_NOOP, play->held_strength, 1);
  count_frame(play);
  return play->tally.reward;
}

void shoal_player_press_select(atari_player* player, int frames) {
  for (int frame = 0; frame < frames; frame++) run_frame(player, ATARI_PRESS_SELECT, 1);
  play_frames(player, ATARI_NOOP, 1, 1);
  count_frame(player->play);
}

void shoal_player_press_reset(atari_player* player) {
  play_frames(player, ATARI_RESET, 1, RESET_FRAMES);
  player->play->held_action = ATARI_NOOP;
}

//-------------------------------------------- games ----------------------------------------------

void shoal_player_reset(atari_player* player) {
  const atari_machine* machine = &player->setup->machine;
  const atari_game* game = player->setup->game;
  atari_play* play = player->play;
  play->episode_frames = 0;
  play->paddle = shoal_paddle_centre(&machine->wiring);
  shoal_console_reset(machine, &play->console, &player->workspace->screens);
  play_frames(player, ATARI_NOOP, 1, WARM_UP_FRAMES);
  shoal_player_press_reset(player);

  shoal_game_clear(game, &play->tally);
  bool is_in_mode = shoal_game_select_mode(game, player, player->mode);
  shoal_player_press_reset(player);
  for (size_t i = 0; i < sizeof game->opening / sizeof *game->opening && game->opening[i].frames;
       i++) {
    play_frames(player, game->opening[i].action, 1, game->opening[i].frames);
  }
  if (!is_in_mode) play->tally.is_over = ATARI_STUCK_IN_MENU;
}

void shoal_player_load(atari_player* player, uint32_t seed) {
  *player->play = (atari_play){player->setup->machine.loaded};
  shoal_twister_seed(&player->play->luck, seed);
  atari_player loader = *player;
  loader.mode = shoal_game_mode_at(player->setup->game, 0);
  loader.difficulty = 0;
  shoal_player_reset(&loader);
}
