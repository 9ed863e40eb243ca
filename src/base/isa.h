// Processor-specific code: instruction sets (ISAs), the floating-point mode and the spin-wait hint.
//
// One binary serves every processor by run-time dispatch. The build compiles some files once per
// instruction set, with SHOAL_ISA defined as the set's name. Such a file exports one constant,
// SHOAL_VARIANT(name). Its users declare the variants with SHOAL_DECLARE_VARIANTS, make an array of
// them with SHOAL_VARIANTS(name), and index that by a shoal_isa.

#ifndef SHOAL_BASE_ISA_H_
#define SHOAL_BASE_ISA_H_

#include "shoal/types.h"

enum { SHOAL_CACHE_LINE = 64 };  // bytes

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

// Returns the compiler flags for an instruction set, separated by spaces.
const char* shoal_isa_flags(shoal_isa isa);

// Returns the widest instruction set that this processor supports. It supports the narrower too.
shoal_isa shoal_isa_widest(void);

// Picks the instruction set that the environment variable SHOAL_ISA names, or else the widest.
shoal_status shoal_isa_choose(shoal_isa* isa, shoal_error* error);

// Sets this thread's floating-point mode to IEEE's default, and returns the old mode, which
// shoal_float_mode_leave restores. XLA's threads flush denormals to zero, which would change
// results.
uint64_t shoal_float_mode_enter(void);
void shoal_float_mode_leave(uint64_t mode);

// Returns whether this platform runs x86-64 machine code with the System V calling convention.
static inline bool shoal_runs_x86_64(void) {
#if defined(__x86_64__) && !defined(_WIN32)
  return true;
#else
  return false;
#endif
}

// Hints to the processor that this thread is in a spin-wait loop.
static inline void shoal_relax(void) {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  __asm__ volatile("yield");
#endif
}

#endif  // SHOAL_BASE_ISA_H_
