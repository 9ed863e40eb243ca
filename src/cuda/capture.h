// Support for calls that XLA captures in a CUDA graph.

#ifndef SHOAL_CUDA_CAPTURE_H_
#define SHOAL_CUDA_CAPTURE_H_

#include "cuda/device.h"

// Launches an empty kernel if the stream is capturing. A call that has launched nothing else needs
// this, because older versions of XLA refuse an empty graph.
shoal_status shoal_capture_pad(shoal_device* device, cu_stream stream, shoal_error* error);

#endif  // SHOAL_CUDA_CAPTURE_H_
