// Loading kernels, and launching them.

#ifndef SHOAL_CUDA_KERNELS_H_
#define SHOAL_CUDA_KERNELS_H_

#include "cuda/device.h"
#include "shoal/op.h"

// Some kernels, as the attributes of a call describe them.
typedef struct shoal_code {
  shoal_attribute digest;   // of the images
  shoal_attribute kernels;  // each one's name and number of parameters, as in "add/4 scale/3"
  shoal_attribute images;   // see images.h; or, if `is_ptx`, one PTX text
  bool is_ptx;
} shoal_code;

// Describes a kernel of Shoal's own, given its entry in `kernels` and an array with its PTX.
#define SHOAL_OWN_CODE(kernel, ptx) \
  { SHOAL_LITERAL(kernel), SHOAL_LITERAL(kernel), SHOAL_LITERAL(ptx), true }
#define SHOAL_LITERAL(literal) \
  { .text = (literal), .length = sizeof(literal) - 1 }

typedef struct shoal_module shoal_module;

// Finds the code on the current device, or loads it. It stays loaded, as a graph may point at it.
shoal_status shoal_module_find(shoal_device* device, const shoal_code* code, shoal_module** module,
                               shoal_error* error);

shoal_status shoal_module_launch(shoal_module* module, cu_stream stream, const shoal_launch* launch,
                                 shoal_error* error);

#endif  // SHOAL_CUDA_KERNELS_H_
