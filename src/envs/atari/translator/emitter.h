// The JIT's code emitter: the register allocation, and the state of the instruction being compiled.
//
// Code goes to two buffers: the hot path, and a cold path for rare cases and exits. One register,
// the clock, counts both cycles and instructions. Straight-line code does not update it at every
// instruction: the costs add up at compile time, as the pending clock, and are flushed together.

#ifndef SHOAL_ENVS_ATARI_TRANSLATOR_EMITTER_H_
#define SHOAL_ENVS_ATARI_TRANSLATOR_EMITTER_H_

#include "envs/atari/console/bus.h"
#include "envs/atari/console/opcodes.h"
#include "envs/atari/translator/x86.h"

// The register allocation. RAX, RCX and RDX are scratch. The 6507's registers are zero-extended.
#define CONSOLE RBX
#define BUS RBP
#define LOG RSI    // the next free entry of the TIA log
#define CLOCK RDI  // the cycle from bit 16 up, and a biased instruction count below
#define REG_A R8
#define REG_X R9
#define REG_Y R10
#define NZ R11
#define CARRY R12
#define REG_S R13
#define TABLES R14   // an atari_code_tables
#define PC_BASE R15  // the program counter's bits above `unit_bytes`

#define IN_CONSOLE(field) at(CONSOLE, offsetof(atari_console, field))
#define IN_BUS(field) at(BUS, offsetof(atari_bus, field))

enum {
  CYCLE = 1 << 16,           // one CPU cycle, in clock units
  OUT_OF_TIME = 1 << 15,     // the bit of the clock that is set once the instruction limit is near
  MAX_PENDING_CYCLES = 100,  // the pending clock is flushed when it exceeds this
};

// The tables that generated code reads.
typedef struct atari_code_tables {
  uint8_t rom[ATARI_MAX_ROM_BYTES];
  const uint8_t* entries[ATARI_MAX_ROM_BYTES];  // the entry point for each ROM offset
} atari_code_tables;

typedef struct atari_emitter {
  const atari_rom* rom;
  atari_code_tables* tables;
  unsigned unit_bytes;       // the size of a mapping unit: ROM that bank switching moves as one
  x86_code code;             // the hot path
  x86_code cold;             // the cold path
  const uint8_t* epilogue;   // returns to C, with the program counter at PC_BASE + EAX
  const uint8_t* read_slow;  // see shoal_emit_read_slow

  // The clock units that the block's earlier instructions have not yet added to CLOCK.
  int32_t pending;

  // the instruction being compiled
  unsigned rom_offset;
  atari_operation operation;
  atari_mode mode;
  unsigned length;  // in bytes
  unsigned operand;
  int32_t cost;         // in clock units: its base cycles, and one instruction
  const uint8_t* exit;  // its exit stub; NULL until one is needed
} atari_emitter;

// Emits an addition to CLOCK, which leaves the x86 flags alone.
static inline void emit_add_clock(x86_code* code, int32_t pending) {
  if (pending) x86_lea(code, QWORD, CLOCK, at(CLOCK, pending));
}

// Returns the stub that exits to the interpreter at this instruction, and emits it on first use.
// Code may jump there only before the instruction has changed any state. Call this before starting
// on a cold path, as the stub goes in the same buffer.
static inline const uint8_t* emit_exit_stub(atari_emitter* emitter) {
  if (!emitter->exit) {
    emitter->exit = emitter->cold.next;
    emit_add_clock(&emitter->cold, emitter->pending);
    x86_set(&emitter->cold, DWORD, in(RAX), (int32_t)(emitter->rom_offset % emitter->unit_bytes));
    x86_jump(&emitter->cold, ALWAYS, emitter->epilogue);
  }
  return emitter->exit;
}

static inline void emit_exit_if(atari_emitter* emitter, x86_condition condition) {
  x86_jump(&emitter->code, condition, emit_exit_stub(emitter));
}

// Returns whether an instruction's own ROM offset determines the mapping of the whole cartridge.
static inline bool emitter_knows_bank(const atari_emitter* emitter) {
  return emitter->rom->banking == ATARI_UNBANKED || emitter->rom->banking == ATARI_BANKING_F8_F6;
}

// Returns the ROM offset of an address in the instruction's own bank. Needs emitter_knows_bank.
static inline unsigned rom_offset_of(const atari_emitter* emitter, unsigned address) {
  return emitter->rom_offset / ATARI_BANK_BYTES * ATARI_BANK_BYTES + address % ATARI_BANK_BYTES;
}

// Emits code that replaces the address in EAX with its ROM offset in the current banks. Clobbers
// `spare`.
static inline void emit_rom_offset(x86_code* code, x86_register spare) {
  x86_load(code, DWORD, spare, in(RAX));
  x86_shift_by(code, DWORD, SHR, in(spare), 10);
  x86_alu_immediate(code, DWORD, AND, in(spare), 15);
  x86_alu_immediate(code, DWORD, AND, in(RAX), ATARI_SLICE_BYTES - 1);
  x86_alu(code, DWORD, ADD, RAX, at_index(BUS, spare, 2, offsetof(atari_bus, slice_starts)));
}

// A function below returns false to leave the instruction to the interpreter. It has then emitted
// nothing that changes the console's state.

// In accesses.c: the instruction's memory accesses. shoal_emit_find_ram gives the byte of RAM that
// a read-modify-write works on, and exits at run time if the address is elsewhere.
bool shoal_emit_read(atari_emitter* emitter, x86_register to);
bool shoal_emit_store(atari_emitter* emitter, x86_register from);
bool shoal_emit_find_ram(atari_emitter* emitter, x86_operand* ram);
void shoal_emit_push(atari_emitter* emitter, x86_register from);
void shoal_emit_pull(atari_emitter* emitter, x86_register to);
const uint8_t* shoal_emit_read_slow(x86_code* code);

// In instructions.c: emits the decoded instruction, and adds its cost to CLOCK or to `pending`.
bool shoal_emit_instruction(atari_emitter* emitter);

#endif  // SHOAL_ENVS_ATARI_TRANSLATOR_EMITTER_H_
