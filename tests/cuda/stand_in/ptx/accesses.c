// The instructions that touch memory. Each address is checked for its bounds and its alignment.

#include "cuda/stand_in/ptx/program.h"
#include "cuda/stand_in/work.h"

static _Noreturn void stop_at(const warp* self, const instruction* in, const char* fault,
                              uint64_t address) {
  STOP("%s address %#llx, by %s in the kernel %s", fault, (unsigned long long)address, in->opcode,
       self->machine->kernel->name);
}

// Returns NULL if the bytes are not in a window.
static uint8_t* reach_window(const warp* self, unsigned lane, uint32_t address, size_t bytes) {
  const machine* whole = self->machine;
  uint32_t window = address >> WINDOW_SHIFT;
  uint32_t offset = address % (1 << WINDOW_SHIFT);
  if (window >= WINDOWS || offset + bytes > whole->window_bytes[window]) return NULL;
  if (window == LOCAL) return self->local + lane * whole->window_bytes[LOCAL] + offset;
  return whole->windows[window] + offset;
}

static inline uint8_t* reach_global(machine* whole, uint64_t address, size_t bytes, bool is_write) {
  const region* found = whole->recent;
  if (!found || !holds(found, address, bytes)) {
    found = whole->recent = find_region(address, bytes);
    if (!found || (found->context && found->context != whole->context)) return NULL;
  }
  if (!found->context && whole->is_watched) count_crossing(bytes, is_write);
  return found->memory + (address - found->address);
}

static inline uint8_t* reach(warp* self, const instruction* in, unsigned lane, uint64_t base,
                             size_t bytes, bool is_write) {
  const form* how = &in->form;
  uint64_t address = base + (uint64_t)in->offset;
  if (address & (bytes - 1)) stop_at(self, in, "misaligned", address);
  bool is_in_window = HAS(how, shared) || HAS(how, local) || HAS(how, param) ||
                      (!HAS(how, global) && address >> 32 == GENERIC_BIT >> 32);
  uint8_t* memory = is_in_window ? reach_window(self, lane, (uint32_t)address, bytes)
                                 : reach_global(self->machine, address, bytes, is_write);
  if (!memory) stop_at(self, in, "illegal", address);
  return memory;
}

// A copy of a known size is one move, and one of any size is a call.
static inline void copy_value(void* to, const void* from, size_t bytes) {
  switch (bytes) {
    case 1: memcpy(to, from, 1); break;
    case 2: memcpy(to, from, 2); break;
    case 4: memcpy(to, from, 4); break;
    default: memcpy(to, from, 8);
  }
}

static void load(warp* self, const instruction* in, lane_set lanes) {
  size_t count = (size_t)in->num_results;
  size_t bytes = (size_t)in->form.type.bits / 8;
  const uint64_t* bases = row_of(self, in->operands[count]);
  FOR_LANES(lane, lanes) {
    const uint8_t* memory = reach(self, in, lane, bases[lane], count * bytes, false);
    for (size_t i = 0; i < count; i++) {
      uint64_t value = 0;
      copy_value(&value, memory + i * bytes, bytes);
      self->registers[in->operands[i].index][lane] = extend(in->form.type, value);
    }
  }
}

static void store(warp* self, const instruction* in, lane_set lanes) {
  size_t count = (size_t)in->num_operands - 1;
  size_t bytes = (size_t)in->form.type.bits / 8;
  const uint64_t* bases = row_of(self, in->operands[0]);
  FOR_LANES(lane, lanes) {
    uint8_t* memory = reach(self, in, lane, bases[lane], count * bytes, true);
    for (size_t i = 0; i < count; i++) {
      copy_value(memory + i * bytes, &row_of(self, in->operands[1 + i])[lane], bytes);
    }
  }
}

// `given` is the address, the value, and for compare-and-swap the new value.
static void update(warp* self, const instruction* in, lane_set lanes, const operand* given,
                   uint64_t* results) {
  const form* how = &in->form;
  size_t bytes = (size_t)how->type.bits / 8;
  FOR_LANES(lane, lanes) {
    uint8_t* memory = reach(self, in, lane, row_of(self, given[0])[lane], bytes, true);
    uint64_t old = 0;
    copy_value(&old, memory, bytes);
    uint64_t value = row_of(self, given[1])[lane];
    if (HAS(how, cas)) {
      bool matches = extend(how->type, old) == extend(how->type, value);
      value = matches ? row_of(self, given[2])[lane] : old;
    } else if (!HAS(how, exch)) {
      value = ptx_combine(how, old, value);
    }
    copy_value(memory, &value, bytes);
    results[lane] = old;
  }
}

static void atomic(warp* self, const instruction* in, lane_set lanes) {
  update(self, in, lanes, in->operands + 1, row_of(self, in->operands[0]));
}

static void reduction(warp* self, const instruction* in, lane_set lanes) {
  update(self, in, lanes, in->operands, self->registers[DISCARDED]);
}

void ptx_set_condition(warp* self, const instruction* in, lane_set lanes) {
  FOR_LANES(lane, lanes) {
    CUgraphConditionalHandle handle = 0;
    unsigned value = 0;
    memcpy(&handle, reach_window(self, lane, (uint32_t)*row_of(self, in->operands[0]), 8), 8);
    memcpy(&value, reach_window(self, lane, (uint32_t)*row_of(self, in->operands[1]), 4), 4);
    set_condition(handle, value);
  }
}

operation* ptx_access(const char* name) {
  if (strcmp(name, "ld") == 0 || strcmp(name, "ldu") == 0) return load;
  if (strcmp(name, "st") == 0) return store;
  if (strcmp(name, "atom") == 0) return atomic;
  return strcmp(name, "red") == 0 ? reduction : NULL;
}
