// Emits the code for an instruction's memory accesses.
//
// An address that is known only at run time is computed in ECX. The chip that it most likely
// selects is handled on the hot path, and any other on the cold path.

#include "envs/atari/translator/emitter.h"

enum { CHIP_BITS = BUS_CARTRIDGE | BUS_RIOT };

// Returns the byte of RAM at a constant address.
static x86_operand ram_at(unsigned address) {
  return at(CONSOLE, offsetof(atari_console, ram) + address % ATARI_RAM_BYTES);
}

// Returns the byte of RAM at `offset` from the address in a register. Their sum must be from 0x80
// to 0xFF.
static x86_operand ram_by(x86_register address, int offset) {
  return at_index(CONSOLE, address, 0, (int)offsetof(atari_console, ram) - BUS_NOT_TIA + offset);
}

// Returns whether the effective address is a constant.
static bool is_fixed(const atari_emitter* emitter) {
  return emitter->mode == MODE_ZP || emitter->mode == MODE_ABS;
}

static bool is_in_zero_page(const atari_emitter* emitter) {
  return emitter->mode == MODE_ZPX || emitter->mode == MODE_ZPY;
}

static bool is_indirect(const atari_emitter* emitter) {
  return emitter->mode == MODE_IZX || emitter->mode == MODE_IZY;
}

static x86_register index_of(const atari_emitter* emitter) {
  return emitter->mode == MODE_ZPX || emitter->mode == MODE_IZX || emitter->mode == MODE_ABX
             ? REG_X
             : REG_Y;
}

// Returns an operand whose address, loaded with LEA, is the clock at the end of the instruction.
static x86_operand clock_at_end(const atari_emitter* emitter) {
  return at(CLOCK, emitter->pending + emitter->cost);
}

// Patches the jump that ends at `jump_end`, so that it goes to the next code to be emitted.
static void patch_jump(const x86_code* code, uint8_t* jump_end) {
  x86_bytes(&(x86_code){jump_end - 4}, code->next - jump_end, 4);
}

//------------------------------------------ addresses --------------------------------------------

// Emits code that puts the effective address in ECX, perhaps with a carry in bit 16. Returns false
// for a (zero page),Y pointer that is not wholly in RAM.
static bool emit_address(atari_emitter* emitter) {
  x86_code* code = &emitter->code;
  if (emitter->mode == MODE_IZY) {
    if (!bus_is_ram(emitter->operand) || emitter->operand == 0xFF) return false;
    x86_load(code, WORD, RCX, ram_at(emitter->operand));
    x86_alu(code, DWORD, ADD, RCX, in(REG_Y));
  } else if (is_fixed(emitter)) {
    x86_set(code, DWORD, in(RCX), (int32_t)emitter->operand);
  } else {
    x86_lea(code, DWORD, RCX, at(index_of(emitter), emitter->operand));
    if (emitter->mode < MODE_ABS) x86_load(code, BYTE, RCX, in(RCX));
  }

  if (emitter->mode == MODE_IZX) {
    x86_lea(code, DWORD, RAX, at(RCX, -BUS_NOT_TIA));
    x86_alu_immediate(code, DWORD, CMP, in(RAX), ATARI_RAM_BYTES - 1);
    emit_exit_if(emitter, IF_NOT_BELOW);
    x86_load(code, WORD, RCX, ram_by(RCX, 0));
  }
  return true;
}

// Emits code that puts a read's page-crossing penalty in EDX, in clock units. Returns false if the
// read cannot cross a page.
static bool emit_page_crossing(atari_emitter* emitter) {
  x86_code* code = &emitter->code;
  if (emitter->mode == MODE_IZY) {
    x86_load(code, BYTE, RDX, ram_at(emitter->operand));
    x86_alu(code, DWORD, ADD, RDX, in(REG_Y));
  } else if ((emitter->mode == MODE_ABX || emitter->mode == MODE_ABY) && emitter->operand & 0xFF) {
    x86_lea(code, DWORD, RDX, at(index_of(emitter), emitter->operand & 0xFF));
  } else {
    return false;
  }
  x86_alu_immediate(code, DWORD, AND, in(RDX), 0x100);
  x86_shift_by(code, DWORD, SHL, in(RDX), 8);
  return true;
}

// Emits a jump to `otherwise` unless the address in ECX is in RAM, and returns the operand for that
// byte. Clobbers EAX.
static x86_operand emit_expect_ram(atari_emitter* emitter, const uint8_t* otherwise) {
  x86_code* code = &emitter->code;
  if (is_in_zero_page(emitter)) {
    x86_test(code, BYTE, in(RCX), BUS_NOT_TIA);
    x86_jump(code, IF_ZERO, otherwise);
    return ram_by(RCX, 0);
  }
  x86_load(code, DWORD, RAX, in(RCX));
  x86_alu_immediate(code, DWORD, AND, in(RAX), CHIP_BITS | BUS_NOT_TIA);
  x86_alu_immediate(code, DWORD, CMP, in(RAX), BUS_NOT_TIA);
  x86_jump(code, IF_NOT_ZERO, otherwise);
  x86_load(code, BYTE, RAX, in(RCX));
  return ram_by(RAX, 0);
}

// As emit_expect_ram, for plain ROM. It may also clobber ECX, but only if the jump is not taken.
static x86_operand emit_expect_rom(atari_emitter* emitter, const uint8_t* otherwise) {
  x86_code* code = &emitter->code;
  const atari_rom* rom = emitter->rom;
  x86_lea(code, DWORD, RAX, at(RCX, -(int64_t)(BUS_CARTRIDGE + rom->plain_from)));
  x86_alu_immediate(code, DWORD, AND, in(RAX), 0x1FFF);
  x86_alu_immediate(code, DWORD, CMP, in(RAX), (int32_t)(rom->plain_to - rom->plain_from));
  x86_jump(code, IF_NOT_BELOW, otherwise);
  if (emitter_knows_bank(emitter)) {
    return at_index(TABLES, RAX, 0, rom_offset_of(emitter, rom->plain_from));
  }
  x86_load(code, DWORD, RAX, in(RCX));
  emit_rom_offset(code, RCX);
  return at_index(TABLES, RAX, 0, 0);
}

bool shoal_emit_find_ram(atari_emitter* emitter, x86_operand* ram) {
  *ram = ram_at(emitter->operand);
  if (is_fixed(emitter)) return bus_is_ram(emitter->operand);
  if (!emit_address(emitter)) return false;
  *ram = emit_expect_ram(emitter, emit_exit_stub(emitter));
  return true;
}

//-------------------------------------------- reads ----------------------------------------------

// Reads any address through the bus, when called from generated code. Returns -1, having done
// nothing, for a read that might switch banks or make console_bound_cycles rewind the clock.
static int read_slow(atari_bus* bus, unsigned address, int64_t clock, unsigned last_byte) {
  int32_t now = (int32_t)(clock / CYCLE);
  bool is_hotspot = address & BUS_CARTRIDGE && address % ATARI_BANK_BYTES >= bus->rom->plain_to;
  if (is_hotspot || (bus_is_tia(address) && now >= bus->late_cycle)) return -1;
  bus->console->now = now;
  bus->console->cpu.bus = (uint8_t)last_byte;
  return bus_read(bus, address & 0xFFFF);
}

// Emits a trampoline to read_slow, which saves the caller-saved registers that are live.
static void emit_call_to_c(x86_code* code) {
  static const x86_register kept[] = {REG_A, REG_X, REG_Y, NZ, CLOCK, RDX, RCX};
  enum { NUM_KEPT = sizeof kept / sizeof *kept };  // odd, which aligns the stack
  for (int i = 0; i < NUM_KEPT; i++) x86_push(code, kept[i]);
  x86_store(code, QWORD, IN_BUS(log), LOG);
  x86_alu(code, QWORD, ADD, RDX, in(CLOCK));
  x86_load(code, QWORD, RDI, in(BUS));
  x86_load(code, DWORD, RSI, in(RCX));
  x86_load(code, DWORD, RCX, in(RAX));
  x86_set_pointer(code, RAX, (uintptr_t)read_slow);
  x86_call_indirect(code, in(RAX));
  x86_load(code, QWORD, LOG, IN_BUS(log));
  for (int i = NUM_KEPT; i-- > 0;) x86_pop(code, kept[i]);
  x86_alu_immediate(code, DWORD, OR, in(RAX), 0);
  x86_return(code);
}

// Emits the shared routine for slow reads, and returns its entry point.
//
// The routine reads the address in ECX, with the clock at CLOCK + RDX and the data bus's last byte
// in EAX. It returns read_slow's result in EAX, with the sign flag set from it, and preserves RDX.
const uint8_t* shoal_emit_read_slow(x86_code* code) {
  const uint8_t* by_way_of_c = code->next;
  emit_call_to_c(code);

  // TIA inputs are read without calling C, since paddle games read one on every scanline
  const uint8_t* routine = code->next;
  x86_test(code, DWORD, in(RCX), BUS_CARTRIDGE | BUS_NOT_TIA);
  x86_jump(code, IF_NOT_ZERO, by_way_of_c);
  x86_test(code, BYTE, in(RCX), 8);
  x86_jump(code, IF_ZERO, by_way_of_c);
  x86_alu(code, QWORD, CMP, CLOCK, at(RSP, sizeof(void*)));
  x86_jump(code, IF_NOT_BELOW, by_way_of_c);

  x86_alu_immediate(code, DWORD, AND, in(RCX), 7);
  x86_load(code, DWORD, RCX, at_index(BUS, RCX, 2, offsetof(atari_bus, input_cycles)));
  x86_push(code, RDX);
  x86_alu(code, DWORD, ADD, RDX, in(CLOCK));
  x86_store(code, DWORD, at(LOG, 0), RDX);
  x86_set(code, WORD, at(LOG, 0), TIA_READ << 8);
  x86_alu_immediate(code, QWORD, ADD, in(LOG), sizeof(atari_access));
  x86_shift_by(code, DWORD, SHR, in(RDX), 16);
  x86_alu(code, DWORD, SUB, RCX, in(RDX));  // negative once the input is set
  x86_pop(code, RDX);
  x86_shift_by(code, DWORD, SHR, in(RCX), 24);
  x86_alu_immediate(code, DWORD, AND, in(RCX), 0x80);
  x86_alu_immediate(code, DWORD, AND, in(RAX), 0x3F);
  x86_alu(code, DWORD, OR, RAX, in(RCX));
  x86_return(code);
  return routine;
}

// Emits a call to the slow-read routine for the address in ECX. If `may_cross`, EDX holds the
// page-crossing penalty.
static void emit_read_by_call(atari_emitter* emitter, x86_code* code, x86_register to,
                              bool may_cross) {
  // the last byte on the data bus was the pointer's high byte, or else the instruction's last byte
  if (is_indirect(emitter)) {
    x86_load(code, DWORD, RAX, in(RCX));
    if (emitter->mode == MODE_IZY) x86_alu(code, DWORD, SUB, RAX, in(REG_Y));
    x86_shift_by(code, DWORD, SHR, in(RAX), 8);
  } else {
    x86_set(code, DWORD, in(RAX), emitter->rom->bytes[emitter->rom_offset + emitter->length - 1]);
  }
  int32_t elapsed = emitter->pending + emitter->cost;
  if (may_cross) x86_lea(code, QWORD, RDX, at(RDX, elapsed));
  if (!may_cross) x86_set(code, QWORD, in(RDX), elapsed);
  x86_call(code, emitter->read_slow);
  x86_jump(code, IF_NEGATIVE, emitter->exit);
  if (may_cross) x86_lea(code, QWORD, RDX, at(RDX, -elapsed));
  x86_load(code, DWORD, to, in(RAX));
}

// Emits a slow read on the cold path, and returns its start. It ends in a jump back, which the
// caller must set with patch_jump.
static const uint8_t* emit_cold_read(atari_emitter* emitter, x86_register to, bool may_cross) {
  emit_exit_stub(emitter);
  const uint8_t* start = emitter->cold.next;
  if (is_fixed(emitter)) x86_set(&emitter->cold, DWORD, in(RCX), (int32_t)emitter->operand);
  emit_read_by_call(emitter, &emitter->cold, to, may_cross);
  x86_jump(&emitter->cold, ALWAYS, start);
  return start;
}

// Emits a read of INTIM or TIMINT, which stays on the hot path until the timer expires.
static void emit_read_timer(atari_emitter* emitter, x86_register to) {
  x86_code* code = &emitter->code;
  const uint8_t* cold = emit_cold_read(emitter, to, false);
  x86_lea(code, QWORD, RDX, clock_at_end(emitter));
  x86_shift_by(code, QWORD, SHR, in(RDX), 16);
  x86_load(code, DWORD, RAX, IN_CONSOLE(riot.last_cycle));
  x86_alu(code, DWORD, SUB, RAX, in(RDX));
  x86_jump(code, IF_NEGATIVE, cold);
  if (emitter->operand & 1) {
    x86_set(code, DWORD, in(to), 0);
  } else {
    x86_load(code, BYTE, RCX, IN_CONSOLE(riot.shift));
    x86_shift_by_cl(code, SHR, in(RAX));
    x86_load(code, BYTE, to, in(RAX));
  }
  patch_jump(code, emitter->cold.next);
}

// Emits a read of a constant address. Plain ROM becomes an immediate, and a hotspot returns false.
static bool emit_fixed_read(atari_emitter* emitter, x86_register to) {
  x86_code* code = &emitter->code;
  unsigned address = emitter->operand;
  if (bus_is_ram(address)) {
    x86_load(code, BYTE, to, ram_at(address));
  } else if (rom_is_plain(emitter->rom, address)) {
    x86_set(code, DWORD, in(to), emitter->rom->bytes[rom_offset_of(emitter, address)]);
  } else if (address & BUS_CARTRIDGE && address % ATARI_BANK_BYTES >= emitter->rom->plain_to) {
    return false;
  } else if (address & BUS_CARTRIDGE || bus_is_tia(address)) {
    emit_exit_stub(emitter);
    emit_address(emitter);
    emit_read_by_call(emitter, code, to, false);
  } else if (address & RIOT_INTIM) {
    emit_read_timer(emitter, to);
  } else {
    x86_load(code, BYTE, to, at(BUS, offsetof(atari_bus, ports) + (address & 3)));
  }
  return true;
}

bool shoal_emit_read(atari_emitter* emitter, x86_register to) {
  x86_code* code = &emitter->code;
  const atari_rom* rom = emitter->rom;
  unsigned base = emitter->operand;
  if (emitter->mode == MODE_IMM) {
    x86_set(code, DWORD, in(to), (int32_t)base);
    return true;
  }
  if (is_fixed(emitter) && (emitter_knows_bank(emitter) || !rom_is_plain(rom, base))) {
    return emit_fixed_read(emitter, to);
  }

  // a table in plain ROM that no index can run off needs no address check
  bool is_table =
      emitter_knows_bank(emitter) && rom_is_plain(rom, base) && rom_is_plain(rom, base + 0xFF);
  if (!is_table && !emit_address(emitter)) return false;
  bool may_cross = emit_page_crossing(emitter);
  if (is_table) {
    x86_load(code, BYTE, to, at_index(TABLES, index_of(emitter), 0, rom_offset_of(emitter, base)));
  } else {
    const uint8_t* cold = emit_cold_read(emitter, to, may_cross);
    bool expects_rom = is_indirect(emitter) || base & BUS_CARTRIDGE;
    x86_load(code, BYTE, to, (expects_rom ? emit_expect_rom : emit_expect_ram)(emitter, cold));
    patch_jump(code, emitter->cold.next);
  }
  if (may_cross) x86_alu(code, QWORD, ADD, CLOCK, in(RDX));
  return true;
}

void shoal_emit_pull(atari_emitter* emitter, x86_register to) {
  x86_code* code = &emitter->code;
  x86_code* cold = &emitter->cold;
  emit_exit_stub(emitter);
  x86_lea(code, DWORD, RAX, at(REG_S, -BUS_NOT_TIA));
  x86_alu_immediate(code, DWORD, CMP, in(RAX), ATARI_RAM_BYTES - 1);
  x86_jump(code, IF_NOT_BELOW, cold->next);
  x86_load(code, BYTE, to, ram_by(REG_S, 1));

  // the stack is in the TIA: the first read is a dummy, which the interpreter can safely repeat
  x86_set(cold, DWORD, in(RAX), emitter->rom->bytes[emitter->rom_offset]);
  x86_set(cold, QWORD, in(RDX), emitter->pending + emitter->cost);
  x86_alu_immediate(cold, DWORD, CMP, in(REG_S), BUS_NOT_TIA);
  x86_jump(cold, IF_NOT_BELOW, emitter->exit);
  for (int i = 0; i < 2; i++) {
    x86_lea(cold, DWORD, RCX, at(REG_S, i));
    x86_call(cold, emitter->read_slow);
    x86_jump(cold, IF_NEGATIVE, emitter->exit);
  }
  x86_load(cold, DWORD, to, in(RAX));
  x86_jump(cold, ALWAYS, code->next);
  x86_alu_immediate(code, DWORD, ADD, in(REG_S), 1);
}

//-------------------------------------------- writes ---------------------------------------------

// Emits code that appends a write to the TIA log. A write late enough to end the frame exits to the
// interpreter instead.
static void emit_log(atari_emitter* emitter, x86_code* code, x86_operand register_and_value) {
  x86_alu(code, QWORD, CMP, CLOCK, at(RSP, 0));
  x86_jump(code, IF_NOT_BELOW, emitter->exit);
  x86_lea(code, DWORD, RAX, clock_at_end(emitter));
  x86_store(code, DWORD, at(LOG, 0), RAX);
  x86_lea(code, DWORD, RAX, register_and_value);
  x86_store(code, WORD, at(LOG, 0), RAX);
  x86_alu_immediate(code, QWORD, ADD, in(LOG), sizeof(atari_access));
}

// Emits WSYNC: flushes the pending clock, and rounds the cycle up to a whole scanline.
static void emit_wsync(atari_emitter* emitter) {
  enum { SHIFT = 22, RECIPROCAL = (1 << SHIFT) / ATARI_LINE_CYCLES + 1 };  // exact for 500 lines
  x86_code* code = &emitter->code;
  emit_add_clock(code, emitter->pending + emitter->cost + (ATARI_LINE_CYCLES - 1) * CYCLE);
  emitter->pending = emitter->cost = 0;
  x86_load(code, DWORD, RAX, in(CLOCK));
  x86_shift_by(code, DWORD, SHR, in(RAX), 16);
  x86_multiply(code, RAX, in(RAX), RECIPROCAL);
  x86_shift_by(code, DWORD, SHR, in(RAX), SHIFT);
  x86_multiply(code, RAX, in(RAX), ATARI_LINE_CYCLES * CYCLE);
  x86_load(code, WORD, CLOCK, in(CLOCK));
  x86_alu(code, QWORD, ADD, CLOCK, in(RAX));
}

// Emits a store to the address in ECX, from 0 to 0xFF, which is RAM or the TIA. `from` must not be
// RAX or RCX.
static void emit_zero_page_store(atari_emitter* emitter, x86_register from) {
  x86_code* cold = &emitter->cold;
  emit_exit_stub(emitter);
  x86_test(&emitter->code, BYTE, in(RCX), BUS_NOT_TIA);
  x86_jump(&emitter->code, IF_ZERO, cold->next);
  x86_store(&emitter->code, BYTE, ram_by(RCX, 0), from);

  // the TIA, except that VSYNC, VBLANK and WSYNC go to the interpreter
  x86_alu_immediate(cold, DWORD, AND, in(RCX), 63);
  x86_alu_immediate(cold, DWORD, CMP, in(RCX), TIA_WSYNC + 1);
  x86_jump(cold, IF_BELOW, emitter->exit);
  x86_shift_by(cold, DWORD, SHL, in(RCX), 8);
  emit_log(emitter, cold, at_index(RCX, from, 0, 0));
  x86_jump(cold, ALWAYS, emitter->code.next);
}

bool shoal_emit_store(atari_emitter* emitter, x86_register from) {
  x86_code* code = &emitter->code;
  unsigned address = emitter->operand;
  if (!is_fixed(emitter)) {
    if (!emit_address(emitter)) return false;
    if (!is_in_zero_page(emitter)) {
      x86_test(code, DWORD, in(RCX), CHIP_BITS);
      emit_exit_if(emitter, IF_NOT_ZERO);
      x86_load(code, BYTE, RCX, in(RCX));
    }
    emit_zero_page_store(emitter, from);
  } else if (bus_is_ram(address)) {
    x86_store(code, BYTE, ram_at(address), from);
  } else if (bus_is_tia(address) && (address & 63) >= TIA_WSYNC) {
    emit_exit_stub(emitter);
    emit_log(emitter, code, at(from, (address & 63) << 8));
    if ((address & 63) == TIA_WSYNC) emit_wsync(emitter);
  } else {
    return false;
  }
  return true;
}

// A push may reach the TIA too: games point the stack there, to turn missiles on and off with PHP.
void shoal_emit_push(atari_emitter* emitter, x86_register from) {
  x86_load(&emitter->code, DWORD, RCX, in(REG_S));
  emit_zero_page_store(emitter, from);
  x86_alu_immediate(&emitter->code, BYTE, SUB, in(REG_S), 1);
}
