#include "envs/atari/protocols/model.h"

#include "base/crc.h"
#include "base/suggest.h"
#include "base/system.h"
#include "envs/atari/protocols/parts.h"

//--------------------------------------------- ROM -----------------------------------------------

static shoal_status read_rom(atari_setup* setup, const char* path, bool takes_any,
                             shoal_error* error) {
  const char* name = setup->game->rom;
  if (!path) {
    return shoal_fail(error, SHOAL_BAD_VALUE,
                      "option rom must be the path of %s.bin, as ale-py has it", name);
  }
  uint8_t image[ATARI_MAX_ROM_BYTES + 1];
  size_t size = 0;
  int failure = shoal_read_file(path, image, sizeof image, &size);
  if (failure)
    return shoal_fail(error, SHOAL_BAD_VALUE, "cannot read the ROM %.300s: %s", path,
                      strerror(failure));
  setup->rom_crc = shoal_crc32(0, image, size);
  if (!takes_any && setup->rom_crc != setup->game->crc) {
    return shoal_fail(
        error, SHOAL_BAD_VALUE,
        "the ROM %.300s is not ale-py's %s.bin, the only one whose scores can be read", path, name);
  }
  return shoal_rom_load(&setup->machine.rom, image, size, error);
}

//------------------------------------------- options ---------------------------------------------

static const char* game_name_at(const void* unused, size_t index) {
  (void)unused;
  return index < ATARI_NUM_GAMES ? shoal_game_at(index)->rom : NULL;
}

static shoal_status find_game(const char* name, const atari_game** game, shoal_error* error) {
  for (size_t i = 0; name && i < ATARI_NUM_GAMES; i++) {
    *game = shoal_game_at(i);
    if (strcmp((*game)->rom, name) == 0) return SHOAL_OK;
  }
  return shoal_fail_unknown(error, "game", name ? name : "", game_name_at, NULL);
}

static int32_t difficulty_at(const atari_game* game, size_t index) {
  for (int32_t difficulty = 0; difficulty < 4; difficulty++) {
    if (game->difficulties >> difficulty & 1 && index-- == 0) return difficulty;
  }
  return -1;
}

// Sets `chosen` if the option has one of the listed values. None, or EnvPool's -1, leaves it.
static shoal_status choose(const atari_game* game, shoal_option option,
                           int32_t (*value_at)(const atari_game*, size_t), int32_t* chosen,
                           shoal_error* error) {
  enum { MOST_SHOWN = 40 };
  if (isnan(option.number) || option.number == -1) return SHOAL_OK;
  char list[8 * MOST_SHOWN] = "";
  for (size_t i = 0; value_at(game, i) >= 0; i++) {
    *chosen = value_at(game, i);
    if (*chosen == option.number) return SHOAL_OK;
    size_t used = strlen(list);
    if (i < MOST_SHOWN || value_at(game, i + 1) < 0) {
      const char* gap = i == 0 ? "" : i <= MOST_SHOWN ? ", " : ", ..., ";
      (void)snprintf(list + used, sizeof list - used, "%s%d", gap, *chosen);
    }
  }
  return shoal_fail(error, SHOAL_BAD_VALUE, "%s has no %s %g; it has %s", game->rom, option.name,
                    option.number, list);
}

// ALE keeps its settings as text, with six digits.
static double as_ale_setting(double number) {
  char text[32];
  (void)snprintf(text, sizeof text, "%g", (float)number);
  return strtof(text, NULL);
}

static shoal_status set_up(atari_setup* setup, const shoal_option* options, shoal_error* error) {
  shoal_status status = find_game(options[OPT_GAME].text, &setup->game, error);
  if (status) return status;
  const atari_game* game = setup->game;
  int32_t difficulty = 0;
  setup->mode = shoal_game_mode_at(game, 0);
  status = choose(game, options[OPT_MODE], shoal_game_mode_at, &setup->mode, error);
  if (!status) status = choose(game, options[OPT_DIFFICULTY], difficulty_at, &difficulty, error);
  if (status) return status;

  setup->difficulty = (uint8_t)difficulty;
  setup->stickiness = as_ale_setting(options[OPT_STICKINESS].number);
  setup->machine.wiring = game->wiring;
  return read_rom(setup, options[OPT_ROM].text, options[OPT_ANY_ROM].number != 0, error);
}

shoal_status shoal_atari_explain_stuck(const atari_setup* setup, shoal_error* error) {
  return shoal_fail(
      error, SHOAL_BAD_VALUE,
      "%s cannot get through its menu to mode %d; lower repeat_action_probability, or "
      "raise max_num_frames_per_episode",
      setup->game->rom, setup->mode);
}

// Some games are put in their mode with the joystick, which the options can make impossible.
static shoal_status try_a_game(const atari_setup* setup, shoal_error* error) {
  if (!setup->game->picker) return SHOAL_OK;
  struct trial {
    atari_workspace workspace;
    atari_play play;
    uint8_t pixels[2 * ATARI_MAX_HEIGHT * ATARI_WIDTH];
  }* trial = aligned_alloc(_Alignof(struct trial), sizeof *trial);
  if (!trial) return shoal_fail(error, SHOAL_NO_MEMORY, "out of memory for a console");
  atari_player player = shoal_player_enter(setup, &trial->play, trial->pixels, &trial->workspace);
  shoal_player_load(&player, 0);
  shoal_player_reset(&player);
  bool is_stuck = player_is_stuck(&player);
  free(trial);
  return is_stuck ? shoal_atari_explain_stuck(setup, error) : SHOAL_OK;
}

//-------------------------------------------- layout ---------------------------------------------

static shoal_field bytes_field(const char* name, size_t bytes) {
  return (shoal_field){name, SHOAL_UINT8, {(int32_t)bytes}};
}

static void lay_out_actions(atari_model* model, bool has_all, shoal_field* field) {
  static const double low[] = {0, -M_PI, 0};
  static const double high[] = {1, M_PI, 1};
  const atari_game* game = model->setup.game;
  uint32_t offered = has_all || model->choices.is_continuous ? ~game->illegal : game->actions;
  *field = (shoal_field){"action", SHOAL_INT32};
  for (int action = 0; action < ATARI_NUM_ACTIONS; action++) {
    if (offered >> action & 1) model->actions[field->choices++] = (uint8_t)action;
  }
  if (model->choices.is_continuous)
    *field = (shoal_field){"action", SHOAL_FLOAT32, {3}, .low = low, .high = high};
}

static void lay_out_stack(atari_lens* lens, int32_t screen_rows, shoal_layout* layout) {
  atari_format* format = &lens->format;
  if (!format->rows) format->rows = screen_rows;
  shoal_resize_plan(&lens->resize, format->rows, format->height, format->width,
                    !format->is_bilinear);
  layout->state[COLUMN_POOLED] = bytes_field("pooled", format_pooled_bytes(format));
  layout->state[COLUMN_IMAGES] =
      bytes_field("images", (size_t)format->depth * format_image_bytes(format));

  int32_t channels = (int32_t)format_channels(format);
  shoal_field* obs = &layout->outputs[0];
  *obs = (shoal_field){"obs",
                       format->is_scaled ? SHOAL_FLOAT32 : SHOAL_UINT8,
                       {format->depth, format->height, format->width}};
  if (format->has_channels_last) obs->shape[3] = channels;
  if (!format->has_channels_last) obs->shape[0] *= channels;
  obs->range[1] = format->is_scaled;
}

//-------------------------------------------- model ----------------------------------------------

shoal_status shoal_atari_open(const shoal_option* options, atari_choices choices,
                              shoal_layout* layout, void** opened, shoal_error* error) {
  static const atari_pixels* const pixels[] = SHOAL_VARIANTS(shoal_pixels);
  atari_model* model = *opened = aligned_alloc(_Alignof(atari_model), sizeof *model);
  if (!model) return shoal_fail(error, SHOAL_NO_MEMORY, "out of memory for a console");
  memset(model, 0, sizeof *model);
  model->choices = choices;
  model->setup.max_frames = choices.max_frames;

  atari_machine* machine = &model->setup.machine;
  shoal_isa isa = SHOAL_BASELINE;
  shoal_status status = shoal_isa_choose(&isa, error);
  if (!status) status = set_up(&model->setup, options, error);
  if (!status) status = shoal_machine_open(machine, isa, error);
  if (!status) status = try_a_game(&model->setup, error);
  if (status) return status;

  int32_t rows = machine->picture.height;
  shoal_palette_fill(&model->palette, machine->is_pal);
  model->lens.format = choices.format;
  model->lens.palette = &model->palette;
  model->lens.pixels = pixels[isa];
  layout->model_hash = model->setup.rom_crc;
  layout->state[COLUMN_PLAY] = shoal_atari_play_field();
  layout->state[COLUMN_SCREENS] = (shoal_field){"screens", SHOAL_UINT8, {2, rows, ATARI_WIDTH}};
  layout->state[COLUMN_EPISODE] = shoal_atari_episode_field();
  layout->frame = (shoal_field){"frame", SHOAL_UINT8, {rows, ATARI_WIDTH, 3}};
  lay_out_actions(model, options[OPT_ALL_ACTIONS].number != 0, &layout->action);
  if (choices.format.depth) lay_out_stack(&model->lens, rows, layout);
  return SHOAL_OK;
}

void shoal_atari_close(void* model) {
  shoal_machine_close(&((atari_model*)model)->setup.machine);
  free(model);
}

void* shoal_atari_open_scratch(const void* model) {
  (void)model;
  return aligned_alloc(_Alignof(atari_workspace), sizeof(atari_workspace));
}

void shoal_atari_render(const shoal_data* data, size_t row, uint8_t* rgb) {
  const atari_model* model = model_of(data);
  shoal_palette_write_rgb(&model->palette, current_screen(data, row), screen_pixels(model), rgb);
}
