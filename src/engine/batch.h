// A batch: one env's model, and the columns of many envs. It knows nothing of threads or calls.

#ifndef SHOAL_ENGINE_BATCH_H_
#define SHOAL_ENGINE_BATCH_H_

#include "engine/cast.h"
#include "shoal/env.h"
#include "shoal/pool.h"

enum {
  SHOAL_SPAN_ROWS = 512,  // few enough that every pass over a span of cheap envs stays in L1
};

typedef enum shoal_phase { SHOAL_RUNNING, SHOAL_ENDED, SHOAL_UNSTARTED } shoal_phase;

// What one thread needs to work on a batch.
typedef struct shoal_workspace {
  shoal_data data;                  // the env's view, with this thread's scratch
  void* staging[SHOAL_MAX_FIELDS];  // `staging_rows` of each output, on their way to be narrowed
} shoal_workspace;

typedef struct shoal_batch {
  // constant
  shoal_pool_spec spec;
  const shoal_env* env;
  const shoal_casts* casts;
  const struct shoal_episodes* episodes;
  shoal_option options[SHOAL_MAX_FIELDS];
  shoal_option default_reset_options[SHOAL_MAX_FIELDS];
  void* model;
  double report_nanos;
  size_t action_elements;  // these sizes are per env
  size_t action_bytes;
  size_t output_bytes[SHOAL_MAX_FIELDS];
  size_t all_output_bytes;
  size_t staging_rows;  // 0 if no output is 64-bit

  // a row per env
  void* state[SHOAL_MAX_FIELDS];
  shoal_random* random;
  int32_t* elapsed;
  uint8_t* phase;
  uint8_t* actions;  // the next action, checked and cast

  shoal_workspace* workspaces;  // num_threads + 1 of them
} shoal_batch;

// Deals out columns from one block. Run the same code twice: with no block, it only measures.
typedef struct shoal_arena {
  uint8_t* block;
  size_t used;
} shoal_arena;

void* shoal_arena_take(shoal_arena* arena, size_t rows, size_t row_bytes);

// Checks `desc`, and fills the constant part of a zeroed batch.
shoal_status shoal_batch_open(shoal_batch* batch, const shoal_pool_desc* desc, shoal_error* error);

// Takes the batch's columns and workspaces from an arena whose block is zeroed.
void shoal_batch_place(shoal_batch* batch, shoal_arena* arena);

// Opens each workspace's scratch, once the batch is placed.
shoal_status shoal_batch_open_scratch(shoal_batch* batch, shoal_error* error);

// Frees the model and the scratch, however far the steps above got.
void shoal_batch_close(shoal_batch* batch);

#endif  // SHOAL_ENGINE_BATCH_H_
