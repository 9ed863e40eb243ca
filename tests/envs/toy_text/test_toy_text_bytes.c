// Fuzzes the toy text envs with arbitrary state and arbitrary generators. Each array has exactly
// its size, so that AddressSanitizer sees overruns.

#include <math.h>

#include "check.h"
#include "engine/model/options.h"
#include "engine/results.h"
#include "envs/catalog.h"

enum { ROWS = 3, TRIALS = 400, STEPS = 4 };

static const shoal_option unusual[] = {{"_envpool", 1},
                                       {"desc", .text = "HSG/SFS"},
                                       {"is_rainy", 1},
                                       {"fickle_passenger", 1},
                                       {"success_rate", 0.9},
                                       {"natural", 1},
                                       {"sab", 0},
                                       {"height", 2},
                                       {"width", 3}};

// Fills bytes with noise, one repeated value, or small numbers, which pass more of an env's checks.
static void scramble(void* array, size_t size, shoal_random* random) {
  size_t style = draw_below(random, 5);
  uint8_t fill = style == 0 ? 0 : (uint8_t)shoal_random_bits(random);
  for (size_t i = 0; i < size; i++) {
    uint8_t noise = (uint8_t)shoal_random_bits(random);
    ((uint8_t*)array)[i] = style < 2 ? fill : style == 2 ? noise % 3 : noise;
  }
}

static void* make_column(const shoal_field* field) {
  size_t size = ROWS * field_bytes(field);
  CHECK(size > 0);
  return malloc(size);
}

static void check_inside_space(const shoal_field* field, const void* values) {
  for (size_t row = 0; field->choices && row < ROWS; row++) {
    int64_t value =
        field->dtype == SHOAL_INT64 ? ((const int64_t*)values)[row] : ((const int32_t*)values)[row];
    CHECK(value >= 0 && value < field->choices);
  }
}

static void play(const shoal_env* env, const shoal_layout* layout, const shoal_data* data,
                 void* const* outputs, shoal_random* random) {
  for (int turn = 0; turn < STEPS; turn++) {
    env->observe(data, 0, ROWS, outputs);
    check_inside_space(&layout->outputs[0], outputs[0]);

    int32_t actions[ROWS];
    double rewards[ROWS];
    uint8_t terminated[ROWS];
    uint8_t truncated[ROWS] = {0};
    for (int row = 0; row < ROWS; row++) {
      actions[row] = (int32_t)draw_below(random, (size_t)layout->action.choices);
    }
    env->step(data, 0, ROWS,
              &(shoal_transition){actions, rewards, terminated, truncated, sizeof *actions});
    for (int row = 0; row < ROWS; row++) CHECK(isfinite(rewards[row]) && terminated[row] <= 1);
    env->reset(data, draw_below(random, ROWS), NULL);
  }
}

static void try_bytes(const shoal_catalog_entry* entry, bool is_unusual) {
  const shoal_env* env = entry->variants[0];
  shoal_option options[SHOAL_MAX_FIELDS] = {{NULL}};
  shoal_options_preset(env->options, options);
  CHECK_OK(shoal_options_apply("option", env->options, entry->implied,
                               shoal_catalog_count_implied(entry), options, NULL));
  for (size_t i = 0; is_unusual && i < sizeof unusual / sizeof *unusual; i++) {
    (void)shoal_options_apply("option", env->options, &unusual[i], 1, options,
                              NULL);  // not every id has this option
  }

  shoal_layout layout = env->layout;
  void* model = NULL;
  CHECK_OK(env->open(options, &layout, &model, NULL));
  shoal_data data = {options, model, .random = malloc(ROWS * sizeof(shoal_random))};
  void* outputs[SHOAL_MAX_FIELDS] = {NULL};
  for (int i = 0; i < SHOAL_MAX_FIELDS; i++) {
    if (layout.state[i].name) data.state[i] = make_column(&layout.state[i]);
    if (layout.outputs[i].name) outputs[i] = make_column(&layout.outputs[i]);
  }

  shoal_random random = shoal_random_seeded((shoal_seed){is_unusual});
  for (int trial = 0; trial < TRIALS; trial++) {
    scramble(data.random, ROWS * sizeof(shoal_random), &random);
    for (int i = 0; data.state[i]; i++) {
      scramble(data.state[i], ROWS * field_bytes(&layout.state[i]), &random);
    }
    play(env, &layout, &data, outputs, &random);
  }

  for (int i = 0; i < SHOAL_MAX_FIELDS; i++) {
    free(data.state[i]);
    free(outputs[i]);
  }
  free(data.random);
  if (model) env->close(model);
}

SHOAL_FAMILY(toy_text);

int main(void) {
  CHECK(shoal_toy_text_ids()[0].listing.id);
  for (const shoal_catalog_entry* entry = shoal_toy_text_ids(); entry->listing.id; entry++) {
    try_bytes(entry, false);
    try_bytes(entry, true);
  }
  return 0;
}
