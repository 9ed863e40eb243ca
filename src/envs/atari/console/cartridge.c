#include "envs/atari/console/cartridge.h"

#include <string.h>

enum { RAM_BYTES = 128, DPC_PROGRAM_BYTES = 2 * ATARI_BANK_BYTES };

//------------------------------------------ detection --------------------------------------------

// Returns whether the image contains any of `num_runs` byte strings, each `length` bytes long and
// packed in `runs`.
static bool contains_any(const uint8_t* image, size_t size, const char* runs, size_t num_runs,
                         size_t length) {
  for (size_t i = 0; i < num_runs; i++) {
    if (memmem(image, size, runs + i * length, length)) return true;
  }
  return false;
}

// Detects Superchip RAM. It hides the first 256 bytes of every bank, so the image has filler there.
static bool leaves_room_for_ram(const uint8_t* image, size_t size) {
  for (size_t bank = 0; bank < size; bank += ATARI_BANK_BYTES) {
    if (memcmp(image + bank, image + bank + 1, 2 * RAM_BYTES - 1) != 0) return false;
  }
  return true;
}

// Detects an 8K image's bank-switching scheme, by instructions that only one scheme's games have.
static atari_banking detect_8k(const uint8_t* image, size_t size) {
  static const char e0_signatures[] =
      "\x8D\xE0\x1F\x8D\xE0\x5F\x8D\xE9\xFF\xAD\xE9\xFF\xAD\xED\xFF\xAD\xF3\xBF";
  static const char fe_signatures[] =
      "\x20\x00\xD0\xC6\xC5\x20\xC3\xF8\xA5\x82\xD0\xFB\x20\x73\xFE\x20\x00\xF0\x84\xD6";
  if (memcmp(image, image + size / 2, size / 2) == 0) return ATARI_UNBANKED;
  if (contains_any(image, size, e0_signatures, 6, 3)) return ATARI_BANKING_E0;
  return contains_any(image, size, fe_signatures, 4, 5) ? ATARI_BANKING_FE : ATARI_BANKING_F8_F6;
}

shoal_status shoal_rom_load(atari_rom* rom, const uint8_t* image, size_t size, shoal_error* error) {
  *rom = (atari_rom){.has_dpc = size == 10240 || size == 10495 || size == 10496};
  if (size != 2048 && size != 4096 && size != 8192 && size != 16384 && !rom->has_dpc) {
    return shoal_fail(error, SHOAL_BAD_VALUE, "no supported cartridge has %zu bytes", size);
  }
  memcpy(rom->bytes, image, size);
  if (size == 2048) memcpy(rom->bytes + size, image, size);

  size_t program_bytes = rom->has_dpc ? DPC_PROGRAM_BYTES : size;
  if (program_bytes > ATARI_BANK_BYTES) {
    rom->has_ram = !rom->has_dpc && leaves_room_for_ram(image, size);
    rom->banking = size == 8192 && !rom->has_ram ? detect_8k(image, size) : ATARI_BANKING_F8_F6;
  }
  rom->num_slices = rom->banking ? (unsigned)(program_bytes / ATARI_SLICE_BYTES) : 4;

  rom->plain_from = rom->has_ram ? 2 * RAM_BYTES : rom->has_dpc ? 0x80 : 0;
  rom->plain_to = ATARI_BANK_BYTES;
  if (rom->banking == ATARI_BANKING_F8_F6) rom->plain_to = rom->has_dpc ? 0xFC0 : 0xFF6;
  if (rom->banking == ATARI_BANKING_E0) rom->plain_to = 0xFE0;
  return SHOAL_OK;
}

//------------------------------------------- accesses --------------------------------------------

static void select_bank(atari_cartridge* cartridge, unsigned bank) {
  for (unsigned slot = 0; slot < 4; slot++) cartridge->slices[slot] = (uint8_t)(4 * bank + slot);
}

void shoal_cartridge_reset(const atari_rom* rom, atari_cartridge* cartridge, shoal_twister* rng) {
  for (int i = 0; rom->has_ram && i < RAM_BYTES; i++) {
    cartridge->ram[i] = (uint8_t)shoal_twister_bits(rng);
  }
  select_bank(cartridge, rom->num_slices == 8);
  cartridge->dpc.music_cycle = 0;
  cartridge->dpc.music_fraction = 0;
}

void shoal_cartridge_sanitize(const atari_rom* rom, atari_cartridge* cartridge) {
  for (int slot = 0; slot < 3; slot++) cartridge->slices[slot] &= rom->num_slices - 1;
  cartridge->slices[3] = 7;
  if (rom->banking != ATARI_BANKING_E0) select_bank(cartridge, cartridge->slices[0] / 4);
}

// Switches banks if `offset`, in the cartridge's 4K, is a hotspot.
static void switch_banks(const atari_rom* rom, atari_cartridge* cartridge, unsigned offset) {
  if (rom->banking == ATARI_BANKING_F8_F6) {
    unsigned num_banks = rom->num_slices / 4;
    unsigned bank = offset - (0xFFA - num_banks);
    if (bank < num_banks) select_bank(cartridge, bank);
  } else if (rom->banking == ATARI_BANKING_E0 && offset >= 0xFE0 && offset < 0xFF8) {
    cartridge->slices[offset >> 3 & 3] = offset & 7;
  }
}

uint8_t shoal_cartridge_read(const atari_rom* rom, atari_cartridge* cartridge, unsigned address,
                             int32_t now) {
  unsigned offset = address % ATARI_BANK_BYTES;
  if (rom->has_dpc && !rom_is_plain(rom, address)) {
    dpc_clock_random(&cartridge->dpc);
    if (offset < 0x40) {
      return shoal_dpc_read(&cartridge->dpc, rom->bytes + DPC_PROGRAM_BYTES, offset, now);
    }
  }
  if (rom->has_ram && offset / RAM_BYTES == 1) return cartridge->ram[offset % RAM_BYTES];
  switch_banks(rom, cartridge, offset);
  return rom->bytes[cartridge_slice(rom, cartridge, address) * ATARI_SLICE_BYTES +
                    offset % ATARI_SLICE_BYTES];
}

void shoal_cartridge_write(const atari_rom* rom, atari_cartridge* cartridge, unsigned address,
                           uint8_t value) {
  unsigned offset = address % ATARI_BANK_BYTES;
  if (rom->has_dpc) {
    dpc_clock_random(&cartridge->dpc);
    shoal_dpc_write(&cartridge->dpc, offset, value);
  }
  if (rom->has_ram && offset < RAM_BYTES) cartridge->ram[offset] = value;
  switch_banks(rom, cartridge, offset);
}
