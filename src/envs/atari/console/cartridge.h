// Cartridges: the ROM, and the bank-switching schemes that the games use.
//
// The CPU sees 4K of cartridge space. A larger ROM switches banks when the program reads or writes
// a hotspot, an address near the top of that space. Here the 4K is four slots that each map a 1K
// slice of the ROM, which covers every supported scheme:
//
//   F8, F6  two or four 4K banks; the hotspots are $1FF8 to $1FF9, or $1FF6 to $1FF9
//   E0      eight slices; $1FE0 to $1FF7 select those of three slots, and the last is fixed
//   FE      two 4K banks, selected by address bit 13
//
// The bottom of the space may hold the DPC's registers (dpc.h), or the Superchip's 128 bytes of
// RAM, written at $1000 and read at $1080. What lies between that and the hotspots is called plain
// ROM: reading it has no side effects, so it takes the fast path.

#ifndef SHOAL_ENVS_ATARI_CONSOLE_CARTRIDGE_H_
#define SHOAL_ENVS_ATARI_CONSOLE_CARTRIDGE_H_

#include "envs/atari/console/dpc.h"
#include "shoal/twister.h"
#include "shoal/types.h"

enum { ATARI_SLICE_BYTES = 1024, ATARI_BANK_BYTES = 4096, ATARI_MAX_ROM_BYTES = 16384 };

typedef enum atari_banking {
  ATARI_UNBANKED,
  ATARI_BANKING_F8_F6,
  ATARI_BANKING_E0,
  ATARI_BANKING_FE,
} atari_banking;

// The constant part of a cartridge.
typedef struct atari_rom {
  uint8_t bytes[ATARI_MAX_ROM_BYTES];
  atari_banking banking;
  bool has_ram;  // the Superchip's
  bool has_dpc;
  unsigned num_slices;  // 1K slices of program; a power of two
  unsigned plain_from;  // plain ROM is from this offset in the 4K space,
  unsigned plain_to;    // up to but not including this one
} atari_rom;

// The mutable part of a cartridge.
typedef struct atari_cartridge {
  atari_dpc dpc;
  uint8_t ram[128];
  uint8_t slices[4];  // the ROM slice that each slot maps
  uint8_t unused[4];
} atari_cartridge;

// Copies a ROM image and detects its bank-switching scheme, as ALE does.
shoal_status shoal_rom_load(atari_rom* rom, const uint8_t* image, size_t size, shoal_error* error);

// Selects the start-up bank, and fills the cartridge's RAM, if it has any, from `rng`.
void shoal_cartridge_reset(const atari_rom* rom, atari_cartridge* cartridge, shoal_twister* rng);

// Forces `slices` to a mapping that the scheme allows, since loaded state may be arbitrary bytes.
void shoal_cartridge_sanitize(const atari_rom* rom, atari_cartridge* cartridge);

// Returns the slice of the ROM that an address falls in.
static inline unsigned cartridge_slice(const atari_rom* rom, const atari_cartridge* cartridge,
                                       unsigned address) {
  unsigned slot = address / ATARI_SLICE_BYTES % 4;
  if (rom->banking == ATARI_BANKING_FE) return slot + (address & 0x2000 ? 0 : 4);
  return cartridge->slices[slot];
}

// Returns whether an address is in plain ROM.
static inline bool rom_is_plain(const atari_rom* rom, unsigned address) {
  return (address & 0x1FFF) - (0x1000 + rom->plain_from) < rom->plain_to - rom->plain_from;
}

// Read and write any cartridge address, with its side effects, such as bank switching.
uint8_t shoal_cartridge_read(const atari_rom* rom, atari_cartridge* cartridge, unsigned address,
                             int32_t now);
void shoal_cartridge_write(const atari_rom* rom, atari_cartridge* cartridge, unsigned address,
                           uint8_t value);

#endif  // SHOAL_ENVS_ATARI_CONSOLE_CARTRIDGE_H_
