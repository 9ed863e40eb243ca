// One kernel that carries many arrays between the device and pinned memory, which it can address.
//
// XLA gives each array an allocation of its own, and a copy for each would cost a call's worth of
// latency apiece.

#ifndef SHOAL_CUDA_MOVER_H_
#define SHOAL_CUDA_MOVER_H_

#include "cuda/kernels.h"

enum {
  SHOAL_MAX_PIECES = 80,  // what fits in a kernel's 4 kB of parameters
  SHOAL_CHUNK_BYTES = 256,
};

typedef struct shoal_piece {
  const void* from;
  void* to;
  size_t bytes;

  // These are optional, and need whole chunks and 16-byte alignment.
  void* shadow;   // on the device, what `to` holds now: only what differs is written, to both
  void* also_to;  // gets the same writes
  const uint32_t* chunks;  // the only ones to move, `bytes` in all
} shoal_piece;

// Gathers pieces for a stream. Fill the first two, and zero the count.
typedef struct shoal_mover {
  shoal_module* module;
  cu_stream stream;
  size_t count;
  shoal_piece pieces[SHOAL_MAX_PIECES];
} shoal_mover;

shoal_status shoal_mover_load(shoal_device* device, shoal_module** module, shoal_error* error);

shoal_status shoal_mover_add(shoal_mover* mover, shoal_piece piece, shoal_error* error);

// Enqueues the pieces that have been added, in one launch.
shoal_status shoal_mover_flush(shoal_mover* mover, shoal_error* error);

#endif  // SHOAL_CUDA_MOVER_H_
