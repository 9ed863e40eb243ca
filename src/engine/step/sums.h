// The loops of the reduction that moments.h describes, for wrapped.c and for a GPU's kernels.
//
// A block is a matrix whose column c is element c % elements of lane c / elements. A thread of a
// kernel sums one column. The CPU sums as many at a time as stay in its registers.

#ifndef SHOAL_ENGINE_STEP_SUMS_H_
#define SHOAL_ENGINE_STEP_SUMS_H_

#include "engine/step/moments.h"

#ifdef __CUDACC__
enum { SHOAL_SUM_COLUMNS = 1 };
#else
#include "shoal/lanes.h"
enum { SHOAL_SUM_COLUMNS = SHOAL_MOST_LANES };
#endif

typedef struct shoal_column_sums {
  size_t first, size;
  double shifts[SHOAL_SUM_COLUMNS];
  double sums[SHOAL_SUM_COLUMNS];
  double squares[SHOAL_SUM_COLUMNS];
} shoal_column_sums;

typedef struct shoal_block {
  size_t begin, end;  // its rows
  size_t lanes;
  size_t width;  // in columns
  double* sums;
} shoal_block;

SHOAL_DEVICE_INLINE shoal_block shoal_block_at(const shoal_samples* self, size_t index) {
  size_t rows = self->envs.count;
  size_t lanes = shoal_sum_lanes(self->elements, rows);
  size_t begin = index * SHOAL_LANE_ROWS * lanes;
  size_t end = rows - begin < SHOAL_LANE_ROWS * lanes ? rows : begin + SHOAL_LANE_ROWS * lanes;
  shoal_block block = {begin, end, lanes, lanes * self->elements,
                       self->sums + shoal_sums_before(self->elements, rows, index)};
  return block;
}

// Counts a block's samples, and returns whether every row is one.
SHOAL_DEVICE_INLINE bool shoal_count_samples(const shoal_samples* self, shoal_block block) {
  const int32_t* ids = self->envs.ids;
  uint8_t counted = self->counted;
  uint16_t count = 0;
  for (size_t row = block.begin; !ids && row < block.end; row++) {
    count += (self->events[row] & counted) != 0;
  }
  for (size_t row = block.begin; ids && row < block.end; row++) {
    count += (self->events[ids[row]] & counted) != 0;
  }
  *block.sums = count;
  return count == block.end - block.begin;
}

// Returns the values of a block's first sample, or any if it has none.
SHOAL_DEVICE_INLINE const double* shoal_first_sample(const shoal_samples* self, shoal_block block) {
  size_t row = block.begin;
  while (row + 1 < block.end && !(self->events[shoal_selected(self->envs, row)] & self->counted))
    row++;
  return self->values + shoal_selected(self->envs, row) * self->elements;
}

// Adds any rows to some columns, a lane at a time.
SHOAL_DEVICE_INLINE void shoal_sum_any_rows(const shoal_samples* self, shoal_block block,
                                            shoal_column_sums* restrict own) {
  size_t elements = self->elements;
  for (size_t at = 0, stop = 0; at < own->size; at = stop) {
    size_t element = (own->first + at) % elements;
    stop = at + elements - element < own->size ? at + elements - element : own->size;
    for (size_t row = block.begin + (own->first + at) / elements; row < block.end;
         row += block.lanes) {
      size_t env = shoal_selected(self->envs, row);
      if (!(self->events[env] & self->counted)) continue;
      const double* values = self->values + env * elements + element;
      for (size_t i = at; i < stop; i++) {
        double deviation = values[i - at] - own->shifts[i];
        own->sums[i] += deviation;
        own->squares[i] += deviation * deviation;
      }
    }
  }
}

#ifndef __CUDACC__
// Does the same in vectors, for consecutive envs that fill every lane and every column. With
// `is_masked` they have one element each, and otherwise all are samples.
SHOAL_INLINE void shoal_sum_whole_rows(const shoal_samples* self, shoal_block block, bool is_masked,
                                       shoal_column_sums* own) {
  enum { VECTORS = SHOAL_SUM_COLUMNS / SHOAL_LANES };
  shoal_lanes shifts[VECTORS];
  shoal_lanes sums[VECTORS] = {{0}};
  shoal_lanes squares[VECTORS] = {{0}};
  memcpy(shifts, own->shifts, sizeof shifts);

  int64_t bits[SHOAL_SUM_COLUMNS];  // each column's, among the events of eight envs
  shoal_mask counted[VECTORS];
  for (int i = 0; i < SHOAL_SUM_COLUMNS; i++) bits[i] = (int64_t)self->counted << 8 * i;
  memcpy(counted, bits, sizeof counted);

  for (size_t row = block.begin; row < block.end; row += block.lanes) {
    int64_t events = 0;
    if (is_masked) memcpy(&events, self->events + row, sizeof events);
    for (size_t i = 0; i < VECTORS; i++) {
      shoal_rows at = {row * self->elements + own->first + i * SHOAL_LANES, SHOAL_LANES};
      shoal_lanes deviations = shoal_load(self->values, at) - shifts[i];
      if (is_masked)
        deviations = shoal_select((counted[i] & events) != 0, deviations, shoal_splat(0));
      sums[i] += deviations;
      squares[i] += deviations * deviations;
    }
  }
  memcpy(own->sums, sums, sizeof sums);
  memcpy(own->squares, squares, sizeof squares);
}
#endif

// Sums a block's columns from `first`. `are_all_samples` may be false even if they are.
SHOAL_DEVICE_INLINE void shoal_sum_columns(const shoal_samples* self, shoal_block block,
                                           size_t first, bool are_all_samples) {
  size_t left = block.width - first;
  shoal_column_sums own = {first, left < SHOAL_SUM_COLUMNS ? left : (size_t)SHOAL_SUM_COLUMNS};
  const double* shifts = shoal_first_sample(self, block);
  for (size_t i = 0, element = first % self->elements; i < own.size; i++) {
    own.shifts[i] = shifts[element];
    element = element + 1 == self->elements ? 0 : element + 1;
  }

#ifdef __CUDACC__
  shoal_sum_any_rows(self, block, &own);
#else
  bool is_whole = own.size == SHOAL_SUM_COLUMNS && !self->envs.ids &&
                  (block.end - block.begin) % block.lanes == 0;
  if (is_whole && are_all_samples) {
    shoal_sum_whole_rows(self, block, false, &own);
  } else if (is_whole && self->elements == 1) {
    shoal_sum_whole_rows(self, block, true, &own);
  } else {
    shoal_sum_any_rows(self, block, &own);
  }
#endif

  for (size_t i = 0; i < own.size; i++) {
    block.sums[1 + first + i] = own.sums[i];
    block.sums[1 + block.width + first + i] = own.squares[i];
  }
}

// Merges the blocks for one element. The group's moments are then its count, its means, and its
// sums of squared deviations from those.
SHOAL_DEVICE_INLINE void shoal_sum_element(const shoal_samples* self, size_t element) {
  size_t elements = self->elements;
  double count = 0;
  double mean = 0;
  double spread = 0;
  for (size_t i = 0, blocks = shoal_sum_blocks(elements, self->envs.count); i < blocks; i++) {
    shoal_block block = shoal_block_at(self, i);
    double own_count = *block.sums;
    if (own_count == 0) continue;
    double sum = 0;
    double squares = 0;
    for (size_t column = element; column < block.width; column += elements) {
      sum += block.sums[1 + column];
      squares += block.sums[1 + block.width + column];
    }
    double offset = sum / own_count;
    double gap = shoal_first_sample(self, block)[element] + offset - mean;
    double share = own_count / (count + own_count);
    mean += gap * share;
    spread += squares - sum * offset + gap * count * share * gap;
    count += own_count;
  }
  if (!element) *self->sums = count;
  self->sums[1 + element] = mean;
  self->sums[1 + elements + element] = spread < 0 ? 0 : spread;
}

#endif  // SHOAL_ENGINE_STEP_SUMS_H_
