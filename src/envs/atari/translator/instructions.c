// Code for each operation. Undocumented and rare ones are left to the interpreter.

#include "envs/atari/translator/writer.h"

//------------------------------------------ arithmetic -------------------------------------------

static bool write_note(atari_writer* writer, x86_register result) {
  x86_load(&writer->code, DWORD, NZ, in(result));
  return true;
}

static bool write_load(atari_writer* writer, x86_register to) {
  return shoal_write_read(writer, to) && write_note(writer, to);
}

static bool write_transfer(atari_writer* writer, x86_register to, x86_register from) {
  x86_load(&writer->code, DWORD, to, in(from));
  return to == REG_S || write_note(writer, to);
}

static bool write_logic(atari_writer* writer, x86_arithmetic operation) {
  if (!shoal_write_read(writer, RAX)) return false;
  x86_apply(&writer->code, DWORD, operation, REG_A, in(RAX));
  return write_note(writer, REG_A);
}

// x86's carry is the 6507's after an addition, and its opposite after a subtraction.
static bool write_sum(atari_writer* writer, x86_arithmetic operation) {
  x86_code* code = &writer->code;
  x86_test(code, BYTE, IN_CONSOLE(cpu.modes), CPU_DECIMAL);
  writer_exit_if(writer, IF_NOT_ZERO);
  if (!shoal_write_read(writer, RAX)) return false;
  x86_apply_number(code, BYTE, operation == ADC ? ADD : CMP, in(CARRY), operation == ADC ? -1 : 1);
  x86_apply(code, BYTE, operation, REG_A, in(RAX));
  x86_set_if(code, operation == ADC ? IF_CARRY : IF_NO_CARRY, in(CARRY));
  x86_set_if(code, IF_OVERFLOW, IN_CONSOLE(cpu.overflow));
  return write_note(writer, REG_A);
}

static bool write_compare(atari_writer* writer, x86_register left) {
  if (!shoal_write_read(writer, RAX)) return false;
  write_note(writer, left);
  x86_apply(&writer->code, BYTE, SUB, NZ, in(RAX));
  x86_set_if(&writer->code, IF_NO_CARRY, in(CARRY));
  return true;
}

static bool write_bit(atari_writer* writer) {
  x86_code* code = &writer->code;
  if (!shoal_write_read(writer, NZ)) return false;
  x86_test(code, BYTE, in(NZ), 0x40);
  x86_set_if(code, IF_NOT_ZERO, IN_CONSOLE(cpu.overflow));
  x86_load(code, DWORD, RAX, in(NZ));
  x86_apply_number(code, DWORD, AND, in(RAX), 0x80);
  x86_apply(code, DWORD, AND, NZ, in(REG_A));
  x86_lea(code, DWORD, NZ, at_index(NZ, RAX, 1, 0));
  return true;
}

static bool write_count(atari_writer* writer, x86_register reg, int step) {
  x86_apply_number(&writer->code, BYTE, ADD, in(reg), step);
  return write_note(writer, reg);
}

// Changes A or a byte of RAM: by `step` if that is not zero, or else by `shift`.
static bool write_modify(atari_writer* writer, int step, x86_shift shift) {
  x86_code* code = &writer->code;
  x86_operand ram;
  bool is_in_ram = writer->mode != MODE_ACC;
  if (is_in_ram && !shoal_write_find_ram(writer, &ram)) return false;
  if (is_in_ram) x86_load(code, BYTE, NZ, ram);

  x86_operand value = in(is_in_ram ? NZ : REG_A);
  if (step) {
    x86_apply_number(code, BYTE, ADD, value, step);
  } else {
    if (shift == RCL || shift == RCR) x86_apply_number(code, BYTE, ADD, in(CARRY), -1);
    x86_shift_by(code, BYTE, shift, value, 1);
    x86_set_if(code, IF_CARRY, in(CARRY));
  }
  if (is_in_ram) x86_store(code, BYTE, ram, NZ);
  return is_in_ram || write_note(writer, REG_A);
}

//-------------------------------------------- flags ----------------------------------------------

static bool write_set(atari_writer* writer, x86_operand flag, int value) {
  x86_set(&writer->code, flag.is_memory ? BYTE : DWORD, flag, value);
  return true;
}

static bool write_mode(atari_writer* writer, int bit, bool is_set) {
  x86_apply_number(&writer->code, BYTE, is_set ? OR : AND, IN_CONSOLE(cpu.modes),
                   is_set ? bit : ~bit);
  return true;
}

static bool write_push_status(atari_writer* writer) {
  x86_code* code = &writer->code;
  x86_apply(code, DWORD, XOR, RAX, in(RAX));
  x86_load(code, BYTE, RDX, IN_CONSOLE(cpu.overflow));
  x86_test(code, DWORD, in(NZ), CPU_NEGATIVE_BITS);
  x86_set_if(code, IF_NOT_ZERO, in(RAX));
  x86_lea(code, DWORD, RDX, at_index(RDX, RAX, 1, 0));
  x86_shift_by(code, DWORD, SHL, in(RDX), 6);
  x86_test(code, BYTE, in(NZ), 0xFF);
  x86_set_if(code, IF_ZERO, in(RAX));
  x86_lea(code, DWORD, RAX, at_index(CARRY, RAX, 1, CPU_ALWAYS_SET));
  x86_apply(code, BYTE, OR, RAX, IN_CONSOLE(cpu.modes));
  x86_apply(code, DWORD, OR, RDX, in(RAX));
  shoal_write_push(writer, RDX);
  return true;
}

//-------------------------------------------- jumps ----------------------------------------------

// Every loop has a jump that is not forward, so only those need to mind the frame's limit.
static void write_time_check(atari_writer* writer) {
  x86_test(&writer->code, DWORD, in(CLOCK), OUT_OF_TIME);
  writer_exit_if(writer, IF_NOT_ZERO);
}

static void write_settle(atari_writer* writer, int32_t in_advance) {
  writer_pay(&writer->code, writer->debt + writer->cost + in_advance);
  writer->debt = -in_advance;
  writer->cost = 0;
}

static bool write_branch(atari_writer* writer, x86_operand flag, int32_t bits, x86_condition when) {
  unsigned next = writer->place + writer->length;
  unsigned target = next + (writer->operand ^ 0x80) - 0x80;
  if (target / writer->unit_bytes != writer->place / writer->unit_bytes) return false;
  if (target < next) write_time_check(writer);

  // pay as if it were taken; if it is not, the debt is negative
  write_settle(writer, ((target ^ next) > 0xFF ? 2 : 1) * CYCLE);
  x86_test(&writer->code, bits > 0xFF ? DWORD : BYTE, flag, bits);
  x86_jump(&writer->code, when, writer->tables->entries[target]);
  return true;
}

// Jumps to the address in EAX, which is in the cartridge.
static void write_computed_jump(atari_writer* writer) {
  x86_code* code = &writer->code;
  write_settle(writer, 0);
  x86_load(code, DWORD, PC_BASE, in(RAX));
  x86_apply_number(code, DWORD, AND, in(PC_BASE), -(int32_t)writer->unit_bytes);
  write_find_place(code, RCX);
  x86_jump_through(code, at_index(TABLES, RAX, 3, offsetof(atari_code_tables, entries)));
}

static void write_fixed_jump(atari_writer* writer) {
  x86_code* code = &writer->code;
  if (writer_knows_bank(writer)) {
    write_settle(writer, 0);
    x86_set(code, DWORD, in(PC_BASE), (int32_t)(writer->operand & -writer->unit_bytes));
    x86_jump(code, ALWAYS, writer->tables->entries[writer_place_of(writer, writer->operand)]);
  } else {
    x86_set(code, DWORD, in(RAX), (int32_t)writer->operand);
    write_computed_jump(writer);
  }
}

static x86_operand top_of_stack(int offset) {
  return at_index(CONSOLE, REG_S, 0, (int)offsetof(atari_console, ram) - BUS_NOT_TIA + offset);
}

static bool write_jump(atari_writer* writer) {
  unsigned address = writer->operand;
  if (writer->mode == MODE_ABS ? !(address & BUS_CARTRIDGE)
                               : !bus_is_ram(address) || !bus_is_ram(address + 1)) {
    return false;
  }
  write_time_check(writer);
  if (writer->mode == MODE_ABS) {
    write_fixed_jump(writer);
  } else {
    x86_operand pointer = at(CONSOLE, offsetof(atari_console, ram) + address % ATARI_RAM_BYTES);
    x86_load(&writer->code, WORD, RAX, pointer);
    x86_test(&writer->code, DWORD, in(RAX), BUS_CARTRIDGE);
    writer_exit_if(writer, IF_ZERO);
    write_computed_jump(writer);
  }
  return true;
}

static bool write_call(atari_writer* writer) {
  x86_code* code = &writer->code;
  if (!(writer->operand & BUS_CARTRIDGE)) return false;
  write_time_check(writer);
  x86_apply_number(code, DWORD, CMP, in(REG_S), BUS_NOT_TIA + 1);
  writer_exit_if(writer, IF_BELOW);
  x86_lea(code, DWORD, RAX, at(PC_BASE, writer->place % writer->unit_bytes + 2));
  x86_store(code, WORD, top_of_stack(-1), RAX);
  x86_apply_number(code, DWORD, SUB, in(REG_S), 2);
  write_fixed_jump(writer);
  return true;
}

static bool write_return(atari_writer* writer) {
  x86_code* code = &writer->code;
  const atari_rom* rom = writer->rom;
  write_time_check(writer);
  x86_lea(code, DWORD, RAX, at(REG_S, -BUS_NOT_TIA));
  x86_apply_number(code, DWORD, CMP, in(RAX), ATARI_RAM_BYTES - 2);
  writer_exit_if(writer, IF_NOT_BELOW);

  // it reads the byte before the one that it returns to
  x86_load(code, WORD, RAX, top_of_stack(1));
  x86_lea(code, DWORD, RCX, at(RAX, -(int64_t)(BUS_CARTRIDGE + rom->plain_from)));
  x86_apply_number(code, DWORD, AND, in(RCX), 0x1FFF);
  x86_apply_number(code, DWORD, CMP, in(RCX), (int32_t)(rom->plain_to - rom->plain_from - 1));
  writer_exit_if(writer, IF_NOT_BELOW);
  x86_apply_number(code, DWORD, ADD, in(REG_S), 2);
  x86_apply_number(code, DWORD, ADD, in(RAX), 1);
  write_computed_jump(writer);
  return true;
}

//------------------------------------------ operations -------------------------------------------

static bool write_operation(atari_writer* writer) {
  x86_operand overflow = IN_CONSOLE(cpu.overflow);
  switch (writer->operation) {
    case OP_LDA: return write_load(writer, REG_A);
    case OP_LDX: return write_load(writer, REG_X);
    case OP_LDY: return write_load(writer, REG_Y);
    case OP_STA: return shoal_write_store(writer, REG_A);
    case OP_STX: return shoal_write_store(writer, REG_X);
    case OP_STY: return shoal_write_store(writer, REG_Y);
    case OP_AND: return write_logic(writer, AND);
    case OP_ORA: return write_logic(writer, OR);
    case OP_EOR: return write_logic(writer, XOR);
    case OP_ADC: return write_sum(writer, ADC);
    case OP_SBC: return write_sum(writer, SBB);
    case OP_CMP: return write_compare(writer, REG_A);
    case OP_CPX: return write_compare(writer, REG_X);
    case OP_CPY: return write_compare(writer, REG_Y);
    case OP_BIT: return write_bit(writer);
    case OP_ASL: return write_modify(writer, 0, SHL);
    case OP_LSR: return write_modify(writer, 0, SHR);
    case OP_ROL: return write_modify(writer, 0, RCL);
    case OP_ROR: return write_modify(writer, 0, RCR);
    case OP_INC: return write_modify(writer, 1, SHL);
    case OP_DEC: return write_modify(writer, -1, SHL);
    case OP_INX: return write_count(writer, REG_X, 1);
    case OP_INY: return write_count(writer, REG_Y, 1);
    case OP_DEX: return write_count(writer, REG_X, -1);
    case OP_DEY: return write_count(writer, REG_Y, -1);
    case OP_TAX: return write_transfer(writer, REG_X, REG_A);
    case OP_TAY: return write_transfer(writer, REG_Y, REG_A);
    case OP_TXA: return write_transfer(writer, REG_A, REG_X);
    case OP_TYA: return write_transfer(writer, REG_A, REG_Y);
    case OP_TSX: return write_transfer(writer, REG_X, REG_S);
    case OP_TXS: return write_transfer(writer, REG_S, REG_X);
    case OP_CLC: return write_set(writer, in(CARRY), 0);
    case OP_SEC: return write_set(writer, in(CARRY), 1);
    case OP_CLV: return write_set(writer, overflow, 0);
    case OP_CLD: return write_mode(writer, CPU_DECIMAL, false);
    case OP_SED: return write_mode(writer, CPU_DECIMAL, true);
    case OP_CLI: return write_mode(writer, CPU_INTERRUPT, false);
    case OP_SEI: return write_mode(writer, CPU_INTERRUPT, true);
    case OP_BPL: return write_branch(writer, in(NZ), CPU_NEGATIVE_BITS, IF_ZERO);
    case OP_BMI: return write_branch(writer, in(NZ), CPU_NEGATIVE_BITS, IF_NOT_ZERO);
    case OP_BEQ: return write_branch(writer, in(NZ), 0xFF, IF_ZERO);
    case OP_BNE: return write_branch(writer, in(NZ), 0xFF, IF_NOT_ZERO);
    case OP_BCC: return write_branch(writer, in(CARRY), 1, IF_ZERO);
    case OP_BCS: return write_branch(writer, in(CARRY), 1, IF_NOT_ZERO);
    case OP_BVC: return write_branch(writer, overflow, 1, IF_ZERO);
    case OP_BVS: return write_branch(writer, overflow, 1, IF_NOT_ZERO);
    case OP_JMP: return write_jump(writer);
    case OP_JSR: return write_call(writer);
    case OP_RTS: return write_return(writer);
    case OP_PHP: return write_push_status(writer);
    case OP_PHA: shoal_write_push(writer, REG_A); return true;
    case OP_PLA: shoal_write_pull(writer, REG_A); return write_note(writer, REG_A);
    case OP_NOP: return writer->mode <= MODE_IMM || shoal_write_read(writer, RAX);
    default: return false;
  }
}

bool shoal_write_instruction(atari_writer* writer) {
  if (!write_operation(writer)) return false;
  writer->debt += writer->cost;
  return true;
}
