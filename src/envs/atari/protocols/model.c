#include "envs/atari/protocols/model.h"

#include "base/crc.h"
#include "base/suggest.h"
#include "base/system.h"
#include "envs/atari/protocols/parts.h"

//--------------------------------------------- ROM -----------------------------------------------

// Reads the ROM file, and checks its CRC-32 against the game's unless `takes_any`.
static shoal_status read_rom(atari_game_config* config, const char* path, bool takes_any,
                             shoal_error* error) {
  const char* name = config->spec->rom;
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
  config->rom_crc = shoal_crc32(0, image, size);
  if (!takes_any && config->rom_crc != config->spec->crc) {
    return shoal_fail(
        error, SHOAL_BAD_VALUE,
        "the ROM %.300s is not ale-py's %s.bin, the only one whose scores can be read", path, name);
  }
  return shoal_rom_load(&config->machine.rom, image, size, error);
}

//------------------------------------------- options ---------------------------------------------

static const char* game_name_at(const void* unused, size_t index) {
  (void)unused;
  return index < ATARI_NUM_GAMES ? shoal_game_spec_at(index)->rom : NULL;
}

static shoal_status find_game(const char* name, const atari_game_spec** spec, shoal_error* error) {
  for (size_t i = 0; name && i < ATARI_NUM_GAMES; i++) {
    *spec = shoal_game_spec_at(i);
    if (strcmp((*spec)->rom, name) == 0) return SHOAL_OK;
  }
  return shoal_fail_unknown(error, "game", name ? name : "", game_name_at, NULL);
}

// Returns the game's valid difficulty at `index`, or -1 past the last.
static int32_t difficulty_at(const atari_game_spec* spec, size_t index) {
  for (int32_t difficulty = 0; difficulty < 4; difficulty++) {
    if (spec->difficulties >> difficulty & 1 && index-- == 0) return difficulty;
  }
  return -1;
}

// Returns whether a mode or a difficulty asks for the default: it is None, or EnvPool's -1.
static bool is_default(shoal_option option) {
  return isnan(option.number) || option.number == -1;
}

// Sets `chosen` to the option's value, or fails with a list of the values that `value_at` allows.
static shoal_status choose(const atari_game_spec* spec, shoal_option option,
                           int32_t (*value_at)(const atari_game_spec*, size_t), int32_t* chosen,
                           shoal_error* error) {
  enum { MOST_SHOWN = 40 };
  if (is_default(option)) return SHOAL_OK;
  char list[8 * MOST_SHOWN] = "";
  for (size_t i = 0; value_at(spec, i) >= 0; i++) {
    *chosen = value_at(spec, i);
    if (*chosen == option.number) return SHOAL_OK;
    size_t used = strlen(list);
    if (i < MOST_SHOWN || value_at(spec, i + 1) < 0) {
      const char* gap = i == 0 ? "" : i <= MOST_SHOWN ? ", " : ", ..., ";
      (void)snprintf(list + used, sizeof list - used, "%s%d", gap, *chosen);
    }
  }
  return shoal_fail(error, SHOAL_BAD_VALUE, "%s has no %s %g; it has %s", spec->rom, option.name,
                    option.number, list);
}

// Rounds a number as ALE does, which stores its settings as text with six significant digits.
static double as_ale_setting(double number) {
  char text[32];
  (void)snprintf(text, sizeof text, "%g", (float)number);
  return strtof(text, NULL);
}

// Fills the game's configuration from the common options, and loads its ROM.
static shoal_status configure(atari_game_config* config, const shoal_option* options,
                              shoal_error* error) {
  shoal_status status = find_game(options[OPT_GAME].text, &config->spec, error);
  if (status) return status;
  const atari_game_spec* spec = config->spec;
  int32_t difficulty = 0;
  config->mode = shoal_game_mode_at(spec, 0);
  status = choose(spec, options[OPT_MODE], shoal_game_mode_at, &config->mode, error);
  if (!status) status = choose(spec, options[OPT_DIFFICULTY], difficulty_at, &difficulty, error);
  if (status) return status;

  config->difficulty = (uint8_t)difficulty;
  config->sticky_probability = as_ale_setting(options[OPT_STICKY].number);
  config->machine.properties = spec->properties;
  return read_rom(config, options[OPT_ROM].text, options[OPT_ANY_ROM].number != 0, error);
}

shoal_status shoal_atari_fail_stuck(const atari_game_config* config, shoal_error* error) {
  return shoal_fail(
      error, SHOAL_BAD_VALUE,
      "%s cannot get through its menu to mode %d; lower repeat_action_probability, or "
      "raise max_num_frames_per_episode",
      config->spec->rom, config->mode);
}

// Plays one trial reset, to fail early if the mode cannot be reached. Some games select their mode
// with the joystick, which sticky actions or a frame limit can make impossible.
static shoal_status check_mode_is_reachable(const atari_game_config* config, shoal_error* error) {
  if (!config->spec->selector) return SHOAL_OK;
  struct trial {
    atari_workspace workspace;
    atari_game_state state;
    uint8_t pixels[2 * ATARI_MAX_HEIGHT * ATARI_WIDTH];
  }* trial = aligned_alloc(_Alignof(struct trial), sizeof *trial);
  if (!trial) return shoal_fail(error, SHOAL_NO_MEMORY, "out of memory for a console");
  atari_game game = shoal_game_attach(config, &trial->state, trial->pixels, &trial->workspace);
  shoal_game_load(&game, 0);
  shoal_game_reset(&game);
  bool is_stuck = game_is_stuck(&game);
  free(trial);
  return is_stuck ? shoal_atari_fail_stuck(config, error) : SHOAL_OK;
}

//-------------------------------------------- layout ---------------------------------------------

static shoal_field bytes_field(const char* name, size_t bytes) {
  return (shoal_field){name, SHOAL_UINT8, {(int32_t)bytes}};
}

// Builds the action space: the game's minimal set, every legal action, or the continuous box.
static void lay_out_actions(atari_model* model, bool has_all, shoal_field* field) {
  static const char* const names[ATARI_NUM_ACTIONS] = {
      "NOOP",     "FIRE",     "UP",          "RIGHT",      "LEFT",          "DOWN",
      "UPRIGHT",  "UPLEFT",   "DOWNRIGHT",   "DOWNLEFT",   "UPFIRE",        "RIGHTFIRE",
      "LEFTFIRE", "DOWNFIRE", "UPRIGHTFIRE", "UPLEFTFIRE", "DOWNRIGHTFIRE", "DOWNLEFTFIRE"};
  static const double low[] = {0, -M_PI, 0};
  static const double high[] = {1, M_PI, 1};
  const atari_game_spec* spec = model->config.spec;
  uint32_t offered = has_all || model->settings.is_continuous ? ~spec->illegal : spec->actions;
  *field = (shoal_field){"action", SHOAL_INT32};
  for (int action = 0; action < ATARI_NUM_ACTIONS; action++) {
    if (!(offered >> action & 1)) continue;
    model->action_names[field->choices] = names[action];
    model->actions[field->choices++] = (uint8_t)action;
  }
  if (model->settings.is_continuous)
    *field = (shoal_field){"action", SHOAL_FLOAT32, {3}, .low = low, .high = high};
}

// Plans the resizing, and declares the frame stack's state columns and its observation.
static void lay_out_stack(atari_preprocessor* preprocessor, int32_t screen_rows,
                          shoal_layout* layout) {
  atari_obs_format* format = &preprocessor->format;
  if (!format->rows) format->rows = screen_rows;
  shoal_resize_plan(&preprocessor->resize, format->rows, format->height, format->width,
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
  if (format->has_stack_last)
    *obs = (shoal_field){"obs", SHOAL_UINT8, {format->height, format->width, format->depth}};
  obs->range[1] = format->is_scaled;
}

//-------------------------------------------- model ----------------------------------------------

shoal_status shoal_atari_open(const shoal_option* options, atari_settings settings,
                              shoal_layout* layout, void** opened, shoal_error* error) {
  static const atari_pixel_kernels* const pixels[] = SHOAL_VARIANTS(shoal_pixels);
  atari_model* model = *opened = aligned_alloc(_Alignof(atari_model), sizeof *model);
  if (!model) return shoal_fail(error, SHOAL_NO_MEMORY, "out of memory for a console");
  memset(model, 0, sizeof *model);
  model->settings = settings;
  model->config.max_frames = settings.max_frames;

  atari_machine* machine = &model->config.machine;
  shoal_isa isa = SHOAL_BASELINE;
  shoal_status status = shoal_isa_choose(&isa, error);
  if (!status) status = configure(&model->config, options, error);
  if (!status) status = shoal_machine_open(machine, isa, error);
  if (!status) status = check_mode_is_reachable(&model->config, error);
  if (status) return status;

  int32_t rows = machine->picture.height;
  shoal_palette_fill(&model->palette, machine->is_pal);
  model->preprocessor.format = settings.format;
  model->preprocessor.palette = &model->palette;
  model->preprocessor.pixels = pixels[isa];
  layout->model_hash = model->config.rom_crc;
  layout->state[COLUMN_GAME_STATE] = shoal_atari_game_state_field();
  layout->state[COLUMN_SCREENS] = (shoal_field){"screens", SHOAL_UINT8, {2, rows, ATARI_WIDTH}};
  layout->state[COLUMN_EPISODE] = shoal_atari_episode_field();
  layout->frame = (shoal_field){"frame", SHOAL_UINT8, {rows, ATARI_WIDTH, 3}};
  lay_out_actions(model, options[OPT_ALL_ACTIONS].number != 0, &layout->action);
  layout->action_names_ = model->action_names;
  shoal_atari_lay_out_fields(model, layout);
  if (settings.format.depth) lay_out_stack(&model->preprocessor, rows, layout);
  return SHOAL_OK;
}

uint32_t shoal_atari_convert(const shoal_conversion* conversion) {
  const atari_game_config* config = &((const atari_model*)conversion->fields->model)->config;
  shoal_option mode = conversion->saved[OPT_MODE];
  shoal_option difficulty = conversion->saved[OPT_DIFFICULTY];
  if (is_default(mode)) mode.number = shoal_game_mode_at(config->spec, 0);
  if (is_default(difficulty)) difficulty.number = 0;
  return (mode.number != config->mode ? 1U << OPT_MODE : 0) |
         (difficulty.number != config->difficulty ? 1U << OPT_DIFFICULTY : 0);
}

void shoal_atari_close(void* model) {
  shoal_machine_close(&((atari_model*)model)->config.machine);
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

void shoal_atari_render_grey(const shoal_data* data, size_t row, uint8_t* grey) {
  const atari_model* model = model_of(data);
  model->preprocessor.pixels->convert(&model->palette.channels[ATARI_GREY],
                                      current_screen(data, row),
                                      model->config.machine.picture.height, grey);
}
