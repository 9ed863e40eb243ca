// The bus: what each of the CPU's addresses leads to, for the length of one frame.

#ifndef SHOAL_ENVS_ATARI_CONSOLE_BUS_H_
#define SHOAL_ENVS_ATARI_CONSOLE_BUS_H_

#include "envs/atari/console/console.h"

// Address bits that pick the chip. With none of them, it is the TIA.
enum { BUS_CARTRIDGE = 0x1000, BUS_RIOT = 0x200, BUS_NOT_TIA = 0x80 };

typedef struct atari_bus {
  atari_console* console;
  const atari_rom* rom;
  atari_screens* screens;
  const atari_inputs* inputs;
  atari_access* log;     // where the next access to the TIA goes
  int32_t instructions;  // so far in this frame
  int32_t late_cycle;    // from here on, any write to the TIA ends the frame
  bool has_ended;
  bool is_pushing;            // the last access was a write, so WSYNC has no effect
  uint8_t ports[4];           // the RIOT's first four registers
  int32_t input_cycles[8];    // bit 7 of the TIA's last eight registers is set after this
  uint32_t slice_starts[16];  // in the ROM, by address bits 10 to 13
} atari_bus;

// Fills in all but the log.
void shoal_bus_connect(atari_bus* bus, const atari_machine* machine, atari_console* console,
                       atari_screens* screens, const atari_inputs* inputs);

// These serve every address but RAM's.
uint8_t shoal_bus_read_chip(atari_bus* bus, unsigned address);
void shoal_bus_write_chip(atari_bus* bus, unsigned address, uint8_t value);

static inline bool bus_is_ram(unsigned address) {
  return (address & (BUS_CARTRIDGE | BUS_RIOT | BUS_NOT_TIA)) == BUS_NOT_TIA;
}

static inline bool bus_is_tia(unsigned address) {
  return !(address & (BUS_CARTRIDGE | BUS_NOT_TIA));
}

static inline size_t bus_rom_offset(const atari_bus* bus, unsigned address) {
  return bus->slice_starts[address / ATARI_SLICE_BYTES % 16] + address % ATARI_SLICE_BYTES;
}

static inline uint8_t bus_read(atari_bus* bus, unsigned address) {
  uint8_t value = 0;
  if (rom_is_plain(bus->rom, address)) {
    value = bus->rom->bytes[bus_rom_offset(bus, address)];
  } else {
    value = bus_is_ram(address) ? bus->console->ram[address % ATARI_RAM_BYTES]
                                : shoal_bus_read_chip(bus, address);
  }
  return bus->console->cpu.bus = value;
}

static inline void bus_write(atari_bus* bus, unsigned address, uint8_t value) {
  if (bus_is_ram(address)) {
    bus->console->ram[address % ATARI_RAM_BYTES] = value;
  } else {
    shoal_bus_write_chip(bus, address, value);
  }
  bus->console->cpu.bus = value;
}

// Puts the clock back, along with the chips that measure long intervals.
static inline void console_rewind(atari_console* console, int32_t cycles) {
  console->now -= cycles;
  riot_rewind(&console->riot, cycles);
  console->cartridge.dpc.music_cycle -= cycles;
}

// A frame that never writes to the TIA has no end. Far below the picture all pairs of lines are
// alike, so dropping some keeps the time within the log's 16 bits and changes nothing.
static inline void console_fold_time(atari_console* console) {
  int32_t excess = console->now - 50000;
  if (excess > 0) console_rewind(console, excess - excess % (2 * ATARI_LINE_CYCLES));
}

#endif  // SHOAL_ENVS_ATARI_CONSOLE_BUS_H_
