// Fuzzes Minigrid's and BabyAI's envs with random state, random generators and random options.
// Every call must return, with results in their spaces, and the sanitizers must find nothing.

#include <math.h>

#include "engine/pure/pure.h"
#include "engine/results.h"
#include "envs/catalog.h"
#include "grid/model.h"

enum { ROWS = 2, NUM_STEPS = 24, STICKING_STEP = NUM_STEPS - 6, DIRECTION = 0, MISSION = 2 };
enum { MAX_FIELD_BYTES = 64 * 64 * 3 };

// Draws some of an env's own options, mostly near an end of their ranges.
static size_t draw_options(const shoal_env* env, shoal_random* random, shoal_option* options) {
  size_t count = 0;
  for (const shoal_option_spec* spec = env->options; spec->name; spec++) {
    if (spec->name[0] == '_' || spec->is_text || draw_below(random, 2)) continue;
    if (spec->words) {
      size_t num_words = 1;
      while (spec->words[num_words]) num_words++;
      options[count++] =
          (shoal_option){spec->name, .text = spec->words[draw_below(random, num_words)]};
      continue;
    }
    double offset = (double)draw_below(random, (size_t)fmin(spec->high - spec->low + 1, 9));
    double value = draw_below(random, 4) ? spec->low + offset : spec->high - offset;
    options[count++] = (shoal_option){spec->name, spec->takes_none && offset == 1 ? NAN : value};
  }
  return count;
}

static void spoil(const shoal_batch* batch, void* const* state, shoal_random* random) {
  static const size_t rarities[] = {1, 4, 40};
  size_t column =
      draw_below(random, batch->descriptor.num_columns - 1);  // the phase would stop the env
  CHECK(state[column] != NULL);
  size_t rarity = rarities[draw_below(random, 3)];
  size_t fill = draw_below(random, 4);
  for (size_t at = draw_below(random, rarity); at < ROWS * batch->column_bytes[column];
       at += 1 + draw_below(random, rarity)) {
    uint64_t byte = fill == 0 ? 0 : fill == 1 ? UINT8_MAX : shoal_random_bits(random);
    ((uint8_t*)state[column])[at] = (uint8_t)byte;
  }
}

static void check_results(const shoal_timestep* out, const shoal_batch* batch) {
  bool is_image_only = batch->descriptor.num_outputs == 1;
  size_t mission_bytes = (size_t)batch->spec.layout.outputs[MISSION].shape[0];
  for (size_t row = 0; row < ROWS; row++) {
    CHECK(isfinite(out->reward64[row]) && (out->terminated[row] | out->truncated[row]) <= 1);
    if (is_image_only) continue;
    CHECK(((const uint64_t*)out->outputs[DIRECTION])[row] < 4);
    CHECK(((const char*)out->outputs[MISSION])[(row + 1) * mission_bytes - 1] == 0);
  }
}

// Gets the first env's named state, whatever bytes it has, and sets it in the second if that is
// accepted. Then draws the second, unless its frame is large.
static void copy_fields_and_render(const shoal_batch* batch, void* const* state) {
  static int32_t room[NUM_FIELDS][MAX_FIELD_BYTES / sizeof(int32_t)];
  static uint8_t frame[1 << 16];
  shoal_data data = {batch->options, batch->model};
  memcpy(data.state, state, batch->descriptor.num_env_columns * sizeof *state);
  shoal_random streams[ROWS];
  data.random = streams;

  const void* values[SHOAL_MAX_FIELDS] = {NULL};
  CHECK(batch->descriptor.num_fields == NUM_FIELDS);
  for (size_t i = 0; i < NUM_FIELDS; i++) {
    batch->env->get(&data, 0, i, room[i]);
    values[i] = room[i];
  }
  if (!batch->env->check_set(&data, 1, values, NULL)) batch->env->set(&data, 1, values);
  if (batch->descriptor.frame.name && shoal_array_bytes(&batch->descriptor.frame) <= sizeof frame)
    batch->env->render(&data, 1, frame);
}

// Plays an id with random options and state. Returns whether the options were accepted.
static bool run_trial(const shoal_catalog_entry* entry, bool has_options, shoal_random* random) {
  shoal_option options[SHOAL_MAX_FIELDS];
  size_t count = has_options ? draw_options(entry->variants[0], random, options) : 0;
  shoal_pool_desc desc = {entry->listing.id,
                          .num_envs = ROWS,
                          .num_threads = 1,
                          .max_episode_steps = 6,
                          .autoreset = SHOAL_SAME_STEP,
                          .options = options,
                          .num_options = count};
  shoal_pure* pure = NULL;
  if (shoal_pure_open(&desc, &pure, NULL)) return false;
  shoal_pool* pool = make_pool(desc);
  results got;
  make_results(&got, pool, ROWS, false);
  shoal_pool_destroy(pool);

  const shoal_batch* batch = &pure->batch;
  uint32_t keys[ROWS] = {(uint32_t)shoal_random_bits(random), 1};
  shoal_pure_call call = {ROWS, .keys = keys, 1, got.out};
  for (size_t i = 0; i < batch->descriptor.num_columns; i++)
    call.state[i] = malloc(ROWS * batch->column_bytes[i]);
  CHECK_OK(shoal_pure_reset(pure, &call, NULL));
  memcpy(call.old_state, call.state, sizeof call.state);
  call.keys = NULL;

  // under options that no grid fits, every step repeats a costly reset until the generator sticks
  CHECK(call.state[EPISODE] != NULL);
  bool is_hopeless = ((const grid_episode*)call.state[EPISODE])->has_failed;
  for (int step = is_hopeless ? STICKING_STEP : 0; step < NUM_STEPS; step++) {
    spoil(batch, call.state, random);
    if (step % 9 == 0) copy_fields_and_render(batch, call.state);
    if (step == STICKING_STEP) {  // a generator that repeats one value
      size_t stream = batch->spec.num_columns + SHOAL_RANDOM;
      memset(call.state[stream], 0, batch->column_bytes[stream]);
    }
    int32_t actions[ROWS];
    for (size_t row = 0; row < ROWS; row++) {
      actions[row] = (int32_t)draw_below(random, (size_t)batch->spec.layout.action.choices);
    }
    call.actions = (shoal_array){actions, SHOAL_INT32, ROWS};
    CHECK_OK(shoal_pure_step(pure, &call, NULL));
    check_results(&call.out, batch);
  }

  for (size_t i = 0; i < batch->descriptor.num_columns; i++) free(call.state[i]);
  free_results(&got);
  shoal_pure_close(pure);
  return true;
}

SHOAL_FAMILY(minigrid);
SHOAL_FAMILY(babyai);

// Plays each id of a family twice, and returns how many accepted their random options.
static size_t run_round(const shoal_catalog_entry* entry, shoal_random* random) {
  size_t accepted = 0;
  for (; entry->listing.id; entry++) {
    CHECK(run_trial(entry, false, random));
    accepted += run_trial(entry, true, random);
  }
  return accepted;
}

// The optional argument is the number of rounds over the ids.
int main(int argc, char** argv) {
  size_t rounds = argc > 1 ? strtoul(argv[1], NULL, 10) : 1;
  shoal_random random = shoal_random_seeded((shoal_seed){rounds});
  size_t minigrid = 0;
  size_t babyai = 0;
  for (size_t round = 0; round < rounds; round++) {
    minigrid += run_round(shoal_minigrid_ids(), &random);
    babyai += run_round(shoal_babyai_ids(), &random);
  }
  CHECK(minigrid > 20 * rounds && babyai > 20 * rounds);
  return 0;
}
