#include "envs/atari/console/translator.h"

#include <stdlib.h>

#include "base/system.h"
#include "envs/atari/translator/emitter.h"

enum {
  CODE_BYTES_PER_OFFSET = 160,  // reserved for each ROM byte, on each of the hot and cold paths
  SPARE_ROOM = 1024,            // far more bytes than the code for any one instruction
  // Between two checks of the instruction limit, code only runs forward, within one bank.
  UNCHECKED_INSTRUCTIONS = ATARI_BANK_BYTES + MAX_PENDING_CYCLES,
  // Added to the instruction count, so that bit OUT_OF_TIME turns on that far before the limit.
  COUNT_BIAS = OUT_OF_TIME - (ATARI_MAX_INSTRUCTIONS - UNCHECKED_INSTRUCTIONS),
};

// The entry point of generated code. Runs from `entry` until an exit, and returns the clock. From
// `late_clock` on, TIA writes exit to the interpreter.
typedef int64_t entry_fn(int64_t clock, atari_bus* bus, const uint8_t* entry, int64_t late_clock);

struct atari_translation {
  atari_code_tables tables;
  entry_fn* enter;
  uint8_t* code;
  size_t code_bytes;
};

typedef struct opcode {
  uint8_t operation;
  uint8_t mode;
  uint8_t cycles;
} opcode;

#define LIST_OPCODE(code, operation, mode, cycles) {OP_##operation, MODE_##mode, cycles},
static const opcode opcodes[256] = {ATARI_OPCODES(LIST_OPCODE)};

//----------------------------------------- entry and exit ----------------------------------------

static const x86_register callee_saved[] = {RBX, RBP, R12, R13, R14, R15};
enum { NUM_CALLEE_SAVED = sizeof callee_saved / sizeof *callee_saved };

// The 6507 registers that live in x86 registers while generated code runs.
static const struct {
  x86_register reg;
  x86_size size;
  size_t offset;
} cpu_registers[] = {{REG_A, BYTE, offsetof(atari_console, cpu.a)},
                     {REG_X, BYTE, offsetof(atari_console, cpu.x)},
                     {REG_Y, BYTE, offsetof(atari_console, cpu.y)},
                     {REG_S, BYTE, offsetof(atari_console, cpu.s)},
                     {CARRY, BYTE, offsetof(atari_console, cpu.carry)},
                     {NZ, WORD, offsetof(atari_console, cpu.nz)}};
enum { NUM_CPU_REGISTERS = sizeof cpu_registers / sizeof *cpu_registers };

// Emits the entry_fn, in the System V calling convention. `late_clock` stays on top of the stack.
static void emit_prologue(atari_emitter* emitter) {
  x86_code* code = &emitter->code;
  x86_bytes(code, 0xFA1E0FF3, 4);  // ENDBR64
  for (int i = 0; i < NUM_CALLEE_SAVED; i++) x86_push(code, callee_saved[i]);
  x86_push(code, RCX);
  x86_load(code, QWORD, BUS, in(RSI));
  x86_load(code, QWORD, CONSOLE, IN_BUS(console));
  x86_load(code, QWORD, LOG, IN_BUS(log));
  x86_set_pointer(code, TABLES, (uintptr_t)emitter->tables);
  for (int i = 0; i < NUM_CPU_REGISTERS; i++) {
    x86_operand home = at(CONSOLE, (int64_t)cpu_registers[i].offset);
    x86_load(code, cpu_registers[i].size, cpu_registers[i].reg, home);
  }
  x86_load(code, WORD, PC_BASE, IN_CONSOLE(cpu.pc));
  x86_alu_immediate(code, DWORD, AND, in(PC_BASE), -(int32_t)emitter->unit_bytes);
  x86_jump_indirect(code, in(RDX));
}

// Emits the return to C, which stores the registers back. The program counter is PC_BASE + EAX.
static void emit_epilogue(atari_emitter* emitter) {
  x86_code* code = &emitter->code;
  x86_alu(code, DWORD, ADD, RAX, in(PC_BASE));
  x86_store(code, WORD, IN_CONSOLE(cpu.pc), RAX);
  for (int i = 0; i < NUM_CPU_REGISTERS; i++) {
    x86_operand home = at(CONSOLE, (int64_t)cpu_registers[i].offset);
    x86_store(code, cpu_registers[i].size, home, cpu_registers[i].reg);
  }
  x86_store(code, QWORD, IN_BUS(log), LOG);
  x86_load(code, QWORD, RAX, in(CLOCK));
  x86_pop(code, RCX);
  for (int i = NUM_CALLEE_SAVED; i-- > 0;) x86_pop(code, callee_saved[i]);
  x86_return(code);
}

void shoal_translation_run(const atari_translation* translation, atari_bus* bus) {
  atari_console* console = bus->console;
  int32_t count = bus->instructions + COUNT_BIAS;
  if (!(console->cpu.pc & BUS_CARTRIDGE) || count >= OUT_OF_TIME) return;

  const uint8_t* entry = translation->tables.entries[bus_rom_offset(bus, console->cpu.pc)];
  int64_t late_clock = (int64_t)(bus->late_cycle - 2 * MAX_PENDING_CYCLES) * CYCLE;
  int64_t clock = translation->enter((int64_t)console->now * CYCLE + count, bus, entry, late_clock);
  console->now = (int32_t)(clock >> 16);
  bus->instructions = (int32_t)(clock & 0xFFFF) - COUNT_BIAS;
}

//--------------------------------------------- blocks --------------------------------------------

// Flags kept for each ROM offset: a jump goes there, and its code has been emitted.
enum { IS_TARGET = 1, IS_EMITTED = 2 };

// Returns whether fetching the byte at a ROM offset has no side effects.
static bool is_plain_offset(const atari_rom* rom, unsigned rom_offset) {
  // in E0 only the last slice can be mapped at the hotspots
  bool is_under_hot_spots = rom->banking != ATARI_BANKING_E0 || rom_offset / ATARI_SLICE_BYTES == 7;
  return !is_under_hot_spots || rom_is_plain(rom, BUS_CARTRIDGE | rom_offset);
}

// Decodes the instruction at a ROM offset into the emitter. Returns false if fetching it has side
// effects, or if it reaches the end of its mapping unit, where what follows may be any slice.
static bool decode(atari_emitter* emitter, unsigned rom_offset) {
  const uint8_t* bytes = emitter->rom->bytes + rom_offset;
  opcode found = opcodes[bytes[0]];
  emitter->rom_offset = rom_offset;
  emitter->operation = found.operation;
  emitter->mode = found.mode;
  emitter->length = 1 + (found.mode >= MODE_IMM) + (found.mode >= MODE_ABS);
  emitter->cost = found.cycles * CYCLE + 1;
  emitter->exit = NULL;
  if (rom_offset % emitter->unit_bytes + emitter->length >= emitter->unit_bytes) return false;
  emitter->operand =
      emitter->length == 1 ? 0 : bytes[1] | (emitter->length == 3 ? bytes[2] << 8 : 0);
  return is_plain_offset(emitter->rom, rom_offset) &&
         is_plain_offset(emitter->rom, rom_offset + emitter->length - 1);
}

// Marks the likely targets of jumps and branches, by a linear sweep. The pending clock is flushed
// before a target, so jumps to it need no stub on the cold path.
static void mark_targets(atari_emitter* emitter, uint8_t* marks, unsigned rom_size) {
  for (unsigned rom_offset = 0; rom_offset < rom_size;) {
    if (decode(emitter, rom_offset)) {
      unsigned next = rom_offset + emitter->length;
      bool is_jump = emitter->operation == OP_JMP || emitter->operation == OP_JSR;
      if (is_jump) marks[rom_offset_of(emitter, emitter->operand)] = IS_TARGET;
      if (emitter->mode == MODE_REL)
        marks[(next + (emitter->operand ^ 0x80) - 0x80) % rom_size] = IS_TARGET;
    }
    rom_offset += emitter->length;
  }
}

// Emits the instruction at a ROM offset, and records its entry point. Returns whether execution can
// fall through to the next instruction.
static bool emit_at_offset(atari_emitter* emitter, unsigned rom_offset, bool is_target) {
  if (is_target || emitter->pending > MAX_PENDING_CYCLES * CYCLE) {
    emit_add_clock(&emitter->code, emitter->pending);
    emitter->pending = 0;
  }

  // an entry in mid-block goes through a stub that cancels the earlier instructions' pending clock
  emitter->tables->entries[rom_offset] = emitter->pending ? emitter->cold.next : emitter->code.next;
  if (emitter->pending) {
    emit_add_clock(&emitter->cold, -emitter->pending);
    x86_jump(&emitter->cold, ALWAYS, emitter->code.next);
  }

  if (decode(emitter, rom_offset) && shoal_emit_instruction(emitter)) {
    return emitter->operation != OP_JMP && emitter->operation != OP_JSR &&
           emitter->operation != OP_RTS;
  }
  emit_exit_if(emitter, ALWAYS);
  emitter->pending = 0;
  return false;
}

static bool has_room(const atari_emitter* emitter) {
  return emitter->code.end - emitter->code.next > SPARE_ROOM &&
         emitter->cold.end - emitter->cold.next > SPARE_ROOM;
}

// Emits consecutive instructions, until it reaches one that has been emitted. The first such block
// soon aligns with the real program's instructions, so their code is contiguous and in order.
static void emit_block(atari_emitter* emitter, uint8_t* marks, unsigned rom_offset,
                       unsigned rom_size) {
  bool continues = false;
  for (; rom_offset < rom_size && !(marks[rom_offset] & IS_EMITTED);
       rom_offset += emitter->length) {
    if (!has_room(emitter)) return;
    marks[rom_offset] |= IS_EMITTED;
    continues = emit_at_offset(emitter, rom_offset, marks[rom_offset] & IS_TARGET);
  }
  if (continues) {
    emit_add_clock(&emitter->code, emitter->pending);
    x86_jump(&emitter->code, ALWAYS, emitter->tables->entries[rom_offset]);
  }
  emitter->pending = 0;
}

// Emits one pass over the whole ROM, with hot code in the buffer's first half and cold code in its
// second. Returns false if the buffer is too small.
static bool emit_all(atari_translation* translation, const atari_rom* rom) {
  uint8_t* middle = translation->code + translation->code_bytes / 2;
  atari_emitter emitter = {rom,
                           &translation->tables,
                           rom->banking == ATARI_BANKING_E0 ? ATARI_SLICE_BYTES : ATARI_BANK_BYTES,
                           {translation->code, middle},
                           {middle, translation->code + translation->code_bytes}};
  emit_prologue(&emitter);
  emitter.epilogue = emitter.code.next;
  emit_epilogue(&emitter);
  emitter.read_slow = shoal_emit_read_slow(&emitter.code);

  unsigned rom_size = rom->num_slices * ATARI_SLICE_BYTES;
  uint8_t marks[ATARI_MAX_ROM_BYTES] = {0};
  mark_targets(&emitter, marks, rom_size);
  for (unsigned rom_offset = 0; rom_offset < rom_size; rom_offset++)
    emit_block(&emitter, marks, rom_offset, rom_size);
  return has_room(&emitter);
}

atari_translation* shoal_translation_open(const atari_rom* rom) {
  atari_translation* translation = shoal_runs_x86_64() ? malloc(sizeof *translation) : NULL;
  if (!translation) return NULL;
  translation->code_bytes = (size_t)rom->num_slices * ATARI_SLICE_BYTES * CODE_BYTES_PER_OFFSET * 2;
  translation->code = shoal_code_open(translation->code_bytes);
  if (translation->code) {
    memcpy(translation->tables.rom, rom->bytes, sizeof rom->bytes);
    for (size_t i = 0; i < ATARI_MAX_ROM_BYTES; i++)
      translation->tables.entries[i] = translation->code;
    memcpy(&translation->enter, &translation->code, sizeof translation->enter);

    // the first pass finds every entry point, so that the second can emit forward jumps
    emit_all(translation, rom);
    if (emit_all(translation, rom) && shoal_code_seal(translation->code, translation->code_bytes))
      return translation;
  }
  shoal_translation_close(translation);
  return NULL;
}

void shoal_translation_close(atari_translation* translation) {
  if (translation && translation->code)
    shoal_code_close(translation->code, translation->code_bytes);
  free(translation);
}
