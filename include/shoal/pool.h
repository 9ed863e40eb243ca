// A pool: a batch of envs of one kind, stepped on shared worker threads. See examples/cartpole.c.
//
// Any thread may call any function; calls on one pool run one at a time. A call that fails has
// changed nothing. In every descriptor, zero means the default.

#ifndef SHOAL_POOL_H_
#define SHOAL_POOL_H_

#include "shoal/types.h"

enum {
  SHOAL_MAX_ENVS = 1 << 28,
  SHOAL_MAX_THREADS = 512,
  SHOAL_NO_TIME_LIMIT = -1,  // episodes are cut only where the int32 step counter ends
};

typedef struct shoal_pool shoal_pool;

// What happens when an episode ends. The modes are Gymnasium's.
typedef enum shoal_autoreset {
  SHOAL_NEXT_STEP,  // the next step ignores its action and resets
  SHOAL_SAME_STEP,  // the step that ends it also resets
  SHOAL_DISABLED,   // the caller resets
} shoal_autoreset;

// One built-in id.
typedef struct shoal_listing {
  const char* id;
  const char* family;
  int32_t max_episode_steps;  // 0 if there is no limit
  double reward_threshold;    // NaN if there is none
} shoal_listing;

typedef struct shoal_pool_desc {
  const char* id;               // a built-in env,
  const struct shoal_env* env;  // or the caller's own (see env.h), which must outlive the pool
  int64_t num_envs;             // default 1
  int64_t batch_size;           // default num_envs
  int64_t num_threads;          // default: the cores this process may use
  int64_t max_episode_steps;    // default: the id's own
  shoal_autoreset autoreset;
  const shoal_option* options;
  size_t num_options;
  int patience_ms;  // how long a call may wait before SHOAL_TIMEOUT; default: as long as it takes
  const char* const* paths_;  // for each option, NULL or where to read the file that its text names
  const char* digest_;        // of the code, files and texts that make the model
  const shoal_option* wrappers_;  // each one's name and then its arguments, the innermost first
  size_t num_wrapper_options_;

  // The caller gives each row of rewards room for the layout's `num_players`. Without this, an env
  // that has several is refused.
  uint64_t allows_players;
} shoal_pool_desc;

// What a pool turned out to be, with every default filled in.
typedef struct shoal_pool_spec {
  size_t num_envs;
  size_t batch_size;
  int num_threads;
  int32_t max_episode_steps;
  shoal_autoreset autoreset;
  const char* isa;  // "avx512", "avx2" or "baseline"
  shoal_layout layout;
  size_t num_columns;  // the length of layout.state
  size_t num_outputs;  // the length of layout.outputs
  double step_nanos;   // roughly what one step of one env costs
} shoal_pool_spec;

// A contiguous array that the caller owns. All zeros means "not given".
typedef struct shoal_array {
  const void* data;
  shoal_dtype dtype;
  size_t rows;
} shoal_array;

// Where results go: contiguous arrays that the caller owns, with a row per env in the call.
typedef struct shoal_timestep {
  void* const* outputs;  // one array per field of layout.outputs
  uint8_t* terminated;   // both flags are needed by step and recv; reset writes neither
  uint8_t* truncated;

  // All that follows is optional.
  float* reward;  // with players, a row of either has one for each
  double* reward64;
  int32_t* elapsed_step;  // steps since the last reset of the env in `outputs`
  int32_t* env_id;
  void* const* final_outputs;  // same-step mode: the outputs as they were before any reset
  bool narrow;                 // write 64-bit outputs as 32-bit ones
  int32_t* faults_;
  int32_t* final_elapsed_;      // with `final_outputs`: `elapsed_step` as it was before any reset
  void* const* added_;          // the step columns that wrappers add
  uint64_t has_sparse_finals_;  // `final_outputs` is needed only in the rows whose episodes end
} shoal_timestep;

typedef struct shoal_reset_desc {
  shoal_array env_ids;      // default: every env
  const uint8_t* mask;      // per row: reset it, or only observe it; default: reset all
  const shoal_seed* seed;   // env i gets *seed + i; default: each stream continues
  const shoal_seed* seeds;  // or one seed per row,
  const uint8_t* seeded;    // for the rows marked here; default: for all
  const shoal_option* options;
  size_t num_options;
  bool is_automatic_;  // an env that has ended may resume its game, as in an automatic reset
} shoal_reset_desc;

// Returns the built-in id at `index`, or NULL past the last.
const shoal_listing* shoal_listing_at(size_t index);

// Makes a pool whose envs are seeded by the operating system and not yet reset.
shoal_status shoal_pool_create(const shoal_pool_desc* desc, shoal_pool** pool, shoal_error* error);

// Frees the envs, dropping any in flight. Other threads may still call, and get an error.
shoal_status shoal_pool_close(shoal_pool* pool, shoal_error* error);

// Closes and frees the pool. No other call may be under way or follow. NULL is ignored.
void shoal_pool_destroy(shoal_pool* pool);

// Describes the pool. The result is valid until the pool is destroyed.
const shoal_pool_spec* shoal_pool_describe(const shoal_pool* pool);

// Starts new episodes; `desc` may be NULL. Resetting the whole pool, with no ids and no mask, lets
// the envs in flight finish and discards their results.
shoal_status shoal_pool_reset(shoal_pool* pool, const shoal_reset_desc* desc,
                              const shoal_timestep* out, shoal_error* error);

// Steps the listed envs, or all of them, and writes their results in the order listed. Actions of
// any dtype are cast to the env's.
shoal_status shoal_pool_step(shoal_pool* pool, shoal_array actions, shoal_array env_ids,
                             const shoal_timestep* out, shoal_error* error);

// As reset, but the envs are in flight afterwards, and recv gives their results.
shoal_status shoal_pool_async_reset(shoal_pool* pool, const shoal_reset_desc* desc,
                                    shoal_error* error);

// Starts a step of the listed envs, or all of them. They are in flight until recv returns them.
shoal_status shoal_pool_send(shoal_pool* pool, shoal_array actions, shoal_array env_ids,
                             shoal_error* error);

// Waits until `count` envs (default batch_size) have finished, and writes the results of the
// finished ones that were sent first, in the order sent. Fails at once if too few are in flight.
shoal_status shoal_pool_recv(shoal_pool* pool, size_t count, const shoal_timestep* out,
                             shoal_error* error);

// Five of those calls are also macros, which tell the library how large the caller's structs are.
// So shoal_pool_desc, shoal_reset_desc and shoal_timestep can gain members at their ends, and a
// program that was compiled before then gets the defaults.
shoal_status shoal_pool_create_(size_t desc_size, const shoal_pool_desc* desc, shoal_pool** pool,
                                shoal_error* error);
shoal_status shoal_pool_reset_(size_t desc_size, size_t out_size, shoal_pool* pool,
                               const shoal_reset_desc* desc, const shoal_timestep* out,
                               shoal_error* error);
shoal_status shoal_pool_step_(size_t out_size, shoal_pool* pool, shoal_array actions,
                              shoal_array env_ids, const shoal_timestep* out, shoal_error* error);
shoal_status shoal_pool_async_reset_(size_t desc_size, shoal_pool* pool,
                                     const shoal_reset_desc* desc, shoal_error* error);
shoal_status shoal_pool_recv_(size_t out_size, shoal_pool* pool, size_t count,
                              const shoal_timestep* out, shoal_error* error);

#define shoal_pool_create(...) shoal_pool_create_(sizeof(shoal_pool_desc), __VA_ARGS__)
#define shoal_pool_reset(...) \
  shoal_pool_reset_(sizeof(shoal_reset_desc), sizeof(shoal_timestep), __VA_ARGS__)
#define shoal_pool_step(...) shoal_pool_step_(sizeof(shoal_timestep), __VA_ARGS__)
#define shoal_pool_async_reset(...) shoal_pool_async_reset_(sizeof(shoal_reset_desc), __VA_ARGS__)
#define shoal_pool_recv(...) shoal_pool_recv_(sizeof(shoal_timestep), __VA_ARGS__)

#endif  // SHOAL_POOL_H_
