#include "envs/atari/protocols/game.h"

// A reset plays this many frames of NOOP, and then holds the RESET switch for this many.
enum { WARM_UP_FRAMES = 60, RESET_FRAMES = 4 };

atari_game shoal_game_attach(const atari_game_config* config, atari_game_state* state,
                             uint8_t* pixels, atari_workspace* workspace) {
  shoal_screens_attach(&workspace->screens, config->machine.tia, &config->machine.picture, pixels);
  return (atari_game){config, state, workspace, config->mode, config->difficulty};
}

void shoal_game_detach(atari_game* game) {
  for (int index = 0; index < 2; index++) shoal_screens_get(&game->workspace->screens, index);
}

const uint8_t* shoal_game_capture_frame(atari_game* game, bool must_last) {
  const atari_console* console = &game->state->console;
  const uint8_t* screen = shoal_screens_get(&game->workspace->screens, console->screen & 1);
  if (!console->is_mid_frame || !must_last) return screen;

  // the frame is suspended, so the next one will draw on this same screen
  size_t bytes = (size_t)game->config->machine.picture.height * ATARI_WIDTH;
  return memcpy(game->workspace->captured_frame, screen, bytes);
}

const uint8_t* shoal_game_changed_rows(const atari_game* game,
                                       const uint8_t* const captured_frames[2]) {
  bool are_both = captured_frames[0] != captured_frames[1] &&
                  captured_frames[0] != game->workspace->captured_frame;
  return are_both ? game->workspace->screens.changed_rows : NULL;
}

//-------------------------------------------- frames ---------------------------------------------

// Returns the ATARI_PRESS bits of an action.
static unsigned buttons_of(unsigned action) {
  enum { U = ATARI_PRESS_UP, D = ATARI_PRESS_DOWN, L = ATARI_PRESS_LEFT, R = ATARI_PRESS_RIGHT };
  static const uint8_t directions[8] = {U, R, L, D, U | R, U | L, D | R, D | L};
  if (action >= ATARI_RESET) return ATARI_PRESS_RESET;
  unsigned fire = action == ATARI_FIRE || action >= ATARI_UPFIRE ? ATARI_PRESS_FIRE : 0;
  return fire | (action >= ATARI_UP ? directions[(action - ATARI_UP) % 8] : 0);
}

// Turns the paddle and emulates one frame, without scoring it.
static void run_frame(atari_game* game, unsigned pressed, float strength) {
  const atari_machine* machine = &game->config->machine;
  atari_game_state* state = game->state;
  state->paddle = shoal_paddle_turn(&machine->properties, state->paddle, pressed, strength);
  atari_inputs inputs =
      shoal_controllers_read(&machine->properties, pressed, state->paddle, game->difficulty);
  shoal_console_run(machine, &state->console, &game->workspace->screens, &inputs,
                    game->needs_pixels);
}

atari_memory_view shoal_game_view(const atari_game* game) {
  const atari_console* console = &game->state->console;
  return (atari_memory_view){console->ram, console->cartridge.ram, game->mode};
}

// Emulates and scores some frames, without adding them to the frame counters.
static void play_frames(atari_game* game, unsigned action, float strength, int frames) {
  const atari_game_spec* spec = game->config->spec;
  atari_console* console = &game->state->console;
  atari_memory_view view = shoal_game_view(game);
  for (int frame = 0; frame < frames; frame++) {
    run_frame(game, buttons_of(action), strength);
    shoal_game_update_status(spec, &view, &game->state->status);
    console->cpu.bus = console->ram[spec->last_read % ATARI_RAM_BYTES];
  }
  console->cpu.bus = console->ram[ATARI_RAM_BYTES - 1];  // ALE copies RAM out over the bus
}

static void count_frame(atari_game_state* state) {
  state->frames++;
  state->episode_frames++;
}

uint32_t shoal_game_random_bits(atari_game* game) {
  return shoal_twister_bits(&game->state->sticky_rng);
}

int32_t shoal_game_act(atari_game* game, atari_action action, float strength) {
  atari_game_state* state = game->state;
  if (shoal_game_random_bits(game) * 0x1p-32 >= game->config->sticky_probability) {
    state->held_action = action;
    state->held_strength = strength;
  }
  shoal_game_random_bits(game);  // ALE also draws for a second player, who never moves
  if (game_is_over(game) || game_is_out_of_frames(game)) return 0;

  unsigned held = state->held_action % ATARI_NUM_ACTIONS;
  bool is_legal = !(game->config->spec->illegal >> held & 1);
  play_frames(game, is_legal ? held : ATARI_NOOP, state->held_strength, 1);
  count_frame(state);
  return state->status.reward;
}

void shoal_game_press_select(atari_game* game, int frames) {
  for (int frame = 0; frame < frames; frame++) run_frame(game, ATARI_PRESS_SELECT, 1);
  play_frames(game, ATARI_NOOP, 1, 1);
  count_frame(game->state);
}

void shoal_game_press_reset(atari_game* game) {
  play_frames(game, ATARI_RESET, 1, RESET_FRAMES);
  game->state->held_action = ATARI_NOOP;
}

//-------------------------------------------- games ----------------------------------------------

void shoal_game_reset(atari_game* game) {
  const atari_machine* machine = &game->config->machine;
  const atari_game_spec* spec = game->config->spec;
  atari_game_state* state = game->state;
  state->episode_frames = 0;
  state->paddle = shoal_paddle_centre(&machine->properties);
  shoal_console_reset(machine, &state->console, &game->workspace->screens);
  play_frames(game, ATARI_NOOP, 1, WARM_UP_FRAMES);
  shoal_game_press_reset(game);

  // select the mode, start the game, and play its start actions
  shoal_game_reset_status(spec, &state->status);
  bool is_in_mode = shoal_game_select_mode(spec, game, game->mode);
  shoal_game_press_reset(game);
  for (size_t i = 0; i < sizeof spec->start_actions / sizeof *spec->start_actions &&
                     spec->start_actions[i].frames;
       i++) {
    play_frames(game, spec->start_actions[i].action, 1, spec->start_actions[i].frames);
  }
  if (!is_in_mode) state->status.is_over = ATARI_STUCK_IN_MENU;
}

void shoal_game_load(atari_game* game, uint32_t seed) {
  *game->state = (atari_game_state){game->config->machine.loaded};
  shoal_twister_seed(&game->state->sticky_rng, seed);
  atari_game loader = *game;
  loader.mode = shoal_game_mode_at(game->config->spec, 0);
  loader.difficulty = 0;
  shoal_game_reset(&loader);
}
