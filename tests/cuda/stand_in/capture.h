// Stream capture, and NVIDIA's rules for what may be called while one is under way.
//
// The rules are in cuda.h, under cuThreadExchangeStreamCaptureMode, and in the Programming Guide's
// "Prohibited and Unhandled Operations".

#ifndef SHOAL_TESTS_STAND_IN_CAPTURE_H_
#define SHOAL_TESTS_STAND_IN_CAPTURE_H_

#include "cuda/stand_in/streams.h"

typedef struct capture capture;

// Adds work to the capture's graph, after all that is there.
CUresult capture_work(capture* self, work* item);

// Makes a capture fail when it ends. Returns the error for the call that is to blame.
CUresult invalidate(capture* self);

// Checks a call that may wait for the device, as allocating does. It invalidates this thread's
// captures, and other threads' global ones, unless their mode or this thread's lets it pass.
CUresult check_safe_to_block(void);

#endif  // SHOAL_TESTS_STAND_IN_CAPTURE_H_
