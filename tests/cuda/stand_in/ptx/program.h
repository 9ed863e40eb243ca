// A kernel as the machine runs it.
//
// Every operand is a row of 32 values, one for each lane of a warp: a register, or a constant. A
// value narrower than 64 bits has junk above it, so an instruction extends whatever it reads.

#ifndef SHOAL_TESTS_STAND_IN_PROGRAM_H_
#define SHOAL_TESTS_STAND_IN_PROGRAM_H_

#include "cuda/stand_in/memory.h"
#include "cuda/stand_in/ptx/ptx.h"

enum { LANES = 32, MAX_OPERANDS = 12 };

typedef uint64_t row[LANES];
typedef uint32_t lane_set;

#define FOR_LANES(lane, set)                                                           \
  for (lane_set rest_ = (set), (lane); rest_ && ((lane) = __builtin_ctz(rest_), true); \
       rest_ &= rest_ - 1)

// The first registers of every kernel. DISCARDED is what "_" names.
enum { TID = 0, NTID = 3, CTAID = 6, NCTAID = 9, LANEID = 12, CARRY, DISCARDED, FIXED_REGISTERS };

//------------------------------------------ addresses --------------------------------------------

// Memory that is not global lies in windows. An address there is 32 bits: the window, and then an
// offset. Parameters of calls are LOCAL. As a generic address, it also has GENERIC_BIT.
enum window { KERNEL_PARAMETERS = 1, STATIC_SHARED, DYNAMIC_SHARED, LOCAL, WINDOWS };
enum { WINDOW_SHIFT = 24 };
#define GENERIC_BIT ((uint64_t)1 << 60)

//----------------------------------------- instructions ------------------------------------------

typedef struct type {
  enum { NO_TYPE, UNSIGNED, SIGNED, PREDICATE, FLOAT, BFLOAT } kind;
  int bits;
} type;

// The modifiers that change a result. opcodes.c lists those that do not.
// clang-format off
#define PTX_MODIFIERS(X)                                                          \
  X(wide) X(hi) X(cc) X(sat) X(ftz) X(NaN) X(l) X(wrap) X(shiftamt) X(relu)       \
  X(up) X(down) X(bfly) X(warp) X(any) X(all) X(ballot)                           \
  X(add) X(min) X(max) X(and) X(or) X(xor) X(exch) X(cas) X(inc)                  \
  X(finite) X(infinite) X(number) X(notanumber)                                   \
  X(to) X(global) X(shared) X(local) X(param)
// clang-format on
#define PTX_MODIFIER_BIT(name) MODIFIER_##name,
enum { PTX_MODIFIERS(PTX_MODIFIER_BIT) };
#define HAS(form, name) ((form)->modifiers >> MODIFIER_##name & 1)

// How two values compare. A comparison is the set of outcomes for which it is true.
enum { LESS = 1, EQUAL = 2, GREATER = 4, UNORDERED = 8 };

// All that follows an opcode's name.
typedef struct form {
  type type;
  type source;  // a second type, as cvt has
  uint64_t modifiers;
  int comparison;
  int rounding;      // as for fesetround
  bool is_integral;  // it rounds to a whole number
  bool is_paired;    // a register holds two values of the type, as in "add.f16x2"
} form;

typedef struct operand {
  int index;  // of a register or, if it is negative, of the constant ~index
  bool is_negated;
} operand;

typedef struct warp warp;
typedef struct instruction instruction;
typedef void operation(warp* self, const instruction* in, lane_set lanes);

// What an instruction does to the order of execution.
typedef enum flow {
  ONWARD,
  BRANCH,
  BRANCH_BY_TABLE,
  EXIT,
  BLOCK_BARRIER,
  CLUSTER_BARRIER,
  WARP_EXCHANGE
} flow;

struct instruction {
  const char* opcode;
  operation* run;  // NULL if it only changes the flow
  flow flow;
  form form;
  bool is_guarded;
  operand guard;

  // Vectors and the two results of "a|b" are spread out. An address is its base, plus `offset`.
  operand operands[MAX_OPERANDS];
  int num_operands;
  int num_results;  // that the first operand was spread into
  int64_t offset;
  size_t target;  // of a branch; a table's branches follow it, and this is their number
};

struct ptx_kernel {
  const char* name;
  LIST(instruction) code;
  LIST(uint64_t) constants;
  row* constant_rows;
  LIST(ptx_span) parameters;
  size_t window_bytes[WINDOWS];
  size_t num_registers;
  bool has_barrier;
  size_t cluster_size;  // the blocks that run together, or 0 if the kernel does not say
};

//------------------------------------------- running ---------------------------------------------

// What the warps of a block share.
typedef struct machine {
  const ptx_kernel* kernel;
  CUcontext context;
  bool is_watched;
  uint8_t* windows[WINDOWS];
  size_t window_bytes[WINDOWS];
  const region* recent;  // that a global address was last found in
} machine;

struct warp {
  machine* machine;
  row* registers;
  uint8_t* local;  // each lane's LOCAL window, one after another
  size_t next[LANES];
  lane_set alive;
  lane_set at_barrier;
  lane_set at_cluster_barrier;  // those of `at_barrier` that wait for other blocks
  lane_set at_exchange;
};

static inline uint64_t* row_of(const warp* self, operand given) {
  return given.index < 0 ? self->machine->kernel->constant_rows[~given.index]
                         : self->registers[given.index];
}

static inline bool is_true(const warp* self, operand predicate, unsigned lane) {
  return (row_of(self, predicate)[lane] & 1) != predicate.is_negated;
}

// Returns a value of a type as 64 bits.
static inline uint64_t extend(type own, uint64_t value) {
  int spare = (64 - own.bits) & 63;
  value <<= spare;
  return own.kind == SIGNED ? (uint64_t)((int64_t)value >> spare) : value >> spare;
}

static inline bool is_real(type own) {
  return own.kind >= FLOAT;
}

//------------------------------------------- decoding --------------------------------------------

// Returns the type of a word such as "u32", or one of NO_TYPE.
type ptx_type(const char* word);

// Fills in an instruction's form, flow and operation, given its opcode and operands.
void ptx_decode(instruction* in);

// Each of these returns its file's operation for a name such as "add", or NULL.
operation* ptx_arithmetic(const char* name, const instruction* in);
operation* ptx_access(const char* name);
operation* ptx_exchange(const char* name);

// Returns what an atomic or a reduction makes of two values.
uint64_t ptx_combine(const form* how, uint64_t a, uint64_t b);

// These stop the process, and do what cudaGraphSetConditional does.
operation ptx_unsupported, ptx_set_condition;

#endif  // SHOAL_TESTS_STAND_IN_PROGRAM_H_
