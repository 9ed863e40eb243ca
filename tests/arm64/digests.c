// Prints a digest of each of many trajectories and random streams. `make test-arm64` compares what
// two processors print. The argument is the folder of the files that cases name: ale-py's ROMs.

#include "base/legacy_random.h"
#include "engine/pool/pool_internal.h"
#include "engine/results.h"
#include "envs/cases.h"
#include "physics/robot.h"
#include "render/scenes.h"
#include "shoal/lanes_math.h"
#include "shoal/normal.h"

#define COUNT(array) (sizeof(array) / sizeof *(array))

enum {
  NUM_DRAWS = 1000000,
  NUM_ENVS = 11,  // fills the widest lanes, and leaves some over
};

// Mixes bytes into a digest.
static void absorb(uint64_t* digest, const void* bytes, size_t size) {
  for (size_t at = 0; at < size; at += 8) {
    uint64_t word = 0;
    memcpy(&word, (const uint8_t*)bytes + at, size - at < 8 ? size - at : 8);
    *digest = (*digest ^ word) * 0x9E3779B97F4A7C15 + 1;
    *digest ^= *digest >> 32;
  }
}

//----------------------------------------- trajectories ------------------------------------------

typedef struct trajectory {
  test_case env;
  shoal_pool_desc desc;
  shoal_option file;  // the option that names its file, if it has one
  int least_steps;
} trajectory;

// Moves each action on to the next legal one, if the env's last output is a mask.
static void make_legal(const shoal_pool_spec* spec, const results* got, double* actions) {
  size_t last = spec->num_outputs - 1;
  if (strcmp(spec->layout.outputs[last].name, "legal_action_mask") != 0) return;
  size_t choices = (size_t)spec->layout.action.choices;
  for (size_t i = 0; i < spec->num_envs; i++) {
    const bool* mask = (const bool*)got->out.outputs[last] + i * choices;
    size_t action = (size_t)actions[i];
    while (!mask[action]) action = (action + 1) % choices;
    actions[i] = (double)action;
  }
}

// Draws random actions. Continuous ones overshoot their bounds.
static void draw_actions(shoal_random* random, const shoal_pool_spec* spec, double* actions) {
  const shoal_field* field = &spec->layout.action;
  size_t elements = field_elements(field);
  for (size_t i = 0; i < spec->num_envs * elements; i++) {
    double low = field->low ? field->low[i % elements] : field->range[0];
    double high = field->high ? field->high[i % elements] : field->range[1];
    int32_t choices = field->each_choices ? field->each_choices[i % elements] : field->choices;
    actions[i] = choices ? shoal_random_integer(random, 0, choices)
                         : 1.25 * shoal_random_uniform(random, low, high);
  }
}

// Clears the sign of each NaN, and returns how many there are. IEEE 754 leaves the sign of a new
// NaN open: x86-64 sets it, and arm64 does not.
static size_t unsign_nans(void* values, shoal_dtype dtype, size_t count) {
  size_t found = 0;
  for (size_t i = 0; i < count; i++) {
    if (dtype == SHOAL_FLOAT32 && isnan(((float*)values)[i])) {
      ((float*)values)[i] = fabsf(((float*)values)[i]);
      found++;
    } else if (dtype == SHOAL_FLOAT64 && isnan(((double*)values)[i])) {
      ((double*)values)[i] = fabs(((double*)values)[i]);
      found++;
    }
  }
  return found;
}

// Does the same to a pool's state and results, and returns how many NaNs the observations have.
static size_t unsign_all_nans(shoal_pool* pool, const results* got) {
  const shoal_pool_spec* spec = shoal_pool_describe(pool);
  for (size_t i = 0; i < spec->num_columns; i++) {
    const shoal_field* field = &spec->layout.state[i];
    double column[NUM_ENVS];
    CHECK(got->rows * field_bytes(field) <= sizeof column);
    CHECK_OK(shoal_pool_read_column(pool, i, (shoal_array){0}, column, NULL));
    unsign_nans(column, field->dtype, got->rows * field_elements(field));
    CHECK_OK(shoal_pool_write_column(pool, i, column, NULL));
  }
  unsign_nans(got->out.reward, SHOAL_FLOAT32, got->rows);
  unsign_nans(got->out.reward64, SHOAL_FLOAT64, got->rows);
  const shoal_field* obs = &spec->layout.outputs[0];
  return unsign_nans(got->out.outputs[0], obs->dtype, got->rows * field_elements(obs));
}

static void absorb_results(uint64_t* digest, const results* got) {
  for (size_t i = 0; i < got->count; i++) {
    absorb(digest, got->arrays[i], got->rows * got->row_bytes[i]);
  }
}

static void absorb_snapshot(uint64_t* digest, shoal_pool* pool) {
  size_t size = shoal_snapshot_size(&pool->batch, shoal_pool_describe(pool)->num_envs);
  uint8_t* bytes = malloc(size);
  CHECK_OK(shoal_pool_snapshot(pool, (shoal_array){0}, bytes, NULL));
  absorb(digest, bytes, size);
  free(bytes);
}

// Plays a trajectory until as many episodes have ended as there are envs, and prints its digests.
static void play(trajectory plan) {
  enum { STEPS_PER_SNAPSHOT = 50 };
  shoal_option options[1 + MAX_CASE_OPTIONS] = {plan.file};
  size_t num_files = plan.file.name != NULL;
  memcpy(options + num_files, plan.env.options, sizeof plan.env.options);
  plan.desc.id = plan.env.id;
  plan.desc.allows_players = true;
  plan.desc.options = options;
  plan.desc.num_options = num_files + count_case_options(plan.env.options);
  shoal_pool* pool = NULL;
  shoal_error error;
  if (shoal_pool_create(&plan.desc, &pool, &error)) fail_at(error.message, plan.env.id, 0);

  const shoal_pool_spec* spec = shoal_pool_describe(pool);
  size_t rows = spec->num_envs;
  CHECK(rows > 0);
  results got;
  make_results(&got, pool, rows, false);
  shoal_seed seed = {7};
  shoal_reset_desc start = {.seed = &seed,
                            .options = plan.env.reset_options,
                            .num_options = count_case_options(plan.env.reset_options)};
  CHECK_OK(shoal_pool_reset(pool, &start, &got.out, NULL));

  size_t nans = plan.env.makes_nans ? unsign_all_nans(pool, &got) : 0;
  uint64_t timesteps = 0;
  uint64_t snapshots = 0;
  absorb_results(&timesteps, &got);
  shoal_random random = shoal_random_seeded((shoal_seed){1});
  double* actions = malloc(rows * field_elements(&spec->layout.action) * sizeof *actions);
  size_t episodes = 0;
  int steps = 0;
  for (; steps < plan.least_steps || episodes < rows; steps++) {
    draw_actions(&random, spec, actions);
    make_legal(spec, &got, actions);
    CHECK_OK(shoal_pool_step(pool, (shoal_array){actions, SHOAL_FLOAT64, rows}, (shoal_array){0},
                             &got.out, NULL));
    if (plan.env.makes_nans) nans += unsign_all_nans(pool, &got);
    absorb_results(&timesteps, &got);
    if (steps % STEPS_PER_SNAPSHOT == 0) absorb_snapshot(&snapshots, pool);
    for (size_t i = 0; i < rows; i++) episodes += got.out.terminated[i] | got.out.truncated[i];
  }
  CHECK(plan.env.makes_nans == (nans > 0));
  absorb_snapshot(&snapshots, pool);
  printf("%s, %s: %d steps, %zu episodes, timesteps %016llx, snapshots %016llx\n", plan.env.id,
         plan.env.label, steps, episodes, (unsigned long long)timesteps,
         (unsigned long long)snapshots);
  free(actions);
  free_results(&got);
  shoal_pool_destroy(pool);
}

// Returns a case's trajectory, with fewer envs and steps if the family is costly.
static trajectory plan_case(const family_cases* family, const test_case* own) {
  trajectory plan = {*own, {.num_envs = NUM_ENVS}, .least_steps = 1000};
  if (family->is_costly) {
    plan.desc = (shoal_pool_desc){.num_envs = 1, .max_episode_steps = 250};
    plan.least_steps = 300;
  }
  return plan;
}

// Plays each family's declared cases. `folder` holds the files that they name.
static void play_declared_cases(const char* folder) {
  for (size_t i = 0; family_cases_at(i); i++) {
    const family_cases* family = family_cases_at(i);
    for (const test_case* own = family->digested; own && own->id; own++) {
      trajectory plan = plan_case(family, own);
      char path[4096];
      if (own->file) {
        (void)snprintf(path, sizeof path, "%s/%s", folder, own->file);
        plan.file = (shoal_option){family->file_option, .text = path};
      }
      play(plan);
    }
  }
}

// Plays every id that needs neither a file nor Python, in both modes that reset.
static void play_every_self_contained_id(void) {
  enum { LONGEST_EPISODE = 4000 };
  for (size_t i = 0; shoal_listing_at(i); i++) {
    const shoal_listing* listing = shoal_listing_at(i);
    const family_cases* family = family_cases_find(listing->family);
    if (family->needs_python || family->file_option) continue;

    trajectory plan = plan_case(family, &(test_case){listing->id, .label = "next step"});
    if (!listing->max_episode_steps && !plan.desc.max_episode_steps) {
      plan.desc.max_episode_steps = LONGEST_EPISODE;
    }
    play(plan);
    plan.env.label = "same step";
    plan.desc.autoreset = SHOAL_SAME_STEP;
    play(plan);
  }
}

// Plays a robot on the widest build of our own physics, in each space, integrator and precision.
static void play_robots(void) {
  for (int kind = 0; kind < 8; kind++) {
    robot self = robot_compile(kind & 1, kind & 2);
    lanes_precision precision = kind & 4 ? LANES_FLOAT32 : LANES_FLOAT64;
    robot_run run =
        robot_play(&self, shoal_lanes_pipeline(self.model, precision, shoal_isa_widest()), 200, 0);
    uint64_t digest = 0;
    absorb(&digest, run.digests, sizeof run.digests);
    printf("robot %d: %016llx\n", kind, (unsigned long long)digest);
    shoal_lanes_free(self.model);
  }
}

static void draw_scenes(void) {
  enum { SIDE = 48 };
  static const render_pipeline* const pipelines[] = SHOAL_VARIANTS(shoal_render_pipeline);
  const render_pipeline* run = pipelines[shoal_isa_widest()];
  render_context* context = run->open(&(render_desc){SIDE, SIDE, MOST_SHAPES});
  CHECK(context);
  test_scene drawn;
  open_scenes(&drawn, 0);
  uint64_t digest = 0;
  for (int i = 0; i < 200; i++) {
    uint8_t rgb[SIDE * SIDE * 3];
    draw_scene(&drawn);
    run->draw(context, &drawn.scene, rgb);
    absorb(&digest, rgb, sizeof rgb);
  }
  printf("scenes: %016llx\n", (unsigned long long)digest);
  close_scenes(&drawn);
  run->close(context);
}

//-------------------------------------------- streams --------------------------------------------

typedef struct streams {
  shoal_random modern;
  shoal_legacy_random legacy;
} streams;

static double draw_uniform(streams* from) {
  return shoal_random_uniform(&from->modern, -3, 7);
}

static double draw_integer(streams* from) {
  return shoal_random_integer(&from->modern, -2000000000, 1000000000);
}

static double draw_shuffled(streams* from) {
  uint8_t digits[] = {0, 1, 2, 3, 4};
  shoal_random_shuffle(&from->modern, digits, COUNT(digits), 1);
  return digits[0] + 5 * (digits[1] + 5 * (digits[2] + 5 * digits[3]));
}

static double draw_normal(streams* from) {
  return shoal_random_normal(&from->modern);
}

// Draws from the normal's tail, the one rare branch that uses the C library's arithmetic.
static double draw_normal_tail(streams* from) {
  return shoal_draw_tail_(&from->modern);
}

static double draw_legacy_uniform(streams* from) {
  return shoal_legacy_uniform(&from->legacy, -3, 7);
}

static double draw_legacy_integer(streams* from) {
  return shoal_legacy_below(&from->legacy, 3000000000);
}

static double draw_legacy_normal(streams* from) {
  return shoal_legacy_normal(&from->legacy);
}

static shoal_lanes draw_angle(streams* from) {
  int exponent = shoal_random_integer(&from->modern, -30, 90);
  return shoal_splat(ldexp(shoal_random_uniform(&from->modern, -1, 1), exponent));
}

static double draw_sine(streams* from) {
  return SHOAL_LANE(shoal_sin(draw_angle(from)), 0);
}

static double draw_cosine(streams* from) {
  return SHOAL_LANE(shoal_cos(draw_angle(from)), 0);
}

static double draw_wrapped_angle(streams* from) {
  return SHOAL_LANE(shoal_wrap_angle(draw_angle(from)), 0);
}

static void draw_many(const char* name, double (*draw)(streams*)) {
  shoal_seed seed = {0xFEDCBA9876543210, 0x89ABCDEF};
  streams from = {shoal_random_seeded(seed)};
  shoal_legacy_seed(&from.legacy, seed);
  uint64_t digest = 0;
  for (int i = 0; i < NUM_DRAWS; i++) {
    double value = draw(&from);
    absorb(&digest, &value, sizeof value);
  }
  printf("%s: %d draws, %016llx\n", name, NUM_DRAWS, (unsigned long long)digest);
}

int main(int argc, char** argv) {
  if (argc != 2) {
    (void)fprintf(stderr, "usage: digests FOLDER_OF_ROMS\n");
    return 2;
  }
  draw_many("uniform", draw_uniform);
  draw_many("integer", draw_integer);
  draw_many("shuffled", draw_shuffled);
  draw_many("normal", draw_normal);
  draw_many("normal tail", draw_normal_tail);
  draw_many("legacy uniform", draw_legacy_uniform);
  draw_many("legacy integer", draw_legacy_integer);
  draw_many("legacy normal", draw_legacy_normal);
  draw_many("sine", draw_sine);
  draw_many("cosine", draw_cosine);
  draw_many("wrapped angle", draw_wrapped_angle);
  play_robots();
  draw_scenes();
  play_declared_cases(argv[1]);
  play_every_self_contained_id();
  return 0;
}
