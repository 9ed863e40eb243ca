#include "envs/atari/console/console.h"

#include <stdlib.h>

#include "envs/atari/console/bus.h"
#include "envs/atari/console/translator.h"

enum {
  RNG_SEED = 4753849,
  USUAL_FIRST_LINE = 34,
  USUAL_HEIGHT = 210,
  LONG_AGO = -1000000,  // in cycles; anything earlier has the same effect
};

//-------------------------------------------- frames ---------------------------------------------

// Returns a timestamp moved back `by` cycles, but no further than LONG_AGO.
static int32_t rewound(int32_t cycle, int32_t by) {
  return cycle < LONG_AGO + by ? LONG_AGO : cycle - by;
}

// Starts a frame on the other screen. The scanline on which the last frame ended becomes scanline
// 0, and every timestamp is rebased to it.
static void begin_frame(const atari_machine* machine, atari_console* console) {
  int32_t past = console->now - console->now % ATARI_LINE_CYCLES;
  console_rewind(console, past);
  console->frame_cycle = console->now;
  console->vsync_cycle = rewound(console->vsync_cycle, past);
  console->release_cycle = rewound(console->release_cycle, past);
  console->screen ^= 1;
  console->was_greyed = 0;

  atari_tia* tia = &console->tia;
  tia->hmove_cycle = rewound(tia->hmove_cycle, past);
  tia->drawn = atari_picture_start(&machine->picture);
  tia->starts_at_line_0 = 0;
  tia->has_lost_colour = machine->is_pal && console->had_odd_lines;
}

// Greys the rows that a suspended frame has not reached, as ALE does.
static void grey_the_rest(const atari_machine* machine, atari_console* console,
                          atari_screens* screens) {
  console->was_greyed = 1;
  int32_t first = console->now / ATARI_LINE_CYCLES - machine->picture.first_line;
  for (int32_t row = first > 0 ? first : 0; row < machine->picture.height; row++) {
    uint8_t* pixels = shoal_screens_get(screens, console->screen) + (size_t)row * ATARI_WIDTH;
    for (int x = 0; x < ATARI_WIDTH; x++) pixels[x] = (pixels[x] & 15) / 2;
    screens->changed_rows[row] = 1;
  }
}

// Forces into range the fields that the JIT's code trusts, since loaded state may be arbitrary
// bytes.
static void sanitize(const atari_rom* rom, atari_console* console) {
  console->now &= 0xFFFF;
  console->screen &= 1;
  console->riot.shift &= 15;
  console->cpu.carry &= 1;
  console->cpu.overflow &= 1;
  console->cpu.modes &= CPU_INTERRUPT | CPU_DECIMAL;
  if (console->riot.last_cycle - console->now >= riot_span(&console->riot) + 1) {
    console->riot.last_cycle = console->now;
  }
  if (console->release_cycle > console->now || console->release_cycle < LONG_AGO) {
    console->release_cycle = LONG_AGO;
  }
  shoal_cartridge_sanitize(rom, &console->cartridge);
}

void shoal_console_run(const atari_machine* machine, atari_console* console, atari_screens* screens,
                       const atari_inputs* inputs, bool needs_pixels) {
  sanitize(&machine->rom, console);
  if (!console->is_mid_frame) begin_frame(machine, console);

  atari_bus bus;
  shoal_bus_connect(&bus, machine, console, screens, inputs);
  bus.log = shoal_screens_begin_frame(screens, console->screen, &console->tia, needs_pixels);
  while (bus.instructions < ATARI_MAX_INSTRUCTIONS && !bus.has_ended && !console->cpu.is_jammed) {
    // the JIT stops before anything unusual, and always leaves the interpreter one instruction
    if (machine->translation) shoal_translation_run(machine->translation, &bus);
    shoal_cpu_step(&bus);
  }
  shoal_screens_end_frame(screens, console->screen, bus.log, &console->tia);

  console_bound_cycles(console);
  console->is_mid_frame = !bus.has_ended;
  if (bus.has_ended) console->had_odd_lines = console->now / ATARI_LINE_CYCLES & 1;
  if (!bus.has_ended && !console->was_greyed) grey_the_rest(machine, console, screens);
}

void shoal_console_reset(const atari_machine* machine, atari_console* console,
                         atari_screens* screens) {
  console->now = console->frame_cycle = console->vsync_cycle = console->release_cycle = 0;
  console->has_vsync = console->grounds_paddles = console->had_odd_lines = 0;
  console->riot = (atari_riot){0};
  riot_start_timer(&console->riot, 25 + shoal_twister_bits(&console->rng) % 75, 6, 0);
  console->tia = (atari_tia){.starts_at_line_0 = 1};
  shoal_screens_clear(screens);
  shoal_cartridge_reset(&machine->rom, &console->cartridge, &console->rng);

  // start at the reset vector
  uint8_t low = shoal_cartridge_read(&machine->rom, &console->cartridge, 0xFFFC, 0);
  uint8_t high = shoal_cartridge_read(&machine->rom, &console->cartridge, 0xFFFD, 0);
  console->cpu = (atari_cpu){.pc = (uint16_t)(high << 8 | low), .s = 0xFF, .nz = 1, .bus = high};
}

//-------------------------------------------- loading --------------------------------------------

// Powers the console on as ALE's loading does, and returns whether the game is PAL. It is if at
// least half of frames 30 to 59 have over 285 scanlines. What these frames leave in RAM stays
// there.
static bool load(const atari_machine* machine, atari_console* console, atari_screens* screens) {
  *console = (atari_console){.cartridge.dpc.random = 1};
  shoal_twister_seed(&console->rng, RNG_SEED);
  for (int i = 0; i < ATARI_RAM_BYTES; i++) {
    console->ram[i] = (uint8_t)shoal_twister_bits(&console->rng);
  }
  shoal_twister_bits(&console->rng);
  shoal_console_reset(machine, console, screens);

  unsigned difficulty = machine->properties.boots_at_difficulty_a ? 3 : 0;
  atari_inputs inputs = shoal_controllers_read(&machine->properties, 0, 0, difficulty);
  int long_frames = 0;
  for (int frame = 0; frame < 60; frame++) {
    shoal_console_run(machine, console, screens, &inputs, false);
    long_frames += frame >= 30 && console->now / ATARI_LINE_CYCLES > 285;
  }
  shoal_console_reset(machine, console, screens);
  return long_frames >= 15;
}

shoal_status shoal_machine_open(atari_machine* machine, shoal_isa isa, shoal_error* error) {
  static const atari_tia_chip* const chips[] = SHOAL_VARIANTS(shoal_tia);
  const atari_properties* properties = &machine->properties;
  atari_picture* picture = &machine->picture;
  picture->first_line = properties->first_line ? properties->first_line : USUAL_FIRST_LINE;
  picture->height = properties->height ? properties->height : USUAL_HEIGHT;
  picture->has_hmove_bars = !properties->has_no_hmove_blanks;
  shoal_tia_fill_tables(&picture->tables);
  machine->tia = chips[isa];
  machine->is_pal = false;
  machine->translation = isa == SHOAL_BASELINE ? NULL : shoal_translation_open(&machine->rom);

  struct trial {
    atari_screens screens;
    uint8_t pixels[2 * ATARI_MAX_HEIGHT * ATARI_WIDTH];
  }* trial = aligned_alloc(_Alignof(struct trial), sizeof *trial);
  if (!trial) return shoal_fail(error, SHOAL_NO_MEMORY, "out of memory for a console");
  shoal_screens_attach(&trial->screens, machine->tia, picture, trial->pixels);
  machine->is_pal = load(machine, &machine->loaded, &trial->screens);
  if (machine->is_pal && picture->height == USUAL_HEIGHT) picture->height = ATARI_MAX_HEIGHT;
  free(trial);
  return SHOAL_OK;
}

void shoal_machine_close(atari_machine* machine) {
  shoal_translation_close(machine->translation);
  machine->translation = NULL;
}
