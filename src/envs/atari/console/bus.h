// The system bus, which routes each CPU read and write to a chip by its address.
//
// The 6507 has 13 address lines, and only three of them select the chip, so the small chips are
// mirrored many times:
//
//   A12  A9  A7
//   1    x   x   the cartridge
//   0    x   0   the TIA
//   0    0   1   the 128 bytes of RAM, which both the zero page and the stack map to
//   0    1   1   the RIOT's ports and timer
//
// An atari_bus lasts for one frame and is not part of the state. RAM and plain ROM are read inline.
// TIA accesses are appended to a log (see tia.h), and only the effects that the CPU sees at once
// are handled here: the WSYNC halt, the end of the frame at VSYNC, and the paddles' capacitors.

#ifndef SHOAL_ENVS_ATARI_CONSOLE_BUS_H_
#define SHOAL_ENVS_ATARI_CONSOLE_BUS_H_

#include "envs/atari/console/console.h"

// The address bits that select a chip: A12, A9 and A7.
enum { BUS_CARTRIDGE = 0x1000, BUS_RIOT = 0x200, BUS_NOT_TIA = 0x80 };

typedef struct atari_bus {
  atari_console* console;
  const atari_rom* rom;
  atari_screens* screens;
  const atari_inputs* inputs;
  atari_access* log;          // the next free entry of the TIA log
  int32_t instructions;       // executed so far in this frame
  int32_t late_cycle;         // from this cycle on, any TIA write ends the frame
  bool has_ended;             // the frame is complete
  bool is_pushing;            // the previous access was a write too, so WSYNC does not halt
  uint8_t ports[4];           // SWCHA, SWACNT, SWCHB and SWBCNT
  int32_t input_cycles[8];    // after this cycle, TIA input i (INPT0 to INPT5) reads 1
  uint32_t slice_starts[16];  // the ROM offset of the mapped 1K slice, by address bits 10 to 13
} atari_bus;

// Sets up the bus for one frame. The caller must then set `log`.
void shoal_bus_connect(atari_bus* bus, const atari_machine* machine, atari_console* console,
                       atari_screens* screens, const atari_inputs* inputs);

// The slow paths of bus_read and bus_write, for any address outside RAM.
uint8_t shoal_bus_read_chip(atari_bus* bus, unsigned address);
void shoal_bus_write_chip(atari_bus* bus, unsigned address, uint8_t value);

static inline bool bus_is_ram(unsigned address) {
  return (address & (BUS_CARTRIDGE | BUS_RIOT | BUS_NOT_TIA)) == BUS_NOT_TIA;
}

static inline bool bus_is_tia(unsigned address) {
  return !(address & (BUS_CARTRIDGE | BUS_NOT_TIA));
}

// Returns the ROM offset that a cartridge address maps to in the current banks.
static inline size_t bus_rom_offset(const atari_bus* bus, unsigned address) {
  return bus->slice_starts[address / ATARI_SLICE_BYTES % 16] + address % ATARI_SLICE_BYTES;
}

// Reads a byte. Every access also leaves its byte on the data bus, where a TIA read can see it.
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

// Subtracts `cycles` from the cycle counter, and from the timestamps of the RIOT and the DPC.
static inline void console_rewind(atari_console* console, int32_t cycles) {
  console->now -= cycles;
  riot_rewind(&console->riot, cycles);
  console->cartridge.dpc.music_cycle -= cycles;
}

// Keeps the cycle counter within the 16 bits that the TIA log has for it. A frame that never writes
// to the TIA has no end. Far below the picture all pairs of scanlines are alike, so dropping whole
// pairs changes nothing.
static inline void console_bound_cycles(atari_console* console) {
  int32_t excess = console->now - 50000;
  if (excess > 0) console_rewind(console, excess - excess % (2 * ATARI_LINE_CYCLES));
}

#endif  // SHOAL_ENVS_ATARI_CONSOLE_BUS_H_
