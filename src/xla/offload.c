#include "xla/offload.h"

#include <stdatomic.h>
#include <string.h>

static _Atomic(const xla_api*) connected;  // the CUDA plugin's function table, or NULL

void shoal_offload_connect(const xla_api* plugin) {
  atomic_store(&connected, plugin);
}

void shoal_offload_register(const char* name, void* const stages[XLA_EXECUTE + 1]) {
  const xla_api* api = atomic_load(&connected);
  if (!api) return;

  // XLA's struct goes on with later versions' stages and the traits, which may all be left zero
  xla_register_args args = {{sizeof args}, {name, strlen(name)}, {"Host", strlen("Host")}};
  memcpy(args.stages, stages, sizeof args.stages);

  // a refusal must not fail the programs that offload nothing
  xla_error* error = api->register_handler(&args);
  if (error) api->discard_error(&(xla_discard_args){{sizeof(xla_discard_args)}, error});
}
