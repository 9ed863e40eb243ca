// Loading CUDA modules and launching their kernels.
//
// GPU code arrives in the attributes of an XLA call (images.h), or is PTX built into Shoal. Each
// device caches its modules by digest, so code is loaded on its first call and only looked up after
// that. Modules are never unloaded, because a captured CUDA graph may point at their kernels. A
// launch is checked first, so that a mistake gets a clear message.

#ifndef SHOAL_CUDA_KERNELS_H_
#define SHOAL_CUDA_KERNELS_H_

#include "cuda/device.h"
#include "shoal/op.h"

// The code of one module, as the attributes of a call describe it.
typedef struct shoal_code {
  shoal_attribute digest;   // of the images; the key in the device's cache
  shoal_attribute kernels;  // each one's name and number of parameters, as in "add/4 scale/3"
  shoal_attribute images;   // see images.h; or, if `is_ptx`, one PTX text
  bool is_ptx;
} shoal_code;

// Initializes a shoal_code for a built-in kernel, from its entry in `kernels` and an array of PTX.
#define SHOAL_BUILT_IN_CODE(kernel, ptx) \
  { SHOAL_LITERAL(kernel), SHOAL_LITERAL(kernel), SHOAL_LITERAL(ptx), true }
#define SHOAL_LITERAL(literal) \
  { .text = (literal), .length = sizeof(literal) - 1 }

typedef struct shoal_module shoal_module;

// Finds the module in the device's cache, or loads it. The device's context must be current.
shoal_status shoal_module_find(shoal_device* device, const shoal_code* code, shoal_module** module,
                               shoal_error* error);

// Checks a launch of one of the module's kernels, and enqueues it. An empty grid launches nothing.
shoal_status shoal_module_launch(shoal_module* module, cu_stream stream, const shoal_launch* launch,
                                 shoal_error* error);

#endif  // SHOAL_CUDA_KERNELS_H_
