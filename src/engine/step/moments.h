// Running means and variances, and the reduction that lets envs share them.
//
// A call's envs form groups that share: a pool's are one group, and a pure call has one for each
// index of a vmap. A group's samples are summed in an order that depends only on its rows, so the
// result is the same on any number of threads, with any instruction set, and on a GPU:
//
//   1. The rows are cut into blocks. Within a block, row i is added to lane i % lanes, in turn.
//      Lanes let a loop over a short observation fill a vector.
//   2. For each element, each block's lanes are added up, and the blocks are merged in order.
//
// A block sums deviations from its first sample, which keeps the squares small. A group's
// `sums` holds its moments, and then those of each block, each as [count, sums..., squares...].
// sums.h has the two loops.

#ifndef SHOAL_ENGINE_STEP_MOMENTS_H_
#define SHOAL_ENGINE_STEP_MOMENTS_H_

#include "engine/step/episodes.h"

// What has happened to an env in a call, as bits. The stages of wrappers act on these.
enum {
  SHOAL_STEPPED = 1,
  SHOAL_STEP_TERMINATED = 2,
  SHOAL_STEP_ENDED = 4,   // it terminated or was truncated
  SHOAL_GAME_ENDED = 8,   // and the next episode will not be of the same game
  SHOAL_WAS_RESET = 16,   // in place of a step
  SHOAL_ON_REQUEST = 32,  // and not automatically
  SHOAL_RESTARTED = 64,   // after its step, in same-step mode
};

// Returns the events after which a normaliser takes a sample.
SHOAL_DEVICE_INLINE uint8_t shoal_sampled_events(size_t which) {
  return which == SHOAL_OF_OBS ? SHOAL_STEPPED | SHOAL_WAS_RESET : SHOAL_STEPPED;
}

// Returns all ones if a condition holds, and otherwise zeros.
SHOAL_DEVICE_INLINE uint64_t shoal_mask_if(int condition) {
  return -(uint64_t)(condition != 0);
}

// Chooses between two doubles. Compilers would make a branch of `?:`, in case the other one traps.
SHOAL_DEVICE_INLINE double shoal_if(int condition, double if_true, double if_false) {
#ifdef __CUDACC__
  return condition ? if_true : if_false;
#else
  union {
    double number;
    uint64_t bits;
  } chosen = {if_true}, other = {if_false};
  chosen.bits = (chosen.bits & shoal_mask_if(condition)) | (other.bits & ~shoal_mask_if(condition));
  return chosen.number;
#endif
}

//--------------------------------------- running moments -----------------------------------------

// A normaliser's columns, from one env's row.
typedef struct shoal_statistics {
  double* mean;
  double* variance;
  double* count;
  bool updates;
} shoal_statistics;

// Returns one env's row of one of the wrappers' columns.
SHOAL_DEVICE_INLINE void* shoal_wrapper_row(const shoal_batch* batch,
                                            const shoal_workspace* workspace, size_t column,
                                            size_t env) {
  size_t stride = batch->column_strides[shoal_first_wrapper_column(&batch->descriptor) + column];
  return (uint8_t*)workspace->wrapper_state[column] + env * stride;
}

SHOAL_DEVICE_INLINE shoal_statistics shoal_statistics_at(const shoal_batch* batch,
                                                         const shoal_workspace* workspace,
                                                         size_t which, size_t env) {
  shoal_normalizer normalizer = batch->plan->normalizers[which];
  size_t column = normalizer.column;
  shoal_statistics own = {
      (double*)shoal_wrapper_row(batch, workspace, column + SHOAL_MEAN, env),
      (double*)shoal_wrapper_row(batch, workspace, column + SHOAL_VARIANCE, env),
      (double*)shoal_wrapper_row(batch, workspace, column + SHOAL_COUNT, env),
      normalizer.updates &&
          *(uint8_t*)shoal_wrapper_row(batch, workspace, column + SHOAL_UPDATES, env)};
  return own;
}

// Adds `count` samples to the statistics, unless they are frozen, by the rule of Chan, Golub and
// LeVeque. `squares` sums the squared deviations from `means`, and is NULL for one sample.
SHOAL_DEVICE_INLINE void shoal_statistics_add(shoal_statistics own, size_t elements, double count,
                                              const double* restrict means,
                                              const double* restrict squares) {
  if (!own.updates || count == 0) return;
  double* restrict mean = own.mean;
  double* restrict variance = own.variance;
  double each = 1 / (*own.count + count);
  double old_share = *own.count * each;
  double new_share = count * each;
  for (size_t i = 0; i < elements; i++) {
    double gap = means[i] - mean[i];
    mean[i] += gap * new_share;
    variance[i] =
        (variance[i] + gap * gap * new_share) * old_share + (squares ? squares[i] * each : 0);
  }
  *own.count += count;
}

//---------------------------------------- the reduction ------------------------------------------

// One group's samples for one normaliser. `values` and `events` are by env.
typedef struct shoal_samples {
  const double* values;
  size_t elements;
  const uint8_t* events;
  uint8_t counted;  // the events that make an env's values a sample
  shoal_selection envs;
  double* sums;
} shoal_samples;

enum { SHOAL_MOST_LANES = 8, SHOAL_MOST_IN_LANES = 16, SHOAL_LANE_ROWS = 64 };

SHOAL_DEVICE_INLINE size_t shoal_sum_lanes(size_t elements, size_t rows) {
  if (elements > SHOAL_MOST_IN_LANES || !rows) return 1;
  return rows < SHOAL_MOST_LANES ? rows : (size_t)SHOAL_MOST_LANES;
}

SHOAL_DEVICE_INLINE size_t shoal_sum_blocks(size_t elements, size_t rows) {
  size_t block_rows = SHOAL_LANE_ROWS * shoal_sum_lanes(elements, rows);
  return (rows + block_rows - 1) / block_rows;
}

// Returns where the sums of a block start. For the number of blocks, that is the size of them all.
SHOAL_DEVICE_INLINE size_t shoal_sums_before(size_t elements, size_t rows, size_t block) {
  return 1 + 2 * elements + block * (1 + 2 * elements * shoal_sum_lanes(elements, rows));
}

SHOAL_DEVICE_INLINE size_t shoal_sums_size(size_t elements, size_t rows) {
  return elements ? shoal_sums_before(elements, rows, shoal_sum_blocks(elements, rows)) : 0;
}

//------------------------------------------- sharing ---------------------------------------------

// The memory of a call whose envs share statistics.
typedef struct shoal_sharing {
  shoal_carry carry;
  size_t group_rows;                    // of a pure call; for a pool, the most that a call may have
  double* sums[SHOAL_NUM_NORMALIZERS];  // each group's, in turn
} shoal_sharing;

// Returns `count` doubles of `room`, which is NULL while its size is being measured.
SHOAL_DEVICE_INLINE double* shoal_take_doubles(double* room, size_t* used, size_t count) {
  *used += count;
  return room && count ? room + *used - count : NULL;
}

// Lays out the memory for `rows` envs in groups of `group_rows`, and returns its number of doubles.
// No grouping needs more than one row at a time would.
SHOAL_DEVICE_INLINE size_t shoal_sharing_place(const shoal_batch* batch, size_t rows,
                                               size_t group_rows, double* room,
                                               shoal_sharing* sharing) {
  const shoal_plan* plan = batch->plan;
  shoal_carry* carry = &sharing->carry;
  size_t used = 0;
  bool has_finals = batch->spec.autoreset == SHOAL_SAME_STEP;
  sharing->group_rows = group_rows;
  carry->events = (uint8_t*)shoal_take_doubles(room, &used, (rows + 7) / 8);
  carry->reward =
      shoal_take_doubles(room, &used, rows * shoal_shared_elements(plan, SHOAL_OF_RETURN));
  carry->final_obs = shoal_take_doubles(
      room, &used, has_finals * rows * shoal_shared_elements(plan, SHOAL_OF_OBS));
  SHOAL_UNROLL
  for (size_t which = 0; which < SHOAL_NUM_NORMALIZERS; which++) {
    size_t elements = shoal_shared_elements(plan, which);
    size_t groups = group_rows ? rows / group_rows : 0;
    carry->samples[which] = shoal_take_doubles(room, &used, rows * elements);
    sharing->sums[which] =
        shoal_take_doubles(room, &used, groups * shoal_sums_size(elements, group_rows));
  }
  return used;
}

// Returns the samples of one group of `envs`, which only a pool lists by id.
SHOAL_DEVICE_INLINE shoal_samples shoal_samples_of(const shoal_batch* batch,
                                                   const shoal_sharing* sharing, size_t which,
                                                   size_t group, shoal_selection envs) {
  size_t elements = shoal_shared_elements(batch->plan, which);
  size_t first = group * sharing->group_rows;
  shoal_samples samples = {
      sharing->carry.samples[which] + first * elements,
      elements,
      sharing->carry.events + first,
      shoal_sampled_events(which),
      envs,
      sharing->sums[which] + group * shoal_sums_size(elements, sharing->group_rows)};
  return samples;
}

// Adds a group's moments to one env's statistics. In a pool, those are every env's.
SHOAL_DEVICE_INLINE void shoal_absorb_moments(const shoal_batch* batch,
                                              const shoal_workspace* workspace, size_t which,
                                              const double* moments, size_t env) {
  shoal_normalizer normalizer = batch->plan->normalizers[which];
  shoal_statistics_add(shoal_statistics_at(batch, workspace, which, env), normalizer.elements,
                       *moments, moments + 1, moments + 1 + normalizer.elements);
}

#endif  // SHOAL_ENGINE_STEP_MOMENTS_H_
