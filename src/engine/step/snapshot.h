// Snapshots: the state of some envs as bytes that every later release can restore.
//
// The body of a snapshot is a header and then named, typed, little-endian fields, each with every
// env's values in turn. In format 2, the options that the state may depend on come last.
// docs/implementation.md has the format, and Python adds the envelope with its checksum.
//
// Writing is in snapshot_write.c, parsing in snapshot_parse.c and restoring in snapshot_read.c.
// snapshot_options.c compares the saved options with the batch's. A snapshot whose fields or
// options are not the batch's first goes through snapshot_upgrade.c.

#ifndef SHOAL_ENGINE_STEP_SNAPSHOT_H_
#define SHOAL_ENGINE_STEP_SNAPSHOT_H_

#include "engine/step/episodes.h"

typedef struct shoal_bytes {
  const uint8_t* data;
  size_t size;
} shoal_bytes;

typedef struct shoal_snapshot_header {
  shoal_bytes name;  // of the env
  uint32_t version;  // of its layout
  uint64_t model_hash;
  uint64_t num_envs;
  uint32_t num_fields;
  uint32_t format;  // set by shoal_snapshot_inspect: 2 if options follow the fields, and else 1
} shoal_snapshot_header;

// Returns the size in bytes of a snapshot of `count` envs.
size_t shoal_snapshot_size(const shoal_batch* batch, size_t count);

// Writes a snapshot of some rows of `state`, which has the batch's columns. With NULL for `state`,
// it writes everything but the values.
void shoal_snapshot_write(const shoal_batch* batch, void* const* state, shoal_selection envs,
                          uint8_t* out);

// Checks that some bytes are a whole snapshot, of any env, and gives its header.
shoal_status shoal_snapshot_inspect(shoal_bytes snapshot, shoal_snapshot_header* header,
                                    shoal_error* error);

// Overwrites some rows of `state` from a snapshot of as many envs, or of one. If it fails, nothing
// has changed.
shoal_status shoal_snapshot_read(const shoal_batch* batch, shoal_bytes snapshot, void* const* state,
                                 shoal_selection envs, shoal_error* error);

#endif  // SHOAL_ENGINE_STEP_SNAPSHOT_H_
