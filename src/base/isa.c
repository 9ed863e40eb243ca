#include "base/isa.h"

#include <fenv.h>
#include <stdlib.h>
#include <string.h>

const char* shoal_isa_name(shoal_isa isa) {
  static const char* const names[] = {"baseline", "avx2", "avx512"};
  return names[isa];
}

const char* shoal_isa_flags(shoal_isa isa) {
  static const char* const flags[] = {"", SHOAL_FLAGS_AVX2, SHOAL_FLAGS_AVX512};
  return flags[isa];
}

shoal_isa shoal_isa_widest(void) {
#ifdef __x86_64__
  // these match the compiler flags in CMakeLists.txt
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("bmi") ||
      !__builtin_cpu_supports("bmi2")) {
    return SHOAL_BASELINE;
  }
  bool avx512 = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
                __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl");
  return avx512 ? SHOAL_AVX512 : SHOAL_AVX2;
#else
  return SHOAL_BASELINE;
#endif
}

shoal_status shoal_isa_choose(shoal_isa* isa, shoal_error* error) {
  shoal_isa widest = shoal_isa_widest();
  const char* wanted = getenv("SHOAL_ISA");
  if (!wanted || !*wanted) wanted = shoal_isa_name(widest);

  for (int i = 0; i <= (int)widest; i++) {
    if (strcmp(wanted, shoal_isa_name((shoal_isa)i)) == 0) {
      *isa = (shoal_isa)i;
      return SHOAL_OK;
    }
  }
  return shoal_fail(error, SHOAL_BAD_VALUE,
                    "SHOAL_ISA is '%.100s', but must be one of baseline, avx2 and avx512 that this "
                    "processor runs; the widest is %s",
                    wanted, shoal_isa_name(widest));
}

#if defined(__x86_64__)

// MXCSR: by default all exceptions are masked, rounding is to nearest, and denormals are kept.
enum { DEFAULT_MODE = 0x1f80, EXCEPTION_FLAGS = 0x3f };

static uint64_t read_mode(void) {
  return __builtin_ia32_stmxcsr() & ~(unsigned)EXCEPTION_FLAGS;
}

static void write_mode(uint64_t mode) {
  // keep the sticky flags: on some processors, changing them stalls the pipeline
  __builtin_ia32_ldmxcsr((unsigned)mode | (__builtin_ia32_stmxcsr() & EXCEPTION_FLAGS));
}

#elif defined(__aarch64__)

// FPCR: zero means rounding to nearest, with denormals kept.
enum { DEFAULT_MODE = 0 };

static uint64_t read_mode(void) {
  uint64_t mode = 0;
  __asm__ volatile("mrs %0, fpcr" : "=r"(mode));
  return mode;
}

static void write_mode(uint64_t mode) {
  __asm__ volatile("msr fpcr, %0" : : "r"(mode));
}

#else

// Standard C can set only the rounding direction.
enum { DEFAULT_MODE = FE_TONEAREST };

static uint64_t read_mode(void) {
  return (uint64_t)fegetround();
}

static void write_mode(uint64_t mode) {
  fesetround((int)mode);
}

#endif

uint64_t shoal_float_mode_enter(void) {
  uint64_t mode = read_mode();
  if (mode != DEFAULT_MODE) write_mode(DEFAULT_MODE);
  return mode;
}

void shoal_float_mode_leave(uint64_t mode) {
  if (mode != DEFAULT_MODE) write_mode(mode);
}
