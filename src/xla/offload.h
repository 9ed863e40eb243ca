// Handlers for the part of a GPU's program that runs on the host, under compute_on("device_host").
//
// JAX's CUDA plugin has its own copy of XLA, which looks those handlers up in its own registry, and
// aborts the process if one is missing. Python can register there only for CUDA. So this registers
// through the table of functions that the plugin passes when it asks a CUDA handler's version.

#ifndef SHOAL_XLA_OFFLOAD_H_
#define SHOAL_XLA_OFFLOAD_H_

#include "xla/abi.h"

// Remembers the plugin's table. Before JAX 0.8.1, it passes none.
void shoal_offload_connect(const xla_api* plugin);

// Registers a CPU handler's stages, in XLA's order, if there is a plugin. Any but the last may be
// NULL.
void shoal_offload_register(const char* name, void* const stages[XLA_EXECUTE + 1]);

#endif  // SHOAL_XLA_OFFLOAD_H_
