// Registration of handlers for host offloading: the parts of a GPU program that run on the host,
// under compute_on("device_host").
//
// JAX's CUDA plugin has its own copy of XLA, which looks those handlers up in its own registry, and
// aborts the process if one is missing. Python can register there only for CUDA. So we register
// through the function table that the plugin passes when it queries a CUDA handler's metadata.

#ifndef SHOAL_XLA_OFFLOAD_H_
#define SHOAL_XLA_OFFLOAD_H_

#include "xla/abi.h"

// Remembers the plugin's function table. Before JAX 0.8.1, the plugin passes none.
void shoal_offload_connect(const xla_api* plugin);

// Registers a CPU handler with the plugin, if one is connected. `stages` has a function for each
// stage, in XLA's order; any but the last may be NULL.
void shoal_offload_register(const char* name, void* const stages[XLA_EXECUTE + 1]);

#endif  // SHOAL_XLA_OFFLOAD_H_
