// Work for a device, as streams and graphs hold it.
//
// Work is immutable and reference-counted by its holders. So updating a graph cannot touch a
// launch of it that is still in a queue.

#ifndef SHOAL_TESTS_STAND_IN_WORK_H_
#define SHOAL_TESTS_STAND_IN_WORK_H_

#include "cuda/stand_in/ptx/ptx.h"

// NULL is valid work, which does nothing.
typedef struct work work;
typedef LIST(work*) work_list;

// Each of these returns work with one holder, and takes over the work that it is given.

// Either address may be on any device, pinned, or pageable. A pageable source is read at once.
work* copy_work(uint64_t to, uint64_t from, size_t bytes);
work* fill_work(uint64_t to, unsigned value, size_t item_bytes, size_t count);
work* launch_work(ptx_launch launch, CUcontext context);
work* sequence_work(work_list steps);
work* conditional_work(CUgraphConditionalNodeType kind, CUgraphConditionalHandle handle,
                       work_list bodies);

// Adds a holder, and takes one away.
work* share_work(work* item);
void release_work(work* item);

void perform_work(const work* item);

// A value that a kernel sets, and that steers a graph's conditional node.
CUgraphConditionalHandle add_condition(unsigned value);
void set_condition(CUgraphConditionalHandle handle, unsigned value);

#endif  // SHOAL_TESTS_STAND_IN_WORK_H_
