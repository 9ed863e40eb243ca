// What the parts of the translator share: the registers' roles, and the instruction being written.

#ifndef SHOAL_ENVS_ATARI_TRANSLATOR_WRITER_H_
#define SHOAL_ENVS_ATARI_TRANSLATOR_WRITER_H_

#include "envs/atari/console/bus.h"
#include "envs/atari/console/opcodes.h"
#include "envs/atari/translator/x86.h"

// RAX, RCX and RDX are free. The 6507's registers have zeros above their low byte.
#define CONSOLE RBX
#define BUS RBP
#define LOG RSI
#define CLOCK RDI  // the cycle from bit 16 up, and below that a count of instructions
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
  CYCLE = 1 << 16,        // on the clock
  OUT_OF_TIME = 1 << 15,  // set in the clock's count as the frame's limit draws near
  MAX_DEBT_CYCLES = 100,
};

// What translated code looks up. A place is an offset in the ROM.
typedef struct atari_code_tables {
  uint8_t rom[ATARI_MAX_ROM_BYTES];
  const uint8_t* entries[ATARI_MAX_ROM_BYTES];  // by place
} atari_code_tables;

typedef struct atari_writer {
  const atari_rom* rom;
  atari_code_tables* tables;
  unsigned unit_bytes;            // a run of places that are always mapped together
  x86_code code;                  // the usual path
  x86_code aside;                 // the rare ones, kept out of its way
  const uint8_t* leave;           // returns to C, at the address PC_BASE + EAX
  const uint8_t* read_elsewhere;  // see shoal_write_read_elsewhere

  // Straight runs of instructions add to the clock once. This is what the run so far still owes.
  int32_t debt;

  // the instruction
  unsigned place;
  atari_operation operation;
  atari_mode mode;
  unsigned length;
  unsigned operand;
  int32_t cost;         // on the clock
  const uint8_t* exit;  // hands the instruction to the interpreter; NULL until needed
} atari_writer;

static inline void writer_pay(x86_code* code, int32_t debt) {
  if (debt) x86_lea(code, QWORD, CLOCK, at(CLOCK, debt));
}

// Returns code that leaves the instruction to the interpreter. It must not have changed anything
// yet. Call this before starting on a path aside, as it may write there.
static inline const uint8_t* writer_exit(atari_writer* writer) {
  if (!writer->exit) {
    writer->exit = writer->aside.next;
    writer_pay(&writer->aside, writer->debt);
    x86_set(&writer->aside, DWORD, in(RAX), (int32_t)(writer->place % writer->unit_bytes));
    x86_jump(&writer->aside, ALWAYS, writer->leave);
  }
  return writer->exit;
}

static inline void writer_exit_if(atari_writer* writer, x86_condition condition) {
  x86_jump(&writer->code, condition, writer_exit(writer));
}

// Returns whether code can tell from its own place what every address in the cartridge holds.
static inline bool writer_knows_bank(const atari_writer* writer) {
  return writer->rom->banking == ATARI_UNBANKED || writer->rom->banking == ATARI_WHOLE_BANKS;
}

// Returns the place of an address, if writer_knows_bank.
static inline unsigned writer_place_of(const atari_writer* writer, unsigned address) {
  return writer->place / ATARI_BANK_BYTES * ATARI_BANK_BYTES + address % ATARI_BANK_BYTES;
}

// Replaces the address in EAX with its place, as the banks stand. Uses `spare`.
static inline void write_find_place(x86_code* code, x86_register spare) {
  x86_load(code, DWORD, spare, in(RAX));
  x86_shift_by(code, DWORD, SHR, in(spare), 10);
  x86_apply_number(code, DWORD, AND, in(spare), 15);
  x86_apply_number(code, DWORD, AND, in(RAX), ATARI_SLICE_BYTES - 1);
  x86_apply(code, DWORD, ADD, RAX, at_index(BUS, spare, 2, offsetof(atari_bus, slice_starts)));
}

// The functions that return bool write nothing if it is false; the interpreter then takes over.

// In accesses.c: the instruction's operand.
bool shoal_write_read(atari_writer* writer, x86_register to);
bool shoal_write_store(atari_writer* writer, x86_register from);
bool shoal_write_find_ram(atari_writer* writer, x86_operand* ram);
void shoal_write_push(atari_writer* writer, x86_register from);
void shoal_write_pull(atari_writer* writer, x86_register to);
const uint8_t* shoal_write_read_elsewhere(x86_code* code);

// In instructions.c. It pays for the instruction, or adds it to the debt.
bool shoal_write_instruction(atari_writer* writer);

#endif  // SHOAL_ENVS_ATARI_TRANSLATOR_WRITER_H_
