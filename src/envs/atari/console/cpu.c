#include "envs/atari/console/cpu.h"

#include "envs/atari/console/bus.h"
#include "envs/atari/console/opcodes.h"

enum { STACK = 0x100, BREAK_VECTOR = 0xFFFE };

//------------------------------------------- operands --------------------------------------------

static inline uint8_t fetch(atari_bus* bus) {
  return bus_read(bus, bus->console->cpu.pc++);
}

static inline unsigned fetch_word(atari_bus* bus) {
  unsigned low = fetch(bus);
  return low | (unsigned)fetch(bus) << 8;
}

// Reads a 16-bit pointer. In ALE one at $FF does not wrap around within the zero page.
static inline unsigned read_pointer(atari_bus* bus, unsigned address) {
  unsigned low = bus_read(bus, address);
  return low | (unsigned)bus_read(bus, address + 1) << 8;
}

// Adds an index to an address. An instruction that only reads takes one more cycle if that crosses
// a page.
static inline unsigned indexed(atari_bus* bus, unsigned base, uint8_t index, bool is_pure_read) {
  if (is_pure_read) bus->console->now += (int32_t)((base & 0xFF) + index) >> 8;
  return (base + index) & 0xFFFF;
}

// Fetches the operand, and returns the effective address.
static inline unsigned address_of(atari_bus* bus, atari_mode mode, bool is_pure_read) {
  atari_cpu* cpu = &bus->console->cpu;
  switch (mode) {
    case MODE_IMM: return cpu->pc++;
    case MODE_ZP: return fetch(bus);
    case MODE_ZPX: return (fetch(bus) + cpu->x) & 0xFF;
    case MODE_ZPY: return (fetch(bus) + cpu->y) & 0xFF;
    case MODE_IZX: return read_pointer(bus, (fetch(bus) + cpu->x) & 0xFF);
    case MODE_IZY: return indexed(bus, read_pointer(bus, fetch(bus)), cpu->y, is_pure_read);
    case MODE_ABX: return indexed(bus, fetch_word(bus), cpu->x, is_pure_read);
    case MODE_ABY: return indexed(bus, fetch_word(bus), cpu->y, is_pure_read);
    default: return fetch_word(bus);
  }
}

//------------------------------------------ arithmetic -------------------------------------------

// Sets the N and Z flags from a result, and returns its low byte.
static inline uint8_t set_nz(atari_cpu* cpu, unsigned result) {
  cpu->nz = (uint8_t)result;
  return (uint8_t)result;
}

// Converts a BCD byte to binary. ALE's decimal mode is not the hardware's: it converts the
// operands, even digits above 9, computes in binary and converts back.
static unsigned from_decimal(unsigned byte) {
  return 10 * (byte >> 4) + (byte & 15);
}

static unsigned to_decimal(unsigned number) {
  return number % 100 / 10 << 4 | number % 10;
}

static void finish_decimal(atari_cpu* cpu, uint8_t operand, unsigned result) {
  cpu->overflow = ((cpu->a ^ result) & (operand ^ result)) >> 7 & 1;
  cpu->a = set_nz(cpu, result);
}

static inline void add_binary(atari_cpu* cpu, uint8_t operand) {
  unsigned sum = cpu->a + operand + (cpu->carry & 1U);
  cpu->overflow = ((cpu->a ^ sum) & (operand ^ sum)) >> 7 & 1;
  cpu->carry = (uint8_t)(sum >> 8);
  cpu->a = set_nz(cpu, sum);
}

static void add(atari_cpu* cpu, uint8_t operand) {
  if (cpu->modes & CPU_DECIMAL) {
    unsigned sum = from_decimal(cpu->a) + from_decimal(operand) + (cpu->carry & 1);
    cpu->carry = sum > 99;
    finish_decimal(cpu, operand, to_decimal(sum & 0xFF));
  } else {
    add_binary(cpu, operand);
  }
}

static void subtract(atari_cpu* cpu, uint8_t operand) {
  if (cpu->modes & CPU_DECIMAL) {
    int borrow = ~cpu->carry & 1;
    int difference = (int)from_decimal(cpu->a) - (int)from_decimal(operand) - borrow;
    if (difference < 0) difference += 100;
    cpu->carry = cpu->a >= operand + borrow;
    finish_decimal(
        cpu, operand,
        difference < 0 ? from_decimal((uint8_t)difference) : to_decimal((uint8_t)difference));
  } else {
    add_binary(cpu, (uint8_t)~operand);
  }
}

static inline uint8_t compare(atari_cpu* cpu, uint8_t left, uint8_t right) {
  cpu->carry = left >= right;
  return set_nz(cpu, (unsigned)left - right);
}

static inline uint8_t shift_left(atari_cpu* cpu, uint8_t value, unsigned fill) {
  cpu->carry = value >> 7;
  return set_nz(cpu, (unsigned)value << 1 | (fill & 1));
}

static inline uint8_t shift_right(atari_cpu* cpu, uint8_t value, unsigned fill) {
  cpu->carry = value & 1;
  return set_nz(cpu, value >> 1 | fill << 7);
}

// The undocumented ARR: AND, then ROR, with its own rules for the flags and for decimal mode.
static void and_then_rotate(atari_cpu* cpu, uint8_t operand) {
  uint8_t both = cpu->a & operand;
  cpu->a = shift_right(cpu, both, cpu->carry);
  cpu->overflow = (cpu->a >> 6 ^ cpu->a >> 5) & 1;
  cpu->carry = cpu->a >> 6 & 1;
  if (!(cpu->modes & CPU_DECIMAL)) return;
  if ((both & 15) + (both & 1) > 5) cpu->a = (cpu->a & 0xF0) | ((cpu->a + 6) & 15);
  cpu->carry = (both & 0xF0) + (both & 0x10) > 0x50;
  if (cpu->carry) cpu->a += 0x60;
}

//--------------------------------------- stack and jumps -----------------------------------------

// Packs the flags into the status register's byte.
static inline uint8_t status(const atari_cpu* cpu) {
  unsigned is_negative = (cpu->nz & CPU_NEGATIVE_BITS) != 0;
  unsigned is_zero = (cpu->nz & 0xFF) == 0;
  return (uint8_t)(is_negative << 7 | cpu->overflow << 6 | CPU_ALWAYS_SET | cpu->modes |
                   is_zero << 1 | cpu->carry);
}

static void set_status(atari_cpu* cpu, uint8_t bits) {
  cpu->nz = (uint16_t)((bits & 0x80) << 1 | (~bits & 2));
  cpu->overflow = bits >> 6 & 1;
  cpu->modes = bits & (CPU_INTERRUPT | CPU_DECIMAL);
  cpu->carry = bits & 1;
}

static inline void push(atari_bus* bus, uint8_t value) {
  bus_write(bus, STACK + bus->console->cpu.s--, value);
}

// Pushes straight after another push. A write to WSYNC then does not halt the CPU.
static void push_next(atari_bus* bus, uint8_t value) {
  bus->is_pushing = true;
  push(bus, value);
  bus->is_pushing = false;
}

// Pulls straight after another pull, with no dummy read.
static uint8_t pull_next(atari_bus* bus) {
  return bus_read(bus, STACK + ++bus->console->cpu.s);
}

// Pulls an instruction's first byte, after the hardware's dummy read of the stack.
static uint8_t pull(atari_bus* bus) {
  bus_read(bus, STACK + bus->console->cpu.s);
  return pull_next(bus);
}

static void push_pc(atari_bus* bus) {
  push(bus, (uint8_t)(bus->console->cpu.pc >> 8));
  push_next(bus, (uint8_t)bus->console->cpu.pc);
}

static void call(atari_bus* bus, atari_cpu* cpu) {
  unsigned low = fetch(bus);
  bus_read(bus, STACK + cpu->s);
  push_pc(bus);
  cpu->pc = (uint16_t)(low | (unsigned)fetch(bus) << 8);
}

static void return_from_call(atari_bus* bus, atari_cpu* cpu) {
  unsigned low = pull(bus);
  cpu->pc = (uint16_t)(low | (unsigned)pull_next(bus) << 8);
  fetch(bus);
}

static void interrupt(atari_bus* bus, atari_cpu* cpu) {
  fetch(bus);
  push_pc(bus);
  push_next(bus, status(cpu));
  cpu->modes |= CPU_INTERRUPT;
  cpu->pc = (uint16_t)read_pointer(bus, BREAK_VECTOR);
}

static void return_from_interrupt(atari_bus* bus, atari_cpu* cpu) {
  set_status(cpu, pull(bus));
  unsigned low = pull_next(bus);
  cpu->pc = (uint16_t)(low | (unsigned)pull_next(bus) << 8);
}

// Does JMP. As on the hardware, an indirect pointer wraps around within its page.
static inline void jump(atari_bus* bus, atari_mode mode) {
  unsigned target = fetch_word(bus);
  if (mode == MODE_IND) {
    unsigned low = bus_read(bus, target);
    target = low | (unsigned)bus_read(bus, (target & 0xFF00) | ((target + 1) & 0xFF)) << 8;
  }
  bus->console->cpu.pc = (uint16_t)target;
}

// Does a conditional branch, which costs one more cycle if taken, or two if it crosses a page.
static inline void branch(atari_bus* bus, bool is_taken) {
  atari_cpu* cpu = &bus->console->cpu;
  int distance = (fetch(bus) ^ 0x80) - 0x80;
  if (!is_taken) return;
  uint16_t target = (uint16_t)(cpu->pc + distance);
  bus->console->now += (target ^ cpu->pc) > 0xFF ? 2 : 1;
  cpu->pc = target;
}

// Does the undocumented stores that AND the value with their address's high byte plus one.
static void store_masked(atari_bus* bus, atari_mode mode, uint8_t value) {
  unsigned address = address_of(bus, mode, false);
  bus_write(bus, address, value & ((address >> 8) + 1));
}

//------------------------------------------ operations -------------------------------------------

// Each of these macros defines do_NAME, the function for one operation. In READS and MODIFIES
// (read-modify-write), `m` is the operand's value.
#define DOES(name, ...)                                           \
  static inline void do_##name(atari_bus* bus, atari_mode mode) { \
    atari_cpu* cpu = &bus->console->cpu;                          \
    (void)cpu, (void)mode;                                        \
    __VA_ARGS__;                                                  \
  }
#define READS(name, ...) \
  DOES(name, uint8_t m = bus_read(bus, address_of(bus, mode, true)); __VA_ARGS__)
#define STORES(name, value) DOES(name, bus_write(bus, address_of(bus, mode, false), value))
#define MODIFIES(name, ...)                                                          \
  DOES(name, unsigned address = mode == MODE_ACC ? 0 : address_of(bus, mode, false); \
       uint8_t m = mode == MODE_ACC ? cpu->a : bus_read(bus, address); __VA_ARGS__;  \
       if (mode == MODE_ACC) cpu->a = m; else bus_write(bus, address, m))

// clang-format off
READS(LDA, cpu->a = set_nz(cpu, m))
READS(LDX, cpu->x = set_nz(cpu, m))
READS(LDY, cpu->y = set_nz(cpu, m))
READS(AND, cpu->a = set_nz(cpu, cpu->a & m))
READS(ORA, cpu->a = set_nz(cpu, cpu->a | m))
READS(EOR, cpu->a = set_nz(cpu, cpu->a ^ m))
READS(ADC, add(cpu, m))
READS(SBC, subtract(cpu, m))
READS(CMP, compare(cpu, cpu->a, m))
READS(CPX, compare(cpu, cpu->x, m))
READS(CPY, compare(cpu, cpu->y, m))
READS(BIT, cpu->nz = (uint16_t)((m & 0x80) << 1 | (m & cpu->a)); cpu->overflow = m >> 6 & 1)
STORES(STA, cpu->a)
STORES(STX, cpu->x)
STORES(STY, cpu->y)
MODIFIES(ASL, m = shift_left(cpu, m, 0))
MODIFIES(ROL, m = shift_left(cpu, m, cpu->carry))
MODIFIES(LSR, m = shift_right(cpu, m, 0))
MODIFIES(ROR, m = shift_right(cpu, m, cpu->carry))
MODIFIES(INC, m = set_nz(cpu, m + 1U))
MODIFIES(DEC, m = set_nz(cpu, m - 1U))
DOES(INX, cpu->x = set_nz(cpu, cpu->x + 1U))
DOES(INY, cpu->y = set_nz(cpu, cpu->y + 1U))
DOES(DEX, cpu->x = set_nz(cpu, cpu->x - 1U))
DOES(DEY, cpu->y = set_nz(cpu, cpu->y - 1U))
DOES(TAX, cpu->x = set_nz(cpu, cpu->a))
DOES(TAY, cpu->y = set_nz(cpu, cpu->a))
DOES(TXA, cpu->a = set_nz(cpu, cpu->x))
DOES(TYA, cpu->a = set_nz(cpu, cpu->y))
DOES(TSX, cpu->x = set_nz(cpu, cpu->s))
DOES(TXS, cpu->s = cpu->x)
DOES(CLC, cpu->carry = 0)
DOES(SEC, cpu->carry = 1)
DOES(CLV, cpu->overflow = 0)
DOES(CLD, cpu->modes &= ~CPU_DECIMAL)
DOES(SED, cpu->modes |= CPU_DECIMAL)
DOES(CLI, cpu->modes &= ~CPU_INTERRUPT)
DOES(SEI, cpu->modes |= CPU_INTERRUPT)
DOES(PHA, push(bus, cpu->a))
DOES(PHP, push(bus, status(cpu)))
DOES(PLA, cpu->a = set_nz(cpu, pull(bus)))
DOES(PLP, set_status(cpu, pull(bus)))
DOES(BPL, branch(bus, !(cpu->nz & CPU_NEGATIVE_BITS)))
DOES(BMI, branch(bus, cpu->nz & CPU_NEGATIVE_BITS))
DOES(BNE, branch(bus, cpu->nz & 0xFF))
DOES(BEQ, branch(bus, !(cpu->nz & 0xFF)))
DOES(BCC, branch(bus, !cpu->carry))
DOES(BCS, branch(bus, cpu->carry))
DOES(BVC, branch(bus, !cpu->overflow))
DOES(BVS, branch(bus, cpu->overflow))
DOES(JMP, jump(bus, mode))
DOES(JSR, call(bus, cpu))
DOES(RTS, return_from_call(bus, cpu))
DOES(BRK, interrupt(bus, cpu))
DOES(RTI, return_from_interrupt(bus, cpu))
DOES(NOP, if (mode != MODE_IMP) bus_read(bus, address_of(bus, mode, true)))

// undocumented
READS(LAX, cpu->a = cpu->x = set_nz(cpu, m))
READS(LAS, cpu->a = cpu->x = cpu->s = set_nz(cpu, cpu->s & m))
READS(LXA, cpu->a = cpu->x = set_nz(cpu, (cpu->a | 0xEE) & m))
READS(ANE, cpu->a = set_nz(cpu, (cpu->a | 0xEE) & cpu->x & m))
READS(ANC, cpu->a = set_nz(cpu, cpu->a & m); cpu->carry = cpu->a >> 7)
READS(ALR, cpu->a = shift_right(cpu, cpu->a & m, 0))
READS(ARR, and_then_rotate(cpu, m))
READS(SBX, cpu->x = compare(cpu, cpu->a & cpu->x, m))
STORES(SAX, cpu->a & cpu->x)
MODIFIES(SLO, m = shift_left(cpu, m, 0); cpu->a = set_nz(cpu, cpu->a | m))
MODIFIES(RLA, m = shift_left(cpu, m, cpu->carry); cpu->a = set_nz(cpu, cpu->a & m))
MODIFIES(SRE, m = shift_right(cpu, m, 0); cpu->a = set_nz(cpu, cpu->a ^ m))
MODIFIES(RRA, m = shift_right(cpu, m, cpu->carry); add(cpu, m))
MODIFIES(DCP, compare(cpu, cpu->a, --m))
MODIFIES(ISC, subtract(cpu, ++m))
DOES(SHA, store_masked(bus, mode, cpu->a & cpu->x))
DOES(SHX, store_masked(bus, mode, cpu->x))
DOES(SHY, store_masked(bus, mode, cpu->y))
DOES(TAS, store_masked(bus, mode, cpu->s = cpu->a & cpu->x))
DOES(JAM, cpu->is_jammed = 1)
// clang-format on

// One handler per opcode, flattened so that its addressing mode is resolved at compile time.
#define DEFINE_OPCODE(code, operation, mode, cycles)                   \
  __attribute__((flatten)) static void opcode_##code(atari_bus* bus) { \
    bus->console->now += (cycles);                                     \
    do_##operation(bus, MODE_##mode);                                  \
  }
ATARI_OPCODES(DEFINE_OPCODE)

void shoal_cpu_step(atari_bus* bus) {
#define LIST_OPCODE(code, operation, mode, cycles) opcode_##code,
  static void (*const opcodes[256])(atari_bus*) = {ATARI_OPCODES(LIST_OPCODE)};
  bus->instructions++;
  opcodes[fetch(bus)](bus);
}
