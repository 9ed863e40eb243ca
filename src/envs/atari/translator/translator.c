#include "envs/atari/translator/translator.h"

#include <stdlib.h>

#include "base/system.h"
#include "envs/atari/translator/writer.h"

enum {
  ROOM_PER_PLACE = 160,  // on each of the two paths
  SPARE_ROOM = 1024,     // far more than any one place takes
  // Between two checks of the limit, code only goes forward, within one bank.
  UNCHECKED_INSTRUCTIONS = ATARI_BANK_BYTES + MAX_DEBT_CYCLES,
  COUNT_BIAS = OUT_OF_TIME - (ATARI_MAX_INSTRUCTIONS - UNCHECKED_INSTRUCTIONS),
};

// Runs from `entry` until an exit, and returns the clock. From `late_clock` on, no write is logged.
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

//----------------------------------------- in and out --------------------------------------------

static const x86_register callers_registers[] = {RBX, RBP, R12, R13, R14, R15};
enum { NUM_CALLERS_REGISTERS = sizeof callers_registers / sizeof *callers_registers };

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

// An entry_fn, in the System V convention. The late clock stays on top of the stack.
static void write_enter(atari_writer* writer) {
  x86_code* code = &writer->code;
  x86_bytes(code, 0xFA1E0FF3, 4);  // ENDBR64
  for (int i = 0; i < NUM_CALLERS_REGISTERS; i++) x86_push(code, callers_registers[i]);
  x86_push(code, RCX);
  x86_load(code, QWORD, BUS, in(RSI));
  x86_load(code, QWORD, CONSOLE, IN_BUS(console));
  x86_load(code, QWORD, LOG, IN_BUS(log));
  x86_set_pointer(code, TABLES, (uintptr_t)writer->tables);
  for (int i = 0; i < NUM_CPU_REGISTERS; i++) {
    x86_operand home = at(CONSOLE, (int64_t)cpu_registers[i].offset);
    x86_load(code, cpu_registers[i].size, cpu_registers[i].reg, home);
  }
  x86_load(code, WORD, PC_BASE, IN_CONSOLE(cpu.pc));
  x86_apply_number(code, DWORD, AND, in(PC_BASE), -(int32_t)writer->unit_bytes);
  x86_jump_through(code, in(RDX));
}

static void write_leave(atari_writer* writer) {
  x86_code* code = &writer->code;
  x86_apply(code, DWORD, ADD, RAX, in(PC_BASE));
  x86_store(code, WORD, IN_CONSOLE(cpu.pc), RAX);
  for (int i = 0; i < NUM_CPU_REGISTERS; i++) {
    x86_operand home = at(CONSOLE, (int64_t)cpu_registers[i].offset);
    x86_store(code, cpu_registers[i].size, home, cpu_registers[i].reg);
  }
  x86_store(code, QWORD, IN_BUS(log), LOG);
  x86_load(code, QWORD, RAX, in(CLOCK));
  x86_pop(code, RCX);
  for (int i = NUM_CALLERS_REGISTERS; i-- > 0;) x86_pop(code, callers_registers[i]);
  x86_return(code);
}

void shoal_translation_run(const atari_translation* translation, atari_bus* bus) {
  atari_console* console = bus->console;
  int32_t count = bus->instructions + COUNT_BIAS;
  if (!(console->cpu.pc & BUS_CARTRIDGE) || count >= OUT_OF_TIME) return;

  const uint8_t* entry = translation->tables.entries[bus_rom_offset(bus, console->cpu.pc)];
  int64_t late_clock = (int64_t)(bus->late_cycle - 2 * MAX_DEBT_CYCLES) * CYCLE;
  int64_t clock = translation->enter((int64_t)console->now * CYCLE + count, bus, entry, late_clock);
  console->now = (int32_t)(clock >> 16);
  bus->instructions = (int32_t)(clock & 0xFFFF) - COUNT_BIAS;
}

//-------------------------------------------- places ---------------------------------------------

enum { IS_TARGET = 1, IS_WRITTEN = 2 };

static bool is_plain_place(const atari_rom* rom, unsigned place) {
  // where slices move one by one, only the last can lie under the hot spots
  bool is_under_hot_spots = rom->banking != ATARI_SLICES || place / ATARI_SLICE_BYTES == 7;
  return !is_under_hot_spots || rom_is_plain(rom, BUS_CARTRIDGE | place);
}

// Returns false if fetching the instruction has effects, or what follows it may be elsewhere.
static bool decode(atari_writer* writer, unsigned place) {
  const uint8_t* bytes = writer->rom->bytes + place;
  opcode found = opcodes[bytes[0]];
  writer->place = place;
  writer->operation = found.operation;
  writer->mode = found.mode;
  writer->length = 1 + (found.mode >= MODE_IMM) + (found.mode >= MODE_ABS);
  writer->cost = found.cycles * CYCLE + 1;
  writer->exit = NULL;
  if (place % writer->unit_bytes + writer->length >= writer->unit_bytes) return false;
  writer->operand = writer->length == 1 ? 0 : bytes[1] | (writer->length == 3 ? bytes[2] << 8 : 0);
  return is_plain_place(writer->rom, place) &&
         is_plain_place(writer->rom, place + writer->length - 1);
}

// Jumps to these places are spared a detour, as the debt is settled on the way in.
static void mark_targets(atari_writer* writer, uint8_t* marks, unsigned num_places) {
  for (unsigned place = 0; place < num_places;) {
    if (decode(writer, place)) {
      unsigned next = place + writer->length;
      bool is_jump = writer->operation == OP_JMP || writer->operation == OP_JSR;
      if (is_jump) marks[writer_place_of(writer, writer->operand)] = IS_TARGET;
      if (writer->mode == MODE_REL)
        marks[(next + (writer->operand ^ 0x80) - 0x80) % num_places] = IS_TARGET;
    }
    place += writer->length;
  }
}

// Returns whether the next instruction can be reached from this one.
static bool write_place(atari_writer* writer, unsigned place, bool is_target) {
  if (is_target || writer->debt > MAX_DEBT_CYCLES * CYCLE) {
    writer_pay(&writer->code, writer->debt);
    writer->debt = 0;
  }

  // whoever joins a run half-way does not owe for its start
  writer->tables->entries[place] = writer->debt ? writer->aside.next : writer->code.next;
  if (writer->debt) {
    writer_pay(&writer->aside, -writer->debt);
    x86_jump(&writer->aside, ALWAYS, writer->code.next);
  }

  if (decode(writer, place) && shoal_write_instruction(writer)) {
    return writer->operation != OP_JMP && writer->operation != OP_JSR &&
           writer->operation != OP_RTS;
  }
  writer_exit_if(writer, ALWAYS);
  writer->debt = 0;
  return false;
}

static bool has_room(const atari_writer* writer) {
  return writer->code.end - writer->code.next > SPARE_ROOM &&
         writer->aside.end - writer->aside.next > SPARE_ROOM;
}

// Writes instructions one after another, until they run into some that are written. The first such
// run falls into step with the real program, which so lies together and in its own order.
static void write_run(atari_writer* writer, uint8_t* marks, unsigned place, unsigned num_places) {
  bool continues = false;
  for (; place < num_places && !(marks[place] & IS_WRITTEN); place += writer->length) {
    if (!has_room(writer)) return;
    marks[place] |= IS_WRITTEN;
    continues = write_place(writer, place, marks[place] & IS_TARGET);
  }
  if (continues) {
    writer_pay(&writer->code, writer->debt);
    x86_jump(&writer->code, ALWAYS, writer->tables->entries[place]);
  }
  writer->debt = 0;
}

static bool write_all(atari_translation* translation, const atari_rom* rom) {
  uint8_t* middle = translation->code + translation->code_bytes / 2;
  atari_writer writer = {rom,
                         &translation->tables,
                         rom->banking == ATARI_SLICES ? ATARI_SLICE_BYTES : ATARI_BANK_BYTES,
                         {translation->code, middle},
                         {middle, translation->code + translation->code_bytes}};
  write_enter(&writer);
  writer.leave = writer.code.next;
  write_leave(&writer);
  writer.read_elsewhere = shoal_write_read_elsewhere(&writer.code);

  unsigned num_places = rom->num_slices * ATARI_SLICE_BYTES;
  uint8_t marks[ATARI_MAX_ROM_BYTES] = {0};
  mark_targets(&writer, marks, num_places);
  for (unsigned place = 0; place < num_places; place++)
    write_run(&writer, marks, place, num_places);
  return has_room(&writer);
}

atari_translation* shoal_translation_open(const atari_rom* rom) {
  atari_translation* translation = shoal_runs_x86_64() ? malloc(sizeof *translation) : NULL;
  if (!translation) return NULL;
  translation->code_bytes = (size_t)rom->num_slices * ATARI_SLICE_BYTES * ROOM_PER_PLACE * 2;
  translation->code = shoal_code_open(translation->code_bytes);
  if (translation->code) {
    memcpy(translation->tables.rom, rom->bytes, sizeof rom->bytes);
    for (size_t i = 0; i < ATARI_MAX_ROM_BYTES; i++)
      translation->tables.entries[i] = translation->code;
    memcpy(&translation->enter, &translation->code, sizeof translation->enter);

    // the first pass finds out where everything goes, so the second can jump forward
    write_all(translation, rom);
    if (write_all(translation, rom) && shoal_code_seal(translation->code, translation->code_bytes))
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
