// What comes before an env's own file in the source of its kernels. See resident.h.

#define SHOAL_ISA device
#include "base/isa.h"
#include "shoal/env.h"
#include "shoal/pool.h"

static __forceinline__ void reset(const shoal_data*, size_t, const shoal_option*);
static __forceinline__ void step(const shoal_data*, size_t, size_t, const shoal_transition*);
static __forceinline__ void observe(const shoal_data*, size_t, size_t, void* const*);
