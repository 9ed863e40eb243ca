// Code for an instruction's reads and writes.
//
// An address that is known only at run time is worked out in ECX. The likely chip is handled in
// line, and any other aside.

#include "envs/atari/translator/writer.h"

enum { CHIP_BITS = BUS_CARTRIDGE | BUS_RIOT };

static x86_operand ram_at(unsigned address) {
  return at(CONSOLE, offsetof(atari_console, ram) + address % ATARI_RAM_BYTES);
}

// Takes a register from 0x80 to 0xFF.
static x86_operand ram_by(x86_register address, int offset) {
  return at_index(CONSOLE, address, 0, (int)offsetof(atari_console, ram) - BUS_NOT_TIA + offset);
}

static bool is_fixed(const atari_writer* writer) {
  return writer->mode == MODE_ZP || writer->mode == MODE_ABS;
}

static bool is_in_zero_page(const atari_writer* writer) {
  return writer->mode == MODE_ZPX || writer->mode == MODE_ZPY;
}

static bool is_indirect(const atari_writer* writer) {
  return writer->mode == MODE_IZX || writer->mode == MODE_IZY;
}

static x86_register index_of(const atari_writer* writer) {
  return writer->mode == MODE_ZPX || writer->mode == MODE_IZX || writer->mode == MODE_ABX ? REG_X
                                                                                          : REG_Y;
}

// Returns the clock as it will be at the end of the instruction.
static x86_operand clock_at_end(const atari_writer* writer) {
  return at(CLOCK, writer->debt + writer->cost);
}

// Points the jump that ends at `jump_end` to the next instruction.
static void land(const x86_code* code, uint8_t* jump_end) {
  x86_bytes(&(x86_code){jump_end - 4}, code->next - jump_end, 4);
}

//------------------------------------------ addresses --------------------------------------------

// Puts the address in ECX, with perhaps a carry in bit 16.
static bool write_address(atari_writer* writer) {
  x86_code* code = &writer->code;
  if (writer->mode == MODE_IZY) {
    if (!bus_is_ram(writer->operand) || writer->operand == 0xFF) return false;
    x86_load(code, WORD, RCX, ram_at(writer->operand));
    x86_apply(code, DWORD, ADD, RCX, in(REG_Y));
  } else if (is_fixed(writer)) {
    x86_set(code, DWORD, in(RCX), (int32_t)writer->operand);
  } else {
    x86_lea(code, DWORD, RCX, at(index_of(writer), writer->operand));
    if (writer->mode < MODE_ABS) x86_load(code, BYTE, RCX, in(RCX));
  }

  if (writer->mode == MODE_IZX) {
    x86_lea(code, DWORD, RAX, at(RCX, -BUS_NOT_TIA));
    x86_apply_number(code, DWORD, CMP, in(RAX), ATARI_RAM_BYTES - 1);
    writer_exit_if(writer, IF_NOT_BELOW);
    x86_load(code, WORD, RCX, ram_by(RCX, 0));
  }
  return true;
}

// Puts what a read loses by crossing a page in EDX, or returns false if it cannot cross one.
static bool write_crossing(atari_writer* writer) {
  x86_code* code = &writer->code;
  if (writer->mode == MODE_IZY) {
    x86_load(code, BYTE, RDX, ram_at(writer->operand));
    x86_apply(code, DWORD, ADD, RDX, in(REG_Y));
  } else if ((writer->mode == MODE_ABX || writer->mode == MODE_ABY) && writer->operand & 0xFF) {
    x86_lea(code, DWORD, RDX, at(index_of(writer), writer->operand & 0xFF));
  } else {
    return false;
  }
  x86_apply_number(code, DWORD, AND, in(RDX), 0x100);
  x86_shift_by(code, DWORD, SHL, in(RDX), 8);
  return true;
}

// Jumps to `otherwise` unless the address in ECX is RAM's, and returns that byte. Uses EAX.
static x86_operand write_expect_ram(atari_writer* writer, const uint8_t* otherwise) {
  x86_code* code = &writer->code;
  if (is_in_zero_page(writer)) {
    x86_test(code, BYTE, in(RCX), BUS_NOT_TIA);
    x86_jump(code, IF_ZERO, otherwise);
    return ram_by(RCX, 0);
  }
  x86_load(code, DWORD, RAX, in(RCX));
  x86_apply_number(code, DWORD, AND, in(RAX), CHIP_BITS | BUS_NOT_TIA);
  x86_apply_number(code, DWORD, CMP, in(RAX), BUS_NOT_TIA);
  x86_jump(code, IF_NOT_ZERO, otherwise);
  x86_load(code, BYTE, RAX, in(RCX));
  return ram_by(RAX, 0);
}

// The same for plain ROM. It also uses ECX, past the jump.
static x86_operand write_expect_rom(atari_writer* writer, const uint8_t* otherwise) {
  x86_code* code = &writer->code;
  const atari_rom* rom = writer->rom;
  x86_lea(code, DWORD, RAX, at(RCX, -(int64_t)(BUS_CARTRIDGE + rom->plain_from)));
  x86_apply_number(code, DWORD, AND, in(RAX), 0x1FFF);
  x86_apply_number(code, DWORD, CMP, in(RAX), (int32_t)(rom->plain_to - rom->plain_from));
  x86_jump(code, IF_NOT_BELOW, otherwise);
  if (writer_knows_bank(writer)) {
    return at_index(TABLES, RAX, 0, writer_place_of(writer, rom->plain_from));
  }
  x86_load(code, DWORD, RAX, in(RCX));
  write_find_place(code, RCX);
  return at_index(TABLES, RAX, 0, 0);
}

bool shoal_write_find_ram(atari_writer* writer, x86_operand* ram) {
  *ram = ram_at(writer->operand);
  if (is_fixed(writer)) return bus_is_ram(writer->operand);
  if (!write_address(writer)) return false;
  *ram = write_expect_ram(writer, writer_exit(writer));
  return true;
}

//-------------------------------------------- reads ----------------------------------------------

// Returns -1, having done nothing, for a read that might switch banks or fold the clock.
static int read_elsewhere(atari_bus* bus, unsigned address, int64_t clock, unsigned last_byte) {
  int32_t now = (int32_t)(clock / CYCLE);
  bool is_hot = address & BUS_CARTRIDGE && address % ATARI_BANK_BYTES >= bus->rom->plain_to;
  if (is_hot || (bus_is_tia(address) && now >= bus->late_cycle)) return -1;
  bus->console->now = now;
  bus->console->cpu.bus = (uint8_t)last_byte;
  return bus_read(bus, address & 0xFFFF);
}

static void write_call_to_c(x86_code* code) {
  static const x86_register kept[] = {REG_A, REG_X, REG_Y, NZ, CLOCK, RDX, RCX};
  enum { NUM_KEPT = sizeof kept / sizeof *kept };  // odd, which aligns the stack
  for (int i = 0; i < NUM_KEPT; i++) x86_push(code, kept[i]);
  x86_store(code, QWORD, IN_BUS(log), LOG);
  x86_apply(code, QWORD, ADD, RDX, in(CLOCK));
  x86_load(code, QWORD, RDI, in(BUS));
  x86_load(code, DWORD, RSI, in(RCX));
  x86_load(code, DWORD, RCX, in(RAX));
  x86_set_pointer(code, RAX, (uintptr_t)read_elsewhere);
  x86_call_through(code, in(RAX));
  x86_load(code, QWORD, LOG, IN_BUS(log));
  for (int i = NUM_KEPT; i-- > 0;) x86_pop(code, kept[i]);
  x86_apply_number(code, DWORD, OR, in(RAX), 0);
  x86_return(code);
}

// The routine reads the address in ECX, with the clock at CLOCK + RDX and the bus's last byte in
// EAX. It returns as read_elsewhere does, with the flags set, and keeps RDX.
const uint8_t* shoal_write_read_elsewhere(x86_code* code) {
  const uint8_t* by_way_of_c = code->next;
  write_call_to_c(code);

  // paddle games read an input on every line
  const uint8_t* routine = code->next;
  x86_test(code, DWORD, in(RCX), BUS_CARTRIDGE | BUS_NOT_TIA);
  x86_jump(code, IF_NOT_ZERO, by_way_of_c);
  x86_test(code, BYTE, in(RCX), 8);
  x86_jump(code, IF_ZERO, by_way_of_c);
  x86_apply(code, QWORD, CMP, CLOCK, at(RSP, sizeof(void*)));
  x86_jump(code, IF_NOT_BELOW, by_way_of_c);

  x86_apply_number(code, DWORD, AND, in(RCX), 7);
  x86_load(code, DWORD, RCX, at_index(BUS, RCX, 2, offsetof(atari_bus, input_cycles)));
  x86_push(code, RDX);
  x86_apply(code, DWORD, ADD, RDX, in(CLOCK));
  x86_store(code, DWORD, at(LOG, 0), RDX);
  x86_set(code, WORD, at(LOG, 0), TIA_READ << 8);
  x86_apply_number(code, QWORD, ADD, in(LOG), sizeof(atari_access));
  x86_shift_by(code, DWORD, SHR, in(RDX), 16);
  x86_apply(code, DWORD, SUB, RCX, in(RDX));  // negative once the input is set
  x86_pop(code, RDX);
  x86_shift_by(code, DWORD, SHR, in(RCX), 24);
  x86_apply_number(code, DWORD, AND, in(RCX), 0x80);
  x86_apply_number(code, DWORD, AND, in(RAX), 0x3F);
  x86_apply(code, DWORD, OR, RAX, in(RCX));
  x86_return(code);
  return routine;
}

// Reads the address in ECX by that routine. EDX holds what crossing a page costs, if `may_cross`.
static void write_read_by_call(atari_writer* writer, x86_code* code, x86_register to,
                               bool may_cross) {
  // the last byte on the bus was the high byte of the pointer, or else the operand's last
  if (is_indirect(writer)) {
    x86_load(code, DWORD, RAX, in(RCX));
    if (writer->mode == MODE_IZY) x86_apply(code, DWORD, SUB, RAX, in(REG_Y));
    x86_shift_by(code, DWORD, SHR, in(RAX), 8);
  } else {
    x86_set(code, DWORD, in(RAX), writer->rom->bytes[writer->place + writer->length - 1]);
  }
  int32_t owed = writer->debt + writer->cost;
  if (may_cross) x86_lea(code, QWORD, RDX, at(RDX, owed));
  if (!may_cross) x86_set(code, QWORD, in(RDX), owed);
  x86_call(code, writer->read_elsewhere);
  x86_jump(code, IF_NEGATIVE, writer->exit);
  if (may_cross) x86_lea(code, QWORD, RDX, at(RDX, -owed));
  x86_load(code, DWORD, to, in(RAX));
}

// Starts a path aside that reads by the routine, and returns it. It ends in a jump for `land`.
static const uint8_t* write_read_aside(atari_writer* writer, x86_register to, bool may_cross) {
  writer_exit(writer);
  const uint8_t* start = writer->aside.next;
  if (is_fixed(writer)) x86_set(&writer->aside, DWORD, in(RCX), (int32_t)writer->operand);
  write_read_by_call(writer, &writer->aside, to, may_cross);
  x86_jump(&writer->aside, ALWAYS, start);
  return start;
}

// Reads INTIM or TIMINT, in line while the timer has not run out.
static void write_read_timer(atari_writer* writer, x86_register to) {
  x86_code* code = &writer->code;
  const uint8_t* aside = write_read_aside(writer, to, false);
  x86_lea(code, QWORD, RDX, clock_at_end(writer));
  x86_shift_by(code, QWORD, SHR, in(RDX), 16);
  x86_load(code, DWORD, RAX, IN_CONSOLE(riot.last_cycle));
  x86_apply(code, DWORD, SUB, RAX, in(RDX));
  x86_jump(code, IF_NEGATIVE, aside);
  if (writer->operand & 1) {
    x86_set(code, DWORD, in(to), 0);
  } else {
    x86_load(code, BYTE, RCX, IN_CONSOLE(riot.shift));
    x86_shift_by_cl(code, SHR, in(RAX));
    x86_load(code, BYTE, to, in(RAX));
  }
  land(code, writer->aside.next);
}

static bool write_fixed_read(atari_writer* writer, x86_register to) {
  x86_code* code = &writer->code;
  unsigned address = writer->operand;
  if (bus_is_ram(address)) {
    x86_load(code, BYTE, to, ram_at(address));
  } else if (rom_is_plain(writer->rom, address)) {
    x86_set(code, DWORD, in(to), writer->rom->bytes[writer_place_of(writer, address)]);
  } else if (address & BUS_CARTRIDGE && address % ATARI_BANK_BYTES >= writer->rom->plain_to) {
    return false;
  } else if (address & BUS_CARTRIDGE || bus_is_tia(address)) {
    writer_exit(writer);
    write_address(writer);
    write_read_by_call(writer, code, to, false);
  } else if (address & RIOT_INTIM) {
    write_read_timer(writer, to);
  } else {
    x86_load(code, BYTE, to, at(BUS, offsetof(atari_bus, ports) + (address & 3)));
  }
  return true;
}

bool shoal_write_read(atari_writer* writer, x86_register to) {
  x86_code* code = &writer->code;
  const atari_rom* rom = writer->rom;
  unsigned base = writer->operand;
  if (writer->mode == MODE_IMM) {
    x86_set(code, DWORD, in(to), (int32_t)base);
    return true;
  }
  if (is_fixed(writer) && (writer_knows_bank(writer) || !rom_is_plain(rom, base))) {
    return write_fixed_read(writer, to);
  }

  // a table that no index can run off needs no check
  bool is_table =
      writer_knows_bank(writer) && rom_is_plain(rom, base) && rom_is_plain(rom, base + 0xFF);
  if (!is_table && !write_address(writer)) return false;
  bool may_cross = write_crossing(writer);
  if (is_table) {
    x86_load(code, BYTE, to, at_index(TABLES, index_of(writer), 0, writer_place_of(writer, base)));
  } else {
    const uint8_t* aside = write_read_aside(writer, to, may_cross);
    bool expects_rom = is_indirect(writer) || base & BUS_CARTRIDGE;
    x86_load(code, BYTE, to, (expects_rom ? write_expect_rom : write_expect_ram)(writer, aside));
    land(code, writer->aside.next);
  }
  if (may_cross) x86_apply(code, QWORD, ADD, CLOCK, in(RDX));
  return true;
}

void shoal_write_pull(atari_writer* writer, x86_register to) {
  x86_code* code = &writer->code;
  x86_code* aside = &writer->aside;
  writer_exit(writer);
  x86_lea(code, DWORD, RAX, at(REG_S, -BUS_NOT_TIA));
  x86_apply_number(code, DWORD, CMP, in(RAX), ATARI_RAM_BYTES - 1);
  x86_jump(code, IF_NOT_BELOW, aside->next);
  x86_load(code, BYTE, to, ram_by(REG_S, 1));

  // a stack in the TIA: the first read is a dummy one, and does no harm if it is made again
  x86_set(aside, DWORD, in(RAX), writer->rom->bytes[writer->place]);
  x86_set(aside, QWORD, in(RDX), writer->debt + writer->cost);
  x86_apply_number(aside, DWORD, CMP, in(REG_S), BUS_NOT_TIA);
  x86_jump(aside, IF_NOT_BELOW, writer->exit);
  for (int i = 0; i < 2; i++) {
    x86_lea(aside, DWORD, RCX, at(REG_S, i));
    x86_call(aside, writer->read_elsewhere);
    x86_jump(aside, IF_NEGATIVE, writer->exit);
  }
  x86_load(aside, DWORD, to, in(RAX));
  x86_jump(aside, ALWAYS, code->next);
  x86_apply_number(code, DWORD, ADD, in(REG_S), 1);
}

//-------------------------------------------- writes ---------------------------------------------

// Logs a write to the TIA, given its register and value, unless it is late enough to end the frame.
static void write_log(atari_writer* writer, x86_code* code, x86_operand register_and_value) {
  x86_apply(code, QWORD, CMP, CLOCK, at(RSP, 0));
  x86_jump(code, IF_NOT_BELOW, writer->exit);
  x86_lea(code, DWORD, RAX, clock_at_end(writer));
  x86_store(code, DWORD, at(LOG, 0), RAX);
  x86_lea(code, DWORD, RAX, register_and_value);
  x86_store(code, WORD, at(LOG, 0), RAX);
  x86_apply_number(code, QWORD, ADD, in(LOG), sizeof(atari_access));
}

// Rounds the cycle up to a whole line, and settles the debt.
static void write_wait_for_line(atari_writer* writer) {
  enum { SHIFT = 22, RECIPROCAL = (1 << SHIFT) / ATARI_LINE_CYCLES + 1 };  // exact for 500 lines
  x86_code* code = &writer->code;
  writer_pay(code, writer->debt + writer->cost + (ATARI_LINE_CYCLES - 1) * CYCLE);
  writer->debt = writer->cost = 0;
  x86_load(code, DWORD, RAX, in(CLOCK));
  x86_shift_by(code, DWORD, SHR, in(RAX), 16);
  x86_multiply(code, RAX, in(RAX), RECIPROCAL);
  x86_shift_by(code, DWORD, SHR, in(RAX), SHIFT);
  x86_multiply(code, RAX, in(RAX), ATARI_LINE_CYCLES * CYCLE);
  x86_load(code, WORD, CLOCK, in(CLOCK));
  x86_apply(code, QWORD, ADD, CLOCK, in(RAX));
}

// Writes to the address in ECX, from 0 to 0xFF. `from` must not be RAX or RCX.
static void write_zero_page_store(atari_writer* writer, x86_register from) {
  x86_code* aside = &writer->aside;
  writer_exit(writer);
  x86_test(&writer->code, BYTE, in(RCX), BUS_NOT_TIA);
  x86_jump(&writer->code, IF_ZERO, aside->next);
  x86_store(&writer->code, BYTE, ram_by(RCX, 0), from);

  x86_apply_number(aside, DWORD, AND, in(RCX), 63);
  x86_apply_number(aside, DWORD, CMP, in(RCX), TIA_WSYNC + 1);
  x86_jump(aside, IF_BELOW, writer->exit);
  x86_shift_by(aside, DWORD, SHL, in(RCX), 8);
  write_log(writer, aside, at_index(RCX, from, 0, 0));
  x86_jump(aside, ALWAYS, writer->code.next);
}

bool shoal_write_store(atari_writer* writer, x86_register from) {
  x86_code* code = &writer->code;
  unsigned address = writer->operand;
  if (!is_fixed(writer)) {
    if (!write_address(writer)) return false;
    if (!is_in_zero_page(writer)) {
      x86_test(code, DWORD, in(RCX), CHIP_BITS);
      writer_exit_if(writer, IF_NOT_ZERO);
      x86_load(code, BYTE, RCX, in(RCX));
    }
    write_zero_page_store(writer, from);
  } else if (bus_is_ram(address)) {
    x86_store(code, BYTE, ram_at(address), from);
  } else if (bus_is_tia(address) && (address & 63) >= TIA_WSYNC) {
    writer_exit(writer);
    write_log(writer, code, at(from, (address & 63) << 8));
    if ((address & 63) == TIA_WSYNC) write_wait_for_line(writer);
  } else {
    return false;
  }
  return true;
}

// Games point the stack at the TIA, to turn missiles on and off with PHP.
void shoal_write_push(atari_writer* writer, x86_register from) {
  x86_load(&writer->code, DWORD, RCX, in(REG_S));
  write_zero_page_store(writer, from);
  x86_apply_number(&writer->code, BYTE, SUB, in(REG_S), 1);
}
