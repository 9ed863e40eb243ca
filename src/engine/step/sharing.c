#include "engine/step/sharing.h"

#include "base/parallel.h"
#include "engine/step/wrapped.h"

// Rough costs, for choosing a thread count.
#define NANOS_PER_ELEMENT 0.3
#define NANOS_PER_CALL 15.0

// A loop whose items are the blocks or the elements of each group, in turn.
typedef struct reduction {
  const shoal_batch* batch;
  const shoal_sharing* sharing;
  size_t which;
  shoal_selection envs;
  size_t items_per_group;
  void (*sum)(const shoal_samples* samples, size_t item);
} reduction;

static void sum_items(void* context, int thread_index, size_t begin, size_t end) {
  (void)thread_index;
  const reduction* self = context;
  size_t group = begin / self->items_per_group;
  for (size_t item = begin % self->items_per_group; begin < end; group++, item = 0) {
    shoal_samples samples =
        shoal_samples_of(self->batch, self->sharing, self->which, group, self->envs);
    for (; item < self->items_per_group && begin < end; item++, begin++) self->sum(&samples, item);
  }
}

void shoal_share(const shoal_batch* batch, const shoal_sharing* sharing, size_t which,
                 size_t groups, shoal_selection envs, int max_threads) {
  size_t elements = shoal_shared_elements(batch->plan, which);
  size_t blocks = shoal_sum_blocks(elements, envs.count);
  if (!blocks) return;
  reduction self = {batch, sharing, which, envs, blocks, batch->wrapped->sum_block};
  double block_nanos = (double)(envs.count * elements) / (double)blocks * NANOS_PER_ELEMENT;
  shoal_parallel_for(groups * blocks, 0, NANOS_PER_CALL + block_nanos, max_threads, sum_items,
                     &self);

  self.items_per_group = elements;
  self.sum = batch->wrapped->sum_element;
  shoal_parallel_for(groups * elements, 0, NANOS_PER_CALL + (double)blocks, max_threads, sum_items,
                     &self);
}
