#include "cuda/stand_in/work.h"

#include "cuda/stand_in/calls.h"
#include "cuda/stand_in/memory.h"

struct work {
  void (*perform)(const work* self);
  int holders;
  bool is_watched;

  // a copy or a fill
  uint64_t to, from;
  size_t bytes, count;
  void* content;  // a pageable source's, or the value to fill with
  void* pageable_to;

  // a launch
  ptx_launch launch;
  CUcontext context;

  // a sequence, or a conditional
  work_list parts;
  CUgraphConditionalNodeType kind;
  CUgraphConditionalHandle condition;
};

static work* keep(work made) {
  made.holders = 1;
  made.is_watched = is_watched;
  return memcpy(zeroed(sizeof made), &made, sizeof made);
}

work* share_work(work* item) {
  if (item) item->holders++;
  return item;
}

// NOLINTNEXTLINE(misc-no-recursion): graphs hold graphs
void release_work(work* item) {
  if (!item || --item->holders) return;
  for (size_t i = 0; i < item->parts.count; i++) release_work(item->parts.items[i]);
  free(item->parts.items);
  free(item->content);
  free(item->launch.parameters);
  free(item);
}

void perform_work(const work* item) {
  if (item) item->perform(item);
}

//--------------------------------------- copies and fills ----------------------------------------

static uint8_t* reach(const work* self, uint64_t address, size_t bytes, bool is_write) {
  const region* found = find_region(address, bytes);
  if (!found)
    STOP("illegal address %#llx, by a copy or a fill of %zu bytes", (unsigned long long)address,
         bytes);
  if (!found->context && self->is_watched) count_crossing(bytes, is_write);
  return found->memory + (address - found->address);
}

static void* on_host(uint64_t address) {
  void* pointer = NULL;
  memcpy(&pointer, &address, sizeof pointer);
  return pointer;
}

static void perform_copy(const work* self) {
  const void* from = self->content ? self->content : reach(self, self->from, self->bytes, false);
  void* to = self->pageable_to ? self->pageable_to : reach(self, self->to, self->bytes, true);
  memmove(to, from, self->bytes);
}

work* copy_work(uint64_t to, uint64_t from, size_t bytes) {
  if (!bytes) return NULL;
  void* content = is_pageable(from) ? memcpy(zeroed(bytes), on_host(from), bytes) : NULL;
  return keep((work){perform_copy, .to = to, .from = from, .bytes = bytes, .content = content,
                     .pageable_to = is_pageable(to) ? on_host(to) : NULL});
}

static void perform_fill(const work* self) {
  uint8_t* memory = reach(self, self->to, self->count * self->bytes, true);
  for (size_t i = 0; i < self->count; i++)
    memcpy(memory + i * self->bytes, self->content, self->bytes);
}

work* fill_work(uint64_t to, unsigned value, size_t item_bytes, size_t count) {
  if (!count) return NULL;
  void* content = memcpy(zeroed(sizeof value), &value, sizeof value);
  return keep(
      (work){perform_fill, .to = to, .bytes = item_bytes, .count = count, .content = content});
}

//------------------------------------------- launches --------------------------------------------

static void perform_launch(const work* self) {
  ptx_run(&self->launch, self->context, self->is_watched);
}

work* launch_work(ptx_launch launch, CUcontext context) {
  return keep((work){perform_launch, .launch = launch, .context = context});
}

//------------------------------------------ control flow -----------------------------------------

static void perform_sequence(const work* self) {
  for (size_t i = 0; i < self->parts.count; i++) perform_work(self->parts.items[i]);
}

work* sequence_work(work_list steps) {
  return keep((work){perform_sequence, .parts = steps});
}

static LIST(unsigned) conditions;

CUgraphConditionalHandle add_condition(unsigned value) {
  APPEND(conditions, value);
  return conditions.count - 1;
}

void set_condition(CUgraphConditionalHandle handle, unsigned value) {
  CHECK(handle < conditions.count);
  conditions.items[handle] = value;
}

static void perform_conditional(const work* self) {
  const unsigned* value = &conditions.items[self->condition];
  if (self->kind == CU_GRAPH_COND_TYPE_WHILE) {
    while (*value) perform_work(self->parts.items[0]);
    return;
  }
  size_t chosen = self->kind == CU_GRAPH_COND_TYPE_IF ? !*value : *value;
  if (chosen < self->parts.count) perform_work(self->parts.items[chosen]);
}

work* conditional_work(CUgraphConditionalNodeType kind, CUgraphConditionalHandle handle,
                       work_list bodies) {
  return keep((work){perform_conditional, .parts = bodies, .kind = kind, .condition = handle});
}
