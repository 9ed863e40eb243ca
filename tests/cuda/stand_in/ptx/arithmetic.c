// The instructions that compute one lane's registers from its own.

#include "cuda/stand_in/ptx/reals.h"

__extension__ typedef unsigned __int128 uint128;
__extension__ typedef __int128 int128;

// One lane's operands, named as in NVIDIA's manual. Negated predicates have been negated.
typedef struct inputs {
  uint64_t a, b, c, d;
  uint64_t* carry;
} inputs;

typedef uint64_t formula(const form* how, inputs x);

// Computes each half of a register by itself. A conversion takes the high half from a, and the low
// one from b.
static void apply_to_pairs(warp* self, const instruction* in, lane_set lanes, formula* compute) {
  FOR_LANES(lane, lanes) {
    inputs low = {.carry = &self->registers[CARRY][lane]};
    low.a = row_of(self, in->operands[1])[lane];
    low.b = row_of(self, in->operands[2])[lane];
    low.c = row_of(self, in->operands[3])[lane];
    inputs high = {low.a >> 16, low.b >> 16, low.c >> 16, .carry = low.carry};
    if (in->form.source.kind) {
      high.a = low.a;
      low.a = low.b;
    }
    row_of(self, in->operands[0])[lane] =
        compute(&in->form, high) << 16 | (uint16_t)compute(&in->form, low);
  }
}

// Inlined into each operation, so that a formula costs no call.
static inline __attribute__((always_inline)) void apply(warp* self, const instruction* in,
                                                        lane_set lanes, formula* compute) {
  if (in->form.is_paired) {
    apply_to_pairs(self, in, lanes, compute);
    return;
  }
  const form how = in->form;
  const operand* given = in->operands + in->num_results;
  const uint64_t* rows[4];
  uint64_t flips[4];
  for (int i = 0; i < 4; i++) {
    rows[i] = row_of(self, given[i]);
    flips[i] = given[i].is_negated;
  }
  uint64_t* results = row_of(self, in->operands[0]);
  uint64_t* carries = self->registers[CARRY];
  FOR_LANES(lane, lanes) {
    results[lane] =
        compute(&how, (inputs){rows[0][lane] ^ flips[0], rows[1][lane] ^ flips[1],
                               rows[2][lane] ^ flips[2], rows[3][lane], &carries[lane]});
  }
}

//------------------------------------------- integers --------------------------------------------

static inline uint64_t whole(const form* how, uint64_t bits) {
  return extend(how->type, bits);
}

static inline int128 value_as(type own, uint64_t bits) {
  return own.kind == SIGNED ? (int128)(int64_t)extend(own, bits) : (int128)extend(own, bits);
}

static inline uint64_t low_bits(uint64_t value, uint64_t count) {
  return count < 64 ? value & (((uint64_t)1 << count) - 1) : value;
}

static inline bool is_less(const form* how, uint64_t a, uint64_t b) {
  a = whole(how, a);
  b = whole(how, b);
  return how->type.kind == SIGNED ? (int64_t)a < (int64_t)b : a < b;
}

static inline uint64_t rectified(const form* how, uint64_t value) {
  return HAS(how, relu) && is_less(how, value, 0) ? 0 : value;
}

// Returns a + b + carry or a - b - carry, and with .cc keeps the new carry.
static inline uint64_t sum(const form* how, inputs x, int sign, uint64_t carry) {
  if (!HAS(how, cc)) return x.a + (uint64_t)sign * (x.b + carry);
  uint64_t bits = (uint64_t)how->type.bits;
  int128 total = low_bits(x.a, bits) + sign * ((int128)low_bits(x.b, bits) + carry);
  *x.carry = (uint64_t)(total >> bits) & 1;
  return (uint64_t)total;
}

static inline uint64_t product(const form* how, inputs x) {
  if (!HAS(how, hi)) return whole(how, x.a) * whole(how, x.b);
  return (uint64_t)((uint128)value_as(how->type, x.a) * (uint128)value_as(how->type, x.b) >>
                    how->type.bits);
}

static inline uint64_t multiply_add(const form* how, inputs x, uint64_t carry) {
  return sum(how, (inputs){product(how, x), x.c, .carry = x.carry}, 1, carry);
}

// Dividing by zero gives some value, and no fault.
static inline uint64_t divide(const form* how, inputs x, bool wants_remainder) {
  int128 a = value_as(how->type, x.a);
  int128 b = value_as(how->type, x.b);
  return b ? (uint64_t)(wants_remainder ? a % b : a / b) : UINT64_MAX;
}

static inline uint64_t shift_right(const form* how, uint64_t bits, uint32_t count) {
  if (how->type.kind == SIGNED)
    return (uint64_t)((int64_t)whole(how, bits) >> (count < 64 ? count : 63));
  return count < 64 ? whole(how, bits) >> count : 0;
}

static inline uint64_t funnel_shift(const form* how, inputs x) {
  uint32_t count = (uint32_t)x.c;
  count = HAS(how, wrap) ? count % 32 : count < 32 ? count : 32;
  uint64_t both = x.b << 32 | (uint32_t)x.a;
  return HAS(how, l) ? both << count >> 32 : both >> count;
}

// Each nibble of c picks a byte of b:a, or with its top bit that byte's sign.
static inline uint64_t permute(inputs x) {
  uint64_t both = x.b << 32 | (uint32_t)x.a;
  uint64_t result = 0;
  for (int i = 0; i < 4; i++) {
    uint64_t nibble = x.c >> 4 * i;
    uint64_t byte = both >> 8 * (nibble & 7) & 0xff;
    result |= (nibble & 8 ? (byte >> 7) * 0xff : byte) << 8 * i;
  }
  return result;
}

static inline uint64_t extract_field(const form* how, inputs x) {
  int length = (uint8_t)x.c < 64 ? (uint8_t)x.c : 64;
  return length ? extend((type){how->type.kind, length}, shift_right(how, x.a, (uint8_t)x.b)) : 0;
}

static inline uint64_t insert_field(inputs x) {
  if ((uint8_t)x.c >= 64) return x.b;
  uint64_t mask = low_bits(UINT64_MAX, (uint8_t)x.d) << (uint8_t)x.c;
  return (x.b & ~mask) | (x.a << (uint8_t)x.c & mask);
}

// d is a truth table of a, b and c.
static inline uint64_t look_up(inputs x) {
  uint64_t result = 0;
  for (int i = 0; i < 8; i++) {
    if (x.d >> i & 1) result |= (i & 4 ? x.a : ~x.a) & (i & 2 ? x.b : ~x.b) & (i & 1 ? x.c : ~x.c);
  }
  return result;
}

static inline uint64_t leading_zeros(const form* how, uint64_t bits) {
  bits = low_bits(bits, (uint64_t)how->type.bits);
  return (uint64_t)((bits ? __builtin_clzll(bits) : 64) - (64 - how->type.bits));
}

static inline uint64_t find_top_bit(const form* how, uint64_t bits) {
  uint64_t zeros = leading_zeros(how, is_less(how, bits, 0) ? ~bits : bits);
  if (zeros == (uint64_t)how->type.bits) return UINT32_MAX;
  return HAS(how, shiftamt) ? zeros : (uint64_t)how->type.bits - 1 - zeros;
}

static inline uint64_t reverse(const form* how, uint64_t bits) {
  uint64_t result = 0;
  for (int i = 0; i < how->type.bits; i++) result = result << 1 | (bits >> i & 1);
  return result;
}

//-------------------------------------------- reals ----------------------------------------------

static inline uint64_t sign_bit(const form* how) {
  return (uint64_t)1 << (how->type.bits - 1);
}

static inline double fused(const form* how, double a, double b, double c) {
  return how->type.bits == 32 ? fmaf((float)a, (float)b, (float)c) : fma(a, b, c);
}

// A NaN is passed over, unless the form asks for it. -0 is less than 0.
static inline double extreme(const form* how, double a, double b, bool wants_least) {
  if (isunordered(a, b)) return HAS(how, NaN) ? NAN : isnan(a) ? b : a;
  return (a < b || (a == b && signbit(a))) == wants_least ? a : b;
}

static inline uint64_t classify(const form* how, double a) {
  if (HAS(how, finite)) return isfinite(a) != 0;
  return HAS(how, infinite) ? isinf(a) != 0 : (isnan(a) != 0) == HAS(how, notanumber);
}

//------------------------------------------ any type ---------------------------------------------

static inline uint64_t compare(const form* how, inputs x) {
  int outcome = 0;
  if (is_real(how->type)) {
    double a = real(how, x.a);
    double b = real(how, x.b);
    outcome = a < b ? LESS : a > b ? GREATER : a == b ? EQUAL : UNORDERED;
  } else {
    outcome = is_less(how, x.a, x.b) ? LESS : is_less(how, x.b, x.a) ? GREATER : EQUAL;
  }
  uint64_t result = (how->comparison & outcome) != 0;
  if (HAS(how, and)) return result & x.c;
  return HAS(how, or) ? result | x.c : HAS(how, xor) ? result ^ x.c : result;
}

static inline uint64_t saturate(type own, int128 value) {
  int128 least = own.kind == SIGNED ? -((int128)1 << (own.bits - 1)) : 0;
  int128 most = least + ((int128)1 << own.bits) - 1;
  return (uint64_t)(value < least ? least : value > most ? most : value);
}

static inline uint64_t convert_real(const form* how, double value) {
  if (how->is_integral) value = nearbyint(value);
  if (is_real(how->type)) return rounded(how, value);
  if (isnan(value)) return how->source.bits == 64 || how->type.bits == 64 ? sign_bit(how) : 0;
  return saturate(how->type, (int128)fmax(fmin(value, 0x1p65), -0x1p65));
}

// The result may go to a wider register, so it is extended.
static inline uint64_t convert(const form* how, uint64_t bits) {
  if (is_real(how->source)) return whole(how, convert_real(how, real_as(how, how->source, bits)));
  int128 value = value_as(how->source, bits);
  if (is_real(how->type)) return rounded(how, how->type.bits == 32 ? (float)value : (double)value);
  return whole(how, HAS(how, sat) ? saturate(how->type, value) : (uint64_t)value);
}

static inline uint64_t convert_address(const form* how, uint64_t address) {
  if (HAS(how, global)) return address;
  return HAS(how, to) ? (uint32_t)address : (uint32_t)address | GENERIC_BIT;
}

//------------------------------------------- formulas --------------------------------------------

#define ANY_TYPE(X)            \
  X(mov, x.a)                  \
  X(selp, x.c & 1 ? x.a : x.b) \
  X(setp, compare(how, x))     \
  X(cvt, convert(how, x.a))    \
  X(cvta, convert_address(how, x.a))

#define INTEGERS(X)                                          \
  X(add, sum(how, x, 1, 0))                                  \
  X(sub, sum(how, x, -1, 0))                                 \
  X(addc, sum(how, x, 1, *x.carry))                          \
  X(subc, sum(how, x, -1, *x.carry))                         \
  X(mul, product(how, x))                                    \
  X(mad, multiply_add(how, x, 0))                            \
  X(madc, multiply_add(how, x, *x.carry))                    \
  X(div, divide(how, x, false))                              \
  X(rem, divide(how, x, true))                               \
  X(abs, is_less(how, x.a, 0) ? -x.a : x.a)                  \
  X(neg, -x.a)                                               \
  X(min, rectified(how, is_less(how, x.a, x.b) ? x.a : x.b)) \
  X(max, rectified(how, is_less(how, x.a, x.b) ? x.b : x.a)) \
  X(and, (x.a & x.b))                                        \
  X(or, x.a | x.b)                                           \
  X(xor, x.a ^ x.b)                                          \
  X(not, ~x.a)                                               \
  X(lop3, look_up(x))                                        \
  X(shl, (uint32_t)x.b < 64 ? x.a << (uint32_t)x.b : 0)      \
  X(shr, shift_right(how, x.a, (uint32_t)x.b))               \
  X(shf, funnel_shift(how, x))                               \
  X(prmt, permute(x))                                        \
  X(bfe, extract_field(how, x))                              \
  X(bfi, insert_field(x))                                    \
  X(bfind, find_top_bit(how, x.a))                           \
  X(brev, reverse(how, x.a))                                 \
  X(clz, leading_zeros(how, x.a))                            \
  X(popc, (uint64_t)__builtin_popcountll(whole(how, x.a)))

// An estimate, such as ex2.approx, is as exact here as the C library's function.
#define REALS(X)                                                                   \
  X(add, rounded(how, real(how, x.a) + real(how, x.b)))                            \
  X(sub, rounded(how, real(how, x.a) - real(how, x.b)))                            \
  X(mul, rounded(how, real(how, x.a) * real(how, x.b)))                            \
  X(div, rounded(how, real(how, x.a) / real(how, x.b)))                            \
  X(fma, rounded(how, fused(how, real(how, x.a), real(how, x.b), real(how, x.c)))) \
  X(min, rounded(how, extreme(how, real(how, x.a), real(how, x.b), true)))         \
  X(max, rounded(how, extreme(how, real(how, x.a), real(how, x.b), false)))        \
  X(abs, x.a & ~sign_bit(how))                                                     \
  X(neg, x.a ^ sign_bit(how))                                                      \
  X(copysign, (x.a & sign_bit(how)) | (x.b & ~sign_bit(how)))                      \
  X(testp, classify(how, real(how, x.a)))                                          \
  X(rcp, rounded(how, 1 / real(how, x.a)))                                         \
  X(sqrt, rounded(how, sqrt(real(how, x.a))))                                      \
  X(rsqrt, rounded(how, 1 / sqrt(real(how, x.a))))                                 \
  X(ex2, rounded(how, exp2(real(how, x.a))))                                       \
  X(lg2, rounded(how, log2(real(how, x.a))))                                       \
  X(sin, rounded(how, sin(real(how, x.a))))                                        \
  X(cos, rounded(how, cos(real(how, x.a))))                                        \
  X(tanh, rounded(how, tanh(real(how, x.a))))

#define DEFINE(name, result)                                                    \
  static inline uint64_t name(const form* how, inputs x) {                      \
    (void)how;                                                                  \
    return result;                                                              \
  }                                                                             \
  static void apply_##name(warp* self, const instruction* in, lane_set lanes) { \
    apply(self, in, lanes, name);                                               \
  }
#define DEFINE_ANY(name, result) DEFINE(any_##name, result)
#define DEFINE_INTEGER(name, result) DEFINE(integer_##name, result)
#define DEFINE_REAL(name, result) DEFINE(real_##name, result)
ANY_TYPE(DEFINE_ANY)
INTEGERS(DEFINE_INTEGER)
REALS(DEFINE_REAL)

uint64_t ptx_combine(const form* how, uint64_t a, uint64_t b) {
  inputs x = {a, b, .carry = &(uint64_t){0}};
  if (HAS(how, add)) return is_real(how->type) ? real_add(how, x) : a + b;
  if (HAS(how, min)) return is_real(how->type) ? real_min(how, x) : integer_min(how, x);
  if (HAS(how, max)) return is_real(how->type) ? real_max(how, x) : integer_max(how, x);
  if (HAS(how, inc)) return is_less(how, a, b) ? a + 1 : 0;
  return HAS(how, and) ? a & b : HAS(how, or) ? a | b : a ^ b;
}

//------------------------------------------- vectors ---------------------------------------------

// "mov.b64 d, {low, high}"
static void pack(warp* self, const instruction* in, lane_set lanes) {
  uint64_t width = (uint64_t)(in->form.type.bits / (in->num_operands - 1));
  FOR_LANES(lane, lanes) {
    uint64_t packed = 0;
    for (int i = in->num_operands - 1; i > 0; i--) {
      packed = packed << width | low_bits(row_of(self, in->operands[i])[lane], width);
    }
    row_of(self, in->operands[0])[lane] = packed;
  }
}

// "mov.b64 {low, high}, a"
static void unpack(warp* self, const instruction* in, lane_set lanes) {
  int width = in->form.type.bits / in->num_results;
  FOR_LANES(lane, lanes) {
    uint64_t packed = row_of(self, in->operands[in->num_results])[lane];
    for (int i = 0; i < in->num_results; i++)
      row_of(self, in->operands[i])[lane] = packed >> i * width;
  }
}

operation* ptx_arithmetic(const char* name, const instruction* in) {
  const form* how = &in->form;
  if (strcmp(name, "mov") == 0 && in->num_operands > 2) return in->num_results > 1 ? unpack : pack;
  if (in->num_results != 1) return NULL;

  static const struct {
    const char* name;
    operation* run;
    bool takes_integers, takes_reals;
  } table[] = {
#define LIST_ANY(name, result) {#name, apply_any_##name, true, true},
#define LIST_INTEGER(name, result) {#name, apply_integer_##name, true, false},
#define LIST_REAL(name, result) {#name, apply_real_##name, false, true},
      ANY_TYPE(LIST_ANY) INTEGERS(LIST_INTEGER) REALS(LIST_REAL)};
  for (size_t i = 0; i < LENGTH(table); i++) {
    if (strcmp(table[i].name, name) != 0) continue;
    if (!table[i].takes_reals && HAS(how, sat)) continue;
    if (is_real(how->type) ? table[i].takes_reals : table[i].takes_integers) return table[i].run;
  }
  return NULL;
}
