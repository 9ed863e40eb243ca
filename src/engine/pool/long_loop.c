#include "engine/pool/long_loop.h"

#include <string.h>

#include "base/interrupts.h"
#include "base/system.h"

// The estimated work of one thread in a window: the rows that the threads share at one time. Going
// on after a poll means a scan of the window, which must stay cheap however many envs there are.
#define WINDOW_NANOS 2e7

typedef struct progress {
  shoal_long_loop* loop;
  size_t block_mask;  // a block is an aligned power of two of rows, which fills vector lanes
  size_t first;       // the window's first row; all earlier ones are done
  size_t end;
  size_t num_postponed;  // in the window; if there are any, only those rows are left to do
  size_t done_since_poll;
  int64_t next_poll;
  atomic_bool is_due;  // some thread has seen the clock pass `next_poll`
} progress;

// Returns the first row from `row` whose mark is `value`, or `end`.
static size_t find_mark(const uint8_t* marks, size_t row, size_t end, int value) {
  const uint8_t* found = memchr(marks + row, value, end - row);
  return found ? (size_t)(found - marks) : end;
}

// Runs the body on those of some rows of the window that are left to do, until a poll is due.
static void run_until_due(void* context, int thread_index, size_t begin, size_t end) {
  progress* self = context;
  uint8_t* marks = self->loop->pool->is_postponed;
  bool is_resumed = self->num_postponed > 0;
  size_t row = self->first + begin;
  end += self->first;
  while (row < end && !atomic_load_explicit(&self->is_due, memory_order_relaxed)) {
    if (is_resumed) row = find_mark(marks, row, end, true);
    if (row == end) return;
    size_t block_end = (row | self->block_mask) + 1;
    size_t stop = block_end < end ? block_end : end;
    if (is_resumed) {
      stop = find_mark(marks, row, stop, false);
      memset(marks + row, false, stop - row);
    }
    self->loop->body(self->loop->context, thread_index, row, stop);
    if (stop == block_end && shoal_now() >= self->next_poll) atomic_store(&self->is_due, true);
    row = stop;
  }
  if (!is_resumed && row < end) memset(marks + row, true, end - row);
}

// Works until a poll is due, or returns true once every row is done.
static bool advance(progress* self) {
  const shoal_long_loop* loop = self->loop;
  size_t window = (size_t)(WINDOW_NANOS * loop->num_threads / loop->row_nanos);
  window = (window | self->block_mask) + 1;
  atomic_store(&self->is_due, false);
  self->done_since_poll = 0;
  while (self->first < loop->count && !atomic_load(&self->is_due)) {
    self->end = loop->count - self->first > window ? self->first + window : loop->count;
    size_t rows = self->end - self->first;
    size_t to_do = self->num_postponed ? self->num_postponed : rows;
    shoal_parallel_for(rows, loop->group_size, loop->row_nanos, loop->num_threads, run_until_due,
                       self);

    size_t left = 0;
    if (atomic_load(&self->is_due)) {
      for (size_t row = self->first; row < self->end; row++) left += loop->pool->is_postponed[row];
    }
    self->num_postponed = left;
    self->done_since_poll += to_do - left;
    if (!left) self->first = self->end;
  }
  return self->first == loop->count;
}

// Does all that is left, on a thread that has overtaken the caller.
static void finish(void* context) {
  progress* self = context;
  uint64_t float_mode = shoal_float_mode_enter();
  self->next_poll = SHOAL_NEVER;
  advance(self);
  self->loop->conclude(self->loop, true);
  shoal_float_mode_leave(float_mode);
}

static shoal_status run_with_polls(shoal_long_loop* loop, int64_t next_poll, shoal_error* error) {
  progress self = {loop, .next_poll = next_poll};
  while ((double)(2 * self.block_mask + 2) <= loop->block_rows) {
    self.block_mask = 2 * self.block_mask + 1;
  }

  while (!advance(&self)) {
    size_t* fewest = &loop->fewest_rows_per_poll;
    if (!*fewest || self.done_since_poll < *fewest) *fewest = self.done_since_poll;
    shoal_pause pause = {finish, &self};
    shoal_status status = shoal_pool_pause(loop->pool, &pause, error);
    if (pause.is_overtaken || pause.is_in_child) return status;
    if (status) {
      uint8_t* marks = loop->pool->is_postponed;
      memset(marks + self.end, true, loop->count - self.end);
      loop->conclude(loop, false);
      memset(marks + self.first, false, loop->count - self.first);
      return status;
    }
    self.next_poll = shoal_interrupts_next_poll();
  }
  loop->conclude(loop, true);
  return SHOAL_OK;
}

shoal_status shoal_long_loop_run(shoal_long_loop* loop, shoal_error* error) {
  // a loop of one block, such as any cheap step, does not even read the clock
  bool is_one_block = loop->count <= 1 || (double)loop->count <= loop->block_rows;
  int64_t next_poll = is_one_block ? SHOAL_NEVER : shoal_interrupts_next_poll();
  if (next_poll != SHOAL_NEVER) return run_with_polls(loop, next_poll, error);
  shoal_parallel_for(loop->count, loop->group_size, loop->row_nanos, loop->num_threads, loop->body,
                     loop->context);
  loop->conclude(loop, true);
  return SHOAL_OK;
}
