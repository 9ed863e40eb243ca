// Atari's named state, and the other hooks that read a game for the engine. model.h declares them.

#include "envs/atari/protocols/model.h"

void shoal_atari_lay_out_fields(atari_model* model, shoal_layout* layout) {
  shoal_field* fields = model->fields;
  int32_t rows = model->config.machine.picture.height;
  fields[FIELD_RAM] = (shoal_field){"ram", SHOAL_UINT8, {ATARI_RAM_BYTES}};
  fields[FIELD_LIVES] = (shoal_field){"lives", SHOAL_INT32, .is_info = true};
  fields[FIELD_GREY_SCREEN] =
      (shoal_field){"_grey_screen", SHOAL_UINT8, {rows, ATARI_WIDTH}, .is_info = true};
  layout->fields = fields;
}

void shoal_atari_get(const shoal_data* data, size_t row, size_t field, void* value) {
  const atari_game_state* state = game_state_at(data, row);
  if (field == FIELD_RAM) memcpy(value, state->console.ram, ATARI_RAM_BYTES);
  if (field == FIELD_LIVES) *(int32_t*)value = state->status.shown_lives;
  if (field == FIELD_GREY_SCREEN) shoal_atari_render_grey(data, row, value);
}

// As with ALE's setRAM, the screen, the score and the lives follow when the next frame is played.
void shoal_atari_set(const shoal_data* data, size_t row, const void* const* values) {
  atari_console* console = &game_state_at(data, row)->console;
  memcpy(console->ram, values[FIELD_RAM], ATARI_RAM_BYTES);
  console->cpu.bus = console->ram[ATARI_RAM_BYTES - 1];  // ALE writes RAM over the bus
}

shoal_random* shoal_atari_np_random(const shoal_data* data, size_t row) {
  return &episode_at(data, row)->numpy_rng;
}

shoal_score_ shoal_atari_score(const shoal_data* data, size_t row) {
  return (shoal_score_){episode_at(data, row)->reward};
}
