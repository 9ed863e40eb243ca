// Compiles only if cuda/driver.h matches cuda.h. Tests on the stand-in driver cannot be relied on
// for that, as it could share a mistake.

#include <cuda.h>

#include "cuda/driver.h"

#define SAME(ours, theirs) _Static_assert((int)(ours) == (int)(theirs), #ours " differs")
SAME(CUDA_OUT_OF_MEMORY, CUDA_ERROR_OUT_OF_MEMORY);
SAME(CUDA_PORTABLE_MEMORY, CU_MEMHOSTALLOC_PORTABLE);
SAME(CUDA_MAPPED_MEMORY, CU_MEMHOSTALLOC_DEVICEMAP);
SAME(CUDA_EVENT_BLOCKING_SYNC, CU_EVENT_BLOCKING_SYNC);
SAME(CUDA_EVENT_DISABLE_TIMING, CU_EVENT_DISABLE_TIMING);
SAME(CUDA_MAJOR_CAPABILITY, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR);
SAME(CUDA_MINOR_CAPABILITY, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
SAME(CUDA_MAX_SHARED_BYTES, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN);
SAME(CUDA_DYNAMIC_SHARED_BYTES, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES);
SAME(CUDA_RELAXED_CAPTURE, CU_STREAM_CAPTURE_MODE_RELAXED);

// cuda.h defines an outdated name as a macro for its successor, which the second assertion catches.
#define SPELL(name) #name
#define SAME_FUNCTION(name, parameters)                                                        \
  _Static_assert(__builtin_types_compatible_p(__typeof__(*shoal_cuda.name), __typeof__(name)), \
                 #name " differs");                                                            \
  _Static_assert(sizeof #name == sizeof SPELL(name), #name " is outdated");
SHOAL_CUDA_FUNCTIONS(SAME_FUNCTION)
