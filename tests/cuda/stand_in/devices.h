// The cards, and each one's primary context, which is the only kind that XLA and Shoal use.

#ifndef SHOAL_TESTS_STAND_IN_DEVICES_H_
#define SHOAL_TESTS_STAND_IN_DEVICES_H_

#include "cuda/stand_in/calls.h"

enum {
  NUM_DEVICES = 2,
  MOST_SHARED_BYTES = 232448,
  UNASKED_SHARED_BYTES = 49152,
  MOST_THREADS = 1024
};

struct CUctx_st {
  CUdevice device;
};

CUcontext context_of(CUdevice device);

// Returns this thread's context. It must have one.
CUcontext current_context(void);

int card_arch(void);
int driver_version(void);

#endif  // SHOAL_TESTS_STAND_IN_DEVICES_H_
