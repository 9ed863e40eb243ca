// A minimal x86-64 assembler for the JIT. It only writes bytes, so it builds on any processor.

#ifndef SHOAL_ENVS_ATARI_TRANSLATOR_X86_H_
#define SHOAL_ENVS_ATARI_TRANSLATOR_X86_H_

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

// clang-format off
typedef enum x86_register {
  RAX, RCX, RDX, RBX, RSP, RBP, RSI, RDI, R8, R9, R10, R11, R12, R13, R14, R15,
} x86_register;

typedef enum x86_condition {
  IF_OVERFLOW = 0, IF_CARRY = 2, IF_NO_CARRY = 3, IF_ZERO = 4, IF_NOT_ZERO = 5, IF_NEGATIVE = 8,
  IF_BELOW = IF_CARRY, IF_NOT_BELOW = IF_NO_CARRY, ALWAYS = 16,
} x86_condition;

typedef enum x86_arithmetic { ADD, OR, ADC, SBB, AND, SUB, XOR, CMP } x86_arithmetic;
typedef enum x86_shift { RCL = 2, RCR, SHL, SHR } x86_shift;
typedef enum x86_size { BYTE, WORD, DWORD, QWORD } x86_size;
// clang-format on

// A register, or the memory at base + (index << scale) + offset. As in the encoding, an index of
// RSP means none.
typedef struct x86_operand {
  bool is_memory;
  x86_register base;
  x86_register index;
  int scale;
  int32_t offset;
} x86_operand;

// A buffer of machine code.
typedef struct x86_code {
  uint8_t* next;
  uint8_t* end;  // not checked here: the caller must leave room
} x86_code;

// Operands: `in` is a register, and `at` and `at_index` are memory.
static inline x86_operand in(x86_register reg) {
  return (x86_operand){false, reg, RSP};
}

static inline x86_operand at(x86_register base, int64_t offset) {
  return (x86_operand){true, base, RSP, 0, (int32_t)offset};
}

static inline x86_operand at_index(x86_register base, x86_register index, int scale,
                                   int64_t offset) {
  return (x86_operand){true, base, index, scale, (int32_t)offset};
}

// Emits the low `count` bytes of a number, little-endian.
static inline void x86_bytes(x86_code* code, int64_t number, int count) {
  for (int i = 0; i < count; i++) *code->next++ = (uint8_t)((uint64_t)number >> 8 * i);
}

// Emits an instruction with a ModRM byte. `reg` is a register or an opcode extension.
static inline void x86_encode(x86_code* code, x86_size size, unsigned opcode, unsigned reg,
                              x86_operand rm) {
  unsigned rex = (size == QWORD) << 3 | reg >> 3 << 2 | rm.index >> 3 << 1 | rm.base >> 3;
  if (size == WORD) x86_bytes(code, 0x66, 1);
  if (rex) x86_bytes(code, 0x40 | rex, 1);
  if (opcode > 0xFF) x86_bytes(code, opcode >> 8, 1);
  x86_bytes(code, opcode, 1);

  bool has_index_byte = rm.is_memory && (rm.index != RSP || (rm.base & 7) == RSP);
  bool is_near = rm.offset == (int8_t)rm.offset;
  unsigned mod = !rm.is_memory ? 3 : is_near ? 1 : 2;
  x86_bytes(code, mod << 6 | (reg & 7) << 3 | (has_index_byte ? RSP : rm.base & 7), 1);
  if (has_index_byte) x86_bytes(code, rm.scale << 6 | (rm.index & 7) << 3 | (rm.base & 7), 1);
  if (rm.is_memory) x86_bytes(code, rm.offset, is_near ? 1 : 4);
}

// The functions below do not take RSP to RDI as byte registers, which would need a REX prefix.

// Emits MOV to a register, or MOVZX for a byte or a word.
static inline void x86_load(x86_code* code, x86_size size, x86_register to, x86_operand from) {
  x86_encode(code, size == QWORD ? QWORD : DWORD, size <= WORD ? 0x0FB6 + size : 0x8B, to, from);
}

static inline void x86_store(x86_code* code, x86_size size, x86_operand to, x86_register from) {
  x86_encode(code, size, 0x88 + (size != BYTE), from, to);
}

// Emits MOV of an immediate.
static inline void x86_set(x86_code* code, x86_size size, x86_operand to, int32_t number) {
  x86_encode(code, size, 0xC6 + (size != BYTE), 0, to);
  x86_bytes(code, number, size == QWORD ? 4 : 1 << size);
}

static inline void x86_set_pointer(x86_code* code, x86_register to, uintptr_t pointer) {
  x86_bytes(code, 0x48 | to >> 3 | (0xB8 + (to & 7)) << 8, 2);
  x86_bytes(code, (int64_t)pointer, 8);
}

// Emits LEA, which computes the address of `from` and leaves the flags alone.
static inline void x86_lea(x86_code* code, x86_size size, x86_register to, x86_operand from) {
  x86_encode(code, size, 0x8D, to, from);
}

static inline void x86_alu(x86_code* code, x86_size size, x86_arithmetic operation, x86_register to,
                           x86_operand from) {
  x86_encode(code, size, 8 * operation + 2 + (size != BYTE), to, from);
}

// Emits arithmetic with an immediate. `size` must not be WORD.
static inline void x86_alu_immediate(x86_code* code, x86_size size, x86_arithmetic operation,
                                     x86_operand to, int32_t number) {
  bool is_short = size == BYTE || number == (int8_t)number;
  x86_encode(code, size, size == BYTE ? 0x80 : is_short ? 0x83 : 0x81, operation, to);
  x86_bytes(code, number, is_short ? 1 : 4);
}

// Emits TEST of a byte or a dword against an immediate.
static inline void x86_test(x86_code* code, x86_size size, x86_operand value, int32_t bits) {
  x86_encode(code, size, 0xF6 + (size != BYTE), 0, value);
  x86_bytes(code, bits, 1 << size);
}

static inline void x86_shift_by(x86_code* code, x86_size size, x86_shift shift, x86_operand value,
                                int count) {
  x86_encode(code, size, (count == 1 ? 0xD0 : 0xC0) + (size != BYTE), shift, value);
  if (count != 1) x86_bytes(code, count, 1);
}

static inline void x86_shift_by_cl(x86_code* code, x86_shift shift, x86_operand value) {
  x86_encode(code, DWORD, 0xD3, shift, value);
}

static inline void x86_multiply(x86_code* code, x86_register to, x86_operand from, int32_t number) {
  x86_encode(code, DWORD, 0x69, to, from);
  x86_bytes(code, number, 4);
}

// Emits SETcc, which sets a byte to 0 or 1.
static inline void x86_set_if(x86_code* code, x86_condition condition, x86_operand to) {
  x86_encode(code, BYTE, 0x0F90 + condition, 0, to);
}

// Emits JMP or Jcc. Jumps and calls always have a 32-bit displacement, so both passes give the same
// layout.
static inline void x86_jump(x86_code* code, x86_condition condition, const uint8_t* target) {
  x86_bytes(code, condition == ALWAYS ? 0xE9 : 0x800F + (condition << 8),
            condition == ALWAYS ? 1 : 2);
  x86_bytes(code, target - (code->next + 4), 4);
}

static inline void x86_call(x86_code* code, const uint8_t* target) {
  x86_bytes(code, 0xE8, 1);
  x86_bytes(code, target - (code->next + 4), 4);
}

static inline void x86_jump_indirect(x86_code* code, x86_operand target) {
  x86_encode(code, DWORD, 0xFF, 4, target);
}

static inline void x86_call_indirect(x86_code* code, x86_operand target) {
  x86_encode(code, DWORD, 0xFF, 2, target);
}

static inline void x86_push(x86_code* code, x86_register reg) {
  if (reg >> 3) x86_bytes(code, 0x41, 1);
  x86_bytes(code, 0x50 + (reg & 7), 1);
}

static inline void x86_pop(x86_code* code, x86_register reg) {
  if (reg >> 3) x86_bytes(code, 0x41, 1);
  x86_bytes(code, 0x58 + (reg & 7), 1);
}

static inline void x86_return(x86_code* code) {
  x86_bytes(code, 0xC3, 1);
}

#endif  // SHOAL_ENVS_ATARI_TRANSLATOR_X86_H_
