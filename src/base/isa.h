// Everything that depends on the processor: instruction sets, the floating-point mode, spinning.
//
// The build compiles some files once per instruction set, with SHOAL_ISA set to its name. Such a
// file exports one constant, SHOAL_VARIANT(name); its users index SHOAL_VARIANTS(name) by
// shoal_isa.

#ifndef SHOAL_BASE_ISA_H_
#define SHOAL_BASE_ISA_H_

#include "shoal/types.h"

enum { SHOAL_CACHE_LINE = 64 };

#define SHOAL_PASTE_(name, isa) name##_##isa
#define SHOAL_PASTE(name, isa) SHOAL_PASTE_(name, isa)
#define SHOAL_VARIANT(name) SHOAL_PASTE(name, SHOAL_ISA)

#ifdef __x86_64__
typedef enum shoal_isa { SHOAL_BASELINE, SHOAL_AVX2, SHOAL_AVX512, SHOAL_NUM_ISAS } shoal_isa;
#define SHOAL_DECLARE_VARIANTS(type, name) \
  extern const type name##_baseline, name##_avx2, name##_avx512
#define SHOAL_VARIANTS(name) \
  { &name##_baseline, &name##_avx2, &name##_avx512 }
#else
typedef enum shoal_isa { SHOAL_BASELINE, SHOAL_NUM_ISAS } shoal_isa;
#define SHOAL_DECLARE_VARIANTS(type, name) extern const type name##_baseline
#define SHOAL_VARIANTS(name) \
  { &name##_baseline }
#endif

const char* shoal_isa_name(shoal_isa isa);

// Returns the compiler's arguments for a set, with spaces between.
const char* shoal_isa_flags(shoal_isa isa);

// Returns the widest set that this processor runs. It runs all narrower ones too.
shoal_isa shoal_isa_widest(void);

// Picks the set that the environment variable SHOAL_ISA names, or else the widest.
shoal_status shoal_isa_choose(shoal_isa* isa, shoal_error* error);

// Puts this thread in IEEE's default mode, and returns the old mode for shoal_float_mode_leave.
// XLA's threads flush denormals to zero, which would change results.
uint64_t shoal_float_mode_enter(void);
void shoal_float_mode_leave(uint64_t mode);

// Returns whether code for x86-64, called as System V calls it, runs here.
static inline bool shoal_runs_x86_64(void) {
#if defined(__x86_64__) && !defined(_WIN32)
  return true;
#else
  return false;
#endif
}

// Tells the processor that this thread is spinning.
static inline void shoal_relax(void) {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  __asm__ volatile("yield");
#endif
}

#endif  // SHOAL_BASE_ISA_H_
