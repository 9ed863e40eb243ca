// Fuzzes the console with random ROMs and random state. The translator and the widest instruction
// set must match the interpreter and the baseline, and the sanitizers must find nothing.

#include <unistd.h>

#include "engine/pool/pool_internal.h"
#include "engine/results.h"

enum { NUM_ENVS = 2, MAX_ROM_BYTES = 16384, BANK_BYTES = 4096 };

static char rom_path[] = "/tmp/shoal-rom-XXXXXX";

static void fill(shoal_random* random, uint8_t* bytes, size_t size) {
  for (size_t i = 0; i < size; i++) bytes[i] = (uint8_t)shoal_random_bits(random);
}

static void save_rom(const uint8_t* rom, size_t size) {
  FILE* file = fopen(rom_path, "wb");
  CHECK(file != NULL && fwrite(rom, 1, size, file) == size && fclose(file) == 0);
}

// Makes a random ROM for any kind of cartridge, with few JAM opcodes and many writes to the TIA.
static void write_rom(shoal_random* random, size_t kind) {
  static const struct {
    size_t size;
    const char* mark;
    bool has_ram;
  } kinds[] = {{2048},
               {4096},
               {8192},
               {8192, "\x8D\xE0\x1F"},
               {8192, "\xD0\xFB\x20\x73\xFE"},
               {8192, .has_ram = true},
               {10240},
               {16384},
               {16384, .has_ram = true}};
  kind %= sizeof kinds / sizeof *kinds;
  uint8_t rom[MAX_ROM_BYTES];
  fill(random, rom, sizeof rom);
  for (size_t i = 0; i < sizeof rom; i++) {
    if ((rom[i] & 15) == 2 && draw_below(random, 200)) rom[i] = 0x85;
    if (kinds[kind].has_ram && i % BANK_BYTES < 256) rom[i] = 0;
    if (i % (BANK_BYTES / 2) == 0x7FD) rom[i] |= 0x10;  // keeps the reset vector in the ROM
  }
  if (kinds[kind].mark) memcpy(rom + 500, kinds[kind].mark, strlen(kinds[kind].mark));
  save_rom(rom, kinds[kind].size);
}

static shoal_pool* open_pool(const char* preset, const char* isa) {
  shoal_option options[] = {{"rom", .text = rom_path}, {"_any_rom", 1}, {"preset", .text = preset}};
  if (isa) setenv("SHOAL_ISA", isa, 1);
  shoal_pool* pool = make_pool((shoal_pool_desc){
      "ALE/Tetris-v5", .num_envs = NUM_ENVS, .options = options, .num_options = preset ? 3 : 2});
  unsetenv("SHOAL_ISA");
  return pool;
}

// Checks that the pools' states are the same, and then corrupts one byte in `rarity` of both.
static void compare_and_spoil(shoal_pool* pools[2], shoal_random* random, size_t rarity) {
  const shoal_pool_spec* spec = shoal_pool_describe(pools[0]);
  for (size_t column = 0; column < spec->num_columns; column++) {
    size_t size = NUM_ENVS * field_bytes(&spec->layout.state[column]);
    CHECK(size > 0);
    uint8_t* rows = malloc(2 * size);
    CHECK(rows != NULL);
    for (size_t i = 0; i < 2; i++) {
      CHECK_OK(shoal_pool_read_column(pools[i], column, (shoal_array){0}, rows + i * size, NULL));
    }
    CHECK(same_bytes(rows, rows + size, size));
    for (size_t at = 0; rarity && at < size; at += 1 + draw_below(random, rarity))
      fill(random, rows + at, 1);
    for (size_t i = 0; i < 2; i++) CHECK_OK(shoal_pool_write_column(pools[i], column, rows, NULL));
    free(rows);
  }
}

static void run_trial(size_t trial) {
  static const char* const presets[] = {NULL, "envpool", "gymnasium", "ale", "sb3"};
  static const size_t rarities[] = {0, 0, 0, 0, 200, 200, 20, 20, 1, 1};
  shoal_random random = shoal_random_seeded((shoal_seed){trial});
  write_rom(&random, trial);
  shoal_pool* pools[2] = {open_pool(presets[trial % 5], NULL),
                          open_pool(presets[trial % 5], "baseline")};
  results got[2];
  for (size_t i = 0; i < 2; i++) {
    make_results(&got[i], pools[i], NUM_ENVS, false);
    CHECK_OK(shoal_pool_reset(pools[i], &(shoal_reset_desc){.seed = &(shoal_seed){trial}},
                              &got[i].out, NULL));
  }

  for (size_t step = 0; step < sizeof rarities / sizeof *rarities; step++) {
    compare_and_spoil(pools, &random, rarities[step]);
    int32_t actions[NUM_ENVS] = {(int32_t)draw_below(&random, 5), (int32_t)draw_below(&random, 5)};
    for (size_t i = 0; i < 2; i++) {
      CHECK_OK(shoal_pool_step(pools[i], (shoal_array){actions, SHOAL_INT32, NUM_ENVS},
                               (shoal_array){0}, &got[i].out, NULL));
    }
    for (size_t env = 0; env < NUM_ENVS; env++) CHECK(same_row(&got[0], env, &got[1], env));
  }
  for (size_t i = 0; i < 2; i++) {
    shoal_pool_destroy(pools[i]);
    free_results(&got[i]);
  }
}

static void test_a_c_caller_must_name_the_right_rom(void) {
  shoal_pool* pool = NULL;
  shoal_pool_desc desc = {"Pong-v5"};
  CHECK_FAILS(shoal_pool_create(&desc, &pool, &error), SHOAL_BAD_VALUE, "the path of pong.bin");
  desc.options = &(shoal_option){"rom", .text = rom_path};
  desc.num_options = 1;
  CHECK_FAILS(shoal_pool_create(&desc, &pool, &error), SHOAL_BAD_VALUE, "is not ale-py's pong.bin");
}

// Each preset gets two trials. Under ThreadSanitizer, which is 25 times slower, it gets one.
#ifdef __SANITIZE_THREAD__
enum { USUAL_TRIALS = 5 };
#else
enum { USUAL_TRIALS = 10 };
#endif

// The optional argument is the number of trials.
int main(int argc, char** argv) {
  int file = mkstemp(rom_path);
  CHECK(file >= 0 && close(file) == 0);
  size_t trials = argc > 1 ? strtoul(argv[1], NULL, 10) : USUAL_TRIALS;
  for (size_t trial = 0; trial < trials; trial++) run_trial(trial);
  test_a_c_caller_must_name_the_right_rom();
  CHECK(unlink(rom_path) == 0);
  return 0;
}
