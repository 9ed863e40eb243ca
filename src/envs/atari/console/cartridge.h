// Cartridges: the ROM, and the kinds of bank switching that the games use.
//
// The CPU sees 4K, as four slots that each hold a 1K slice of the ROM. Most of it is plain memory.
// The rest is hot: at the top an access switches banks, and at the bottom it reaches RAM or the
// DPC.

#ifndef SHOAL_ENVS_ATARI_CONSOLE_CARTRIDGE_H_
#define SHOAL_ENVS_ATARI_CONSOLE_CARTRIDGE_H_

#include "envs/atari/console/dpc.h"
#include "shoal/twister.h"
#include "shoal/types.h"

enum { ATARI_SLICE_BYTES = 1024, ATARI_BANK_BYTES = 4096, ATARI_MAX_ROM_BYTES = 16384 };

typedef enum atari_banking {
  ATARI_UNBANKED,
  ATARI_WHOLE_BANKS,  // F8 and F6
  ATARI_SLICES,       // E0
  ATARI_BY_ADDRESS,   // FE: address bit 13 picks the bank
} atari_banking;

typedef struct atari_rom {
  uint8_t bytes[ATARI_MAX_ROM_BYTES];
  atari_banking banking;
  bool has_ram;
  bool has_dpc;
  unsigned num_slices;  // a power of two
  unsigned plain_from;  // the offsets between the two hot parts
  unsigned plain_to;
} atari_rom;

typedef struct atari_cartridge {
  atari_dpc dpc;
  uint8_t ram[128];
  uint8_t slices[4];  // by slot
  uint8_t unused[4];
} atari_cartridge;

// Works out what kind of cartridge an image is for, as ALE does.
shoal_status shoal_rom_load(atari_rom* rom, const uint8_t* image, size_t size, shoal_error* error);

void shoal_cartridge_reset(const atari_rom* rom, atari_cartridge* cartridge, shoal_twister* noise);

// Turns any slices into ones that this kind of cartridge could have.
void shoal_cartridge_make_safe(const atari_rom* rom, atari_cartridge* cartridge);

// Returns the slice of the ROM that an address falls in.
static inline unsigned cartridge_slice(const atari_rom* rom, const atari_cartridge* cartridge,
                                       unsigned address) {
  unsigned slot = address / ATARI_SLICE_BYTES % 4;
  if (rom->banking == ATARI_BY_ADDRESS) return slot + (address & 0x2000 ? 0 : 4);
  return cartridge->slices[slot];
}

static inline bool rom_is_plain(const atari_rom* rom, unsigned address) {
  return (address & 0x1FFF) - (0x1000 + rom->plain_from) < rom->plain_to - rom->plain_from;
}

// These take any address in the cartridge, and may switch banks.
uint8_t shoal_cartridge_read(const atari_rom* rom, atari_cartridge* cartridge, unsigned address,
                             int32_t now);
void shoal_cartridge_write(const atari_rom* rom, atari_cartridge* cartridge, unsigned address,
                           uint8_t value);

#endif  // SHOAL_ENVS_ATARI_CONSOLE_CARTRIDGE_H_
