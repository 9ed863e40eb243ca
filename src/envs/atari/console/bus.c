#include "envs/atari/console/bus.h"

enum { NTSC_MAX_LINES = 291, PAL_MAX_LINES = 343, FIRST_INPUT = 8, STACK_PAGE = 0x100 };

// Values of `input_cycles` for an input that always or never reads 1.
enum { ALWAYS = -1, NEVER = INT32_MAX };

// Refreshes `slice_starts`, after the banks may have switched.
static void map_slices(atari_bus* bus) {
  // the cartridge is at the indices with address bit 12 set
  for (unsigned i = 0; i < 8; i++) {
    unsigned index = (i & 4) << 1 | 4 | (i & 3);
    unsigned slice = cartridge_slice(bus->rom, &bus->console->cartridge, index * ATARI_SLICE_BYTES);
    bus->slice_starts[index] = slice * ATARI_SLICE_BYTES;
  }
}

// Computes the cycle after which each paddle's input reads 1, because its capacitor has charged.
// ALE ignores a charge that was complete before the frame began.
static void update_paddle_cycles(atari_bus* bus) {
  const atari_console* console = bus->console;
  for (int i = 0; i < 4; i++) {
    int32_t resistance = bus->inputs->resistances[i];
    int32_t charged = console->release_cycle + resistance * 119 / 6250;
    bool charges = resistance > 0 && !console->grounds_paddles && charged >= console->frame_cycle;
    bus->input_cycles[i] = resistance == 0 ? ALWAYS : charges ? charged : NEVER;
  }
}

void shoal_bus_connect(atari_bus* bus, const atari_machine* machine, atari_console* console,
                       atari_screens* screens, const atari_inputs* inputs) {
  *bus = (atari_bus){
      console,
      &machine->rom,
      screens,
      inputs,
      .late_cycle = (machine->is_pal ? PAL_MAX_LINES : NTSC_MAX_LINES) * ATARI_LINE_CYCLES,
      .ports = {inputs->swcha, console->riot.swacnt, inputs->swchb, 0},
      .input_cycles = {[4] = inputs->fires[0] ? NEVER : ALWAYS,
                       inputs->fires[1] ? NEVER : ALWAYS,
                       NEVER,
                       NEVER}};
  map_slices(bus);
  update_paddle_cycles(bus);
}

//--------------------------------------------- TIA -----------------------------------------------

static void log_access(atari_bus* bus, unsigned address, uint8_t value) {
  console_bound_cycles(bus->console);
  *bus->log++ = (uint32_t)bus->console->now << 16 | address << 8 | value;
}

// Reads a collision register or an input. The TIA drives only the top two bits, and the rest keep
// the last value on the data bus.
static uint8_t read_tia(atari_bus* bus, unsigned address) {
  log_access(bus, TIA_READ, 0);
  unsigned driven = address < FIRST_INPUT
                        ? shoal_screens_collisions(bus->screens, bus->log) >> 2 * address & 3
                        : 2U * (bus->console->now > bus->input_cycles[address - FIRST_INPUT]);
  return (uint8_t)(driven << 6 | (bus->console->cpu.bus & 0x3F));
}

// Logs a TIA write, and applies the effects that the CPU sees at once.
static void write_tia(atari_bus* bus, unsigned address, uint8_t value) {
  atari_console* console = bus->console;
  // another access can follow within three cycles after a push, or in code outside the cartridge
  bool is_unfiltered = address & STACK_PAGE || !(console->cpu.pc & BUS_CARTRIDGE);
  address %= TIA_UNFILTERED;
  log_access(bus, address + (is_unfiltered ? TIA_UNFILTERED : 0), value);
  bus->has_ended |= console->now >= bus->late_cycle;

  // WSYNC halts the CPU until the next scanline; VSYNC ends the frame if it was on for a whole one
  if (address == TIA_WSYNC && !bus->is_pushing) {
    console->now += ATARI_LINE_CYCLES - 1;
    console->now -= console->now % ATARI_LINE_CYCLES;
  } else if (address == TIA_VSYNC && value & 2) {
    console->has_vsync = 1;
    console->vsync_cycle = console->now;
  } else if (address == TIA_VSYNC) {
    if (!console->has_vsync || console->now - console->vsync_cycle < ATARI_LINE_CYCLES) return;
    console->has_vsync = 0;
    bus->has_ended = true;
  } else if (address == TIA_VBLANK && console->grounds_paddles != value >> 7) {
    if (console->grounds_paddles) console->release_cycle = console->now;
    console->grounds_paddles = value >> 7;
    update_paddle_cycles(bus);
  }
}

//-------------------------------------------- chips ----------------------------------------------

uint8_t shoal_bus_read_chip(atari_bus* bus, unsigned address) {
  atari_console* console = bus->console;
  if (bus_is_tia(address)) return read_tia(bus, address & 15);
  if (address & BUS_CARTRIDGE) {
    uint8_t value = shoal_cartridge_read(bus->rom, &console->cartridge, address, console->now);
    if (address % ATARI_BANK_BYTES >= bus->rom->plain_to) map_slices(bus);
    return value;
  }
  if (!(address & RIOT_INTIM)) return bus->ports[address & 3];
  return address & 1 ? riot_read_flag(&console->riot, console->now)
                     : riot_read_timer(&console->riot, console->now);
}

void shoal_bus_write_chip(atari_bus* bus, unsigned address, uint8_t value) {
  atari_console* console = bus->console;
  if (bus_is_tia(address)) {
    write_tia(bus, address, value);
  } else if (address & BUS_CARTRIDGE) {
    shoal_cartridge_write(bus->rom, &console->cartridge, address, value);
    if (address % ATARI_BANK_BYTES >= bus->rom->plain_to) map_slices(bus);
  } else {
    riot_write(&console->riot, address, value, console->now);
    bus->ports[RIOT_SWACNT] = console->riot.swacnt;
  }
}
