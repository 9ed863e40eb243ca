// Emits the code for each 6507 operation. Undocumented and rare ones are left to the interpreter.

#include "envs/atari/translator/emitter.h"

//------------------------------------------ arithmetic -------------------------------------------

static bool emit_set_nz(atari_emitter* emitter, x86_register result) {
  x86_load(&emitter->code, DWORD, NZ, in(result));
  return true;
}

static bool emit_load(atari_emitter* emitter, x86_register to) {
  return shoal_emit_read(emitter, to) && emit_set_nz(emitter, to);
}

static bool emit_transfer(atari_emitter* emitter, x86_register to, x86_register from) {
  x86_load(&emitter->code, DWORD, to, in(from));
  return to == REG_S || emit_set_nz(emitter, to);
}

static bool emit_logic(atari_emitter* emitter, x86_arithmetic operation) {
  if (!shoal_emit_read(emitter, RAX)) return false;
  x86_alu(&emitter->code, DWORD, operation, REG_A, in(RAX));
  return emit_set_nz(emitter, REG_A);
}

// Emits ADC or SBC. Decimal mode exits to the interpreter. x86's carry is the 6507's after an
// addition, and its inverse after a subtraction.
static bool emit_sum(atari_emitter* emitter, x86_arithmetic operation) {
  x86_code* code = &emitter->code;
  x86_test(code, BYTE, IN_CONSOLE(cpu.modes), CPU_DECIMAL);
  emit_exit_if(emitter, IF_NOT_ZERO);
  if (!shoal_emit_read(emitter, RAX)) return false;
  x86_alu_immediate(code, BYTE, operation == ADC ? ADD : CMP, in(CARRY), operation == ADC ? -1 : 1);
  x86_alu(code, BYTE, operation, REG_A, in(RAX));
  x86_set_if(code, operation == ADC ? IF_CARRY : IF_NO_CARRY, in(CARRY));
  x86_set_if(code, IF_OVERFLOW, IN_CONSOLE(cpu.overflow));
  return emit_set_nz(emitter, REG_A);
}

static bool emit_compare(atari_emitter* emitter, x86_register left) {
  if (!shoal_emit_read(emitter, RAX)) return false;
  emit_set_nz(emitter, left);
  x86_alu(&emitter->code, BYTE, SUB, NZ, in(RAX));
  x86_set_if(&emitter->code, IF_NO_CARRY, in(CARRY));
  return true;
}

static bool emit_bit(atari_emitter* emitter) {
  x86_code* code = &emitter->code;
  if (!shoal_emit_read(emitter, NZ)) return false;
  x86_test(code, BYTE, in(NZ), 0x40);
  x86_set_if(code, IF_NOT_ZERO, IN_CONSOLE(cpu.overflow));
  x86_load(code, DWORD, RAX, in(NZ));
  x86_alu_immediate(code, DWORD, AND, in(RAX), 0x80);
  x86_alu(code, DWORD, AND, NZ, in(REG_A));
  x86_lea(code, DWORD, NZ, at_index(NZ, RAX, 1, 0));
  return true;
}

// Emits INX, INY, DEX or DEY.
static bool emit_count(atari_emitter* emitter, x86_register reg, int step) {
  x86_alu_immediate(&emitter->code, BYTE, ADD, in(reg), step);
  return emit_set_nz(emitter, reg);
}

// Emits a read-modify-write of A or a byte of RAM: adds `step` if that is not zero, or else shifts
// by one bit.
static bool emit_modify(atari_emitter* emitter, int step, x86_shift shift) {
  x86_code* code = &emitter->code;
  x86_operand ram;
  bool is_in_ram = emitter->mode != MODE_ACC;
  if (is_in_ram && !shoal_emit_find_ram(emitter, &ram)) return false;
  if (is_in_ram) x86_load(code, BYTE, NZ, ram);

  x86_operand value = in(is_in_ram ? NZ : REG_A);
  if (step) {
    x86_alu_immediate(code, BYTE, ADD, value, step);
  } else {
    if (shift == RCL || shift == RCR) x86_alu_immediate(code, BYTE, ADD, in(CARRY), -1);
    x86_shift_by(code, BYTE, shift, value, 1);
    x86_set_if(code, IF_CARRY, in(CARRY));
  }
  if (is_in_ram) x86_store(code, BYTE, ram, NZ);
  return is_in_ram || emit_set_nz(emitter, REG_A);
}

//-------------------------------------------- flags ----------------------------------------------

static bool emit_set(atari_emitter* emitter, x86_operand flag, int value) {
  x86_set(&emitter->code, flag.is_memory ? BYTE : DWORD, flag, value);
  return true;
}

static bool emit_mode(atari_emitter* emitter, int bit, bool is_set) {
  x86_alu_immediate(&emitter->code, BYTE, is_set ? OR : AND, IN_CONSOLE(cpu.modes),
                    is_set ? bit : ~bit);
  return true;
}

// Emits PHP, which packs the flags into a byte.
static bool emit_push_status(atari_emitter* emitter) {
  x86_code* code = &emitter->code;
  x86_alu(code, DWORD, XOR, RAX, in(RAX));
  x86_load(code, BYTE, RDX, IN_CONSOLE(cpu.overflow));
  x86_test(code, DWORD, in(NZ), CPU_NEGATIVE_BITS);
  x86_set_if(code, IF_NOT_ZERO, in(RAX));
  x86_lea(code, DWORD, RDX, at_index(RDX, RAX, 1, 0));
  x86_shift_by(code, DWORD, SHL, in(RDX), 6);
  x86_test(code, BYTE, in(NZ), 0xFF);
  x86_set_if(code, IF_ZERO, in(RAX));
  x86_lea(code, DWORD, RAX, at_index(CARRY, RAX, 1, CPU_ALWAYS_SET));
  x86_alu(code, BYTE, OR, RAX, IN_CONSOLE(cpu.modes));
  x86_alu(code, DWORD, OR, RDX, in(RAX));
  shoal_emit_push(emitter, RDX);
  return true;
}

//-------------------------------------------- jumps ----------------------------------------------

// Emits an exit for when the frame's instruction limit is near. Every loop has a jump or a backward
// branch, so only those need the check.
static void emit_time_check(atari_emitter* emitter) {
  x86_test(&emitter->code, DWORD, in(CLOCK), OUT_OF_TIME);
  emit_exit_if(emitter, IF_NOT_ZERO);
}

// Emits the addition of the pending clock, this instruction's cost and `in_advance`. The advance
// stays pending as a negative amount.
static void emit_flush_clock(atari_emitter* emitter, int32_t in_advance) {
  emit_add_clock(&emitter->code, emitter->pending + emitter->cost + in_advance);
  emitter->pending = -in_advance;
  emitter->cost = 0;
}

// Emits a conditional branch on `bits` of `flag`. Returns false if the target is in another mapping
// unit.
static bool emit_branch(atari_emitter* emitter, x86_operand flag, int32_t bits,
                        x86_condition when) {
  unsigned next = emitter->rom_offset + emitter->length;
  unsigned target = next + (emitter->operand ^ 0x80) - 0x80;
  if (target / emitter->unit_bytes != emitter->rom_offset / emitter->unit_bytes) return false;
  if (target < next) emit_time_check(emitter);

  // add the cycles of a taken branch now; the fall-through path takes them back later
  emit_flush_clock(emitter, ((target ^ next) > 0xFF ? 2 : 1) * CYCLE);
  x86_test(&emitter->code, bits > 0xFF ? DWORD : BYTE, flag, bits);
  x86_jump(&emitter->code, when, emitter->tables->entries[target]);
  return true;
}

// Emits a jump to the cartridge address in EAX, through the table of entry points.
static void emit_computed_jump(atari_emitter* emitter) {
  x86_code* code = &emitter->code;
  emit_flush_clock(emitter, 0);
  x86_load(code, DWORD, PC_BASE, in(RAX));
  x86_alu_immediate(code, DWORD, AND, in(PC_BASE), -(int32_t)emitter->unit_bytes);
  emit_rom_offset(code, RCX);
  x86_jump_indirect(code, at_index(TABLES, RAX, 3, offsetof(atari_code_tables, entries)));
}

static void emit_fixed_jump(atari_emitter* emitter) {
  x86_code* code = &emitter->code;
  if (emitter_knows_bank(emitter)) {
    emit_flush_clock(emitter, 0);
    x86_set(code, DWORD, in(PC_BASE), (int32_t)(emitter->operand & -emitter->unit_bytes));
    x86_jump(code, ALWAYS, emitter->tables->entries[rom_offset_of(emitter, emitter->operand)]);
  } else {
    x86_set(code, DWORD, in(RAX), (int32_t)emitter->operand);
    emit_computed_jump(emitter);
  }
}

// Returns the byte of RAM at the stack pointer plus `offset`.
static x86_operand top_of_stack(int offset) {
  return at_index(CONSOLE, REG_S, 0, (int)offsetof(atari_console, ram) - BUS_NOT_TIA + offset);
}

static bool emit_jump(atari_emitter* emitter) {
  unsigned address = emitter->operand;
  if (emitter->mode == MODE_ABS ? !(address & BUS_CARTRIDGE)
                                : !bus_is_ram(address) || !bus_is_ram(address + 1)) {
    return false;
  }
  emit_time_check(emitter);
  if (emitter->mode == MODE_ABS) {
    emit_fixed_jump(emitter);
  } else {
    x86_operand pointer = at(CONSOLE, offsetof(atari_console, ram) + address % ATARI_RAM_BYTES);
    x86_load(&emitter->code, WORD, RAX, pointer);
    x86_test(&emitter->code, DWORD, in(RAX), BUS_CARTRIDGE);
    emit_exit_if(emitter, IF_ZERO);
    emit_computed_jump(emitter);
  }
  return true;
}

// Emits JSR. It exits to the interpreter unless both pushed bytes go to RAM.
static bool emit_call(atari_emitter* emitter) {
  x86_code* code = &emitter->code;
  if (!(emitter->operand & BUS_CARTRIDGE)) return false;
  emit_time_check(emitter);
  x86_alu_immediate(code, DWORD, CMP, in(REG_S), BUS_NOT_TIA + 1);
  emit_exit_if(emitter, IF_BELOW);
  x86_lea(code, DWORD, RAX, at(PC_BASE, emitter->rom_offset % emitter->unit_bytes + 2));
  x86_store(code, WORD, top_of_stack(-1), RAX);
  x86_alu_immediate(code, DWORD, SUB, in(REG_S), 2);
  emit_fixed_jump(emitter);
  return true;
}

// Emits RTS. It exits to the interpreter unless it pulls from RAM and returns to plain ROM.
static bool emit_return(atari_emitter* emitter) {
  x86_code* code = &emitter->code;
  const atari_rom* rom = emitter->rom;
  emit_time_check(emitter);
  x86_lea(code, DWORD, RAX, at(REG_S, -BUS_NOT_TIA));
  x86_alu_immediate(code, DWORD, CMP, in(RAX), ATARI_RAM_BYTES - 2);
  emit_exit_if(emitter, IF_NOT_BELOW);

  // RTS also reads the byte before the return address, so both must be in plain ROM
  x86_load(code, WORD, RAX, top_of_stack(1));
  x86_lea(code, DWORD, RCX, at(RAX, -(int64_t)(BUS_CARTRIDGE + rom->plain_from)));
  x86_alu_immediate(code, DWORD, AND, in(RCX), 0x1FFF);
  x86_alu_immediate(code, DWORD, CMP, in(RCX), (int32_t)(rom->plain_to - rom->plain_from - 1));
  emit_exit_if(emitter, IF_NOT_BELOW);
  x86_alu_immediate(code, DWORD, ADD, in(REG_S), 2);
  x86_alu_immediate(code, DWORD, ADD, in(RAX), 1);
  emit_computed_jump(emitter);
  return true;
}

//------------------------------------------ operations -------------------------------------------

static bool emit_operation(atari_emitter* emitter) {
  x86_operand overflow = IN_CONSOLE(cpu.overflow);
  switch (emitter->operation) {
    case OP_LDA: return emit_load(emitter, REG_A);
    case OP_LDX: return emit_load(emitter, REG_X);
    case OP_LDY: return emit_load(emitter, REG_Y);
    case OP_STA: return shoal_emit_store(emitter, REG_A);
    case OP_STX: return shoal_emit_store(emitter, REG_X);
    case OP_STY: return shoal_emit_store(emitter, REG_Y);
    case OP_AND: return emit_logic(emitter, AND);
    case OP_ORA: return emit_logic(emitter, OR);
    case OP_EOR: return emit_logic(emitter, XOR);
    case OP_ADC: return emit_sum(emitter, ADC);
    case OP_SBC: return emit_sum(emitter, SBB);
    case OP_CMP: return emit_compare(emitter, REG_A);
    case OP_CPX: return emit_compare(emitter, REG_X);
    case OP_CPY: return emit_compare(emitter, REG_Y);
    case OP_BIT: return emit_bit(emitter);
    case OP_ASL: return emit_modify(emitter, 0, SHL);
    case OP_LSR: return emit_modify(emitter, 0, SHR);
    case OP_ROL: return emit_modify(emitter, 0, RCL);
    case OP_ROR: return emit_modify(emitter, 0, RCR);
    case OP_INC: return emit_modify(emitter, 1, SHL);
    case OP_DEC: return emit_modify(emitter, -1, SHL);
    case OP_INX: return emit_count(emitter, REG_X, 1);
    case OP_INY: return emit_count(emitter, REG_Y, 1);
    case OP_DEX: return emit_count(emitter, REG_X, -1);
    case OP_DEY: return emit_count(emitter, REG_Y, -1);
    case OP_TAX: return emit_transfer(emitter, REG_X, REG_A);
    case OP_TAY: return emit_transfer(emitter, REG_Y, REG_A);
    case OP_TXA: return emit_transfer(emitter, REG_A, REG_X);
    case OP_TYA: return emit_transfer(emitter, REG_A, REG_Y);
    case OP_TSX: return emit_transfer(emitter, REG_X, REG_S);
    case OP_TXS: return emit_transfer(emitter, REG_S, REG_X);
    case OP_CLC: return emit_set(emitter, in(CARRY), 0);
    case OP_SEC: return emit_set(emitter, in(CARRY), 1);
    case OP_CLV: return emit_set(emitter, overflow, 0);
    case OP_CLD: return emit_mode(emitter, CPU_DECIMAL, false);
    case OP_SED: return emit_mode(emitter, CPU_DECIMAL, true);
    case OP_CLI: return emit_mode(emitter, CPU_INTERRUPT, false);
    case OP_SEI: return emit_mode(emitter, CPU_INTERRUPT, true);
    case OP_BPL: return emit_branch(emitter, in(NZ), CPU_NEGATIVE_BITS, IF_ZERO);
    case OP_BMI: return emit_branch(emitter, in(NZ), CPU_NEGATIVE_BITS, IF_NOT_ZERO);
    case OP_BEQ: return emit_branch(emitter, in(NZ), 0xFF, IF_ZERO);
    case OP_BNE: return emit_branch(emitter, in(NZ), 0xFF, IF_NOT_ZERO);
    case OP_BCC: return emit_branch(emitter, in(CARRY), 1, IF_ZERO);
    case OP_BCS: return emit_branch(emitter, in(CARRY), 1, IF_NOT_ZERO);
    case OP_BVC: return emit_branch(emitter, overflow, 1, IF_ZERO);
    case OP_BVS: return emit_branch(emitter, overflow, 1, IF_NOT_ZERO);
    case OP_JMP: return emit_jump(emitter);
    case OP_JSR: return emit_call(emitter);
    case OP_RTS: return emit_return(emitter);
    case OP_PHP: return emit_push_status(emitter);
    case OP_PHA: shoal_emit_push(emitter, REG_A); return true;
    case OP_PLA: shoal_emit_pull(emitter, REG_A); return emit_set_nz(emitter, REG_A);
    case OP_NOP: return emitter->mode <= MODE_IMM || shoal_emit_read(emitter, RAX);
    default: return false;
  }
}

bool shoal_emit_instruction(atari_emitter* emitter) {
  if (!emit_operation(emitter)) return false;
  emitter->pending += emitter->cost;
  return true;
}
