// Runs a grid: block after block, and in a block warp after warp, up to each barrier. The blocks of
// a cluster take turns in the same way.
//
// The lanes of a warp that are at the same instruction run it together. Those that are furthest
// behind go first, so lanes that diverge at a branch reconverge with their paths. Blocks and warps
// run last to first, as nothing may count on their order.

#include <fenv.h>

#include "cuda/stand_in/ptx/program.h"

enum { MAX_WARPS = 32, JUNK = 0xa5 };

//-------------------------------------------- warps ----------------------------------------------

static void send_to(warp* self, lane_set lanes, size_t place) {
  FOR_LANES(lane, lanes) self->next[lane] = place;
}

static lane_set lanes_at(const warp* self, lane_set among, size_t place) {
  lane_set found = 0;
  FOR_LANES(lane, among) found |= (lane_set)(self->next[lane] == place) << lane;
  return found;
}

static size_t earliest(const warp* self, lane_set lanes) {
  size_t place = SIZE_MAX;
  FOR_LANES(lane, lanes) place = self->next[lane] < place ? self->next[lane] : place;
  return place;
}

static lane_set passing_guard(const warp* self, const instruction* in, lane_set lanes) {
  if (!in->is_guarded) return lanes;
  const uint64_t* guard = row_of(self, in->guard);
  lane_set set = 0;
  for (int lane = 0; lane < LANES; lane++) set |= (lane_set)(guard[lane] & 1) << lane;
  return lanes & (in->guard.is_negated ? ~set : set);
}

static void perform(warp* self, const instruction* in, lane_set lanes) {
  if (!in->run || !lanes) return;
  if (in->form.rounding != FE_TONEAREST) fesetround(in->form.rounding);
  in->run(self, in, lanes);
  if (in->form.rounding != FE_TONEAREST) fesetround(FE_TONEAREST);
}

// An exchange waits for the lanes that its last operand lists, unless they have exited.
static bool try_exchange(warp* self, size_t place) {
  const instruction* in = &self->machine->kernel->code.items[place];
  lane_set here = lanes_at(self, self->at_exchange, place);
  const uint64_t* members = row_of(self, in->operands[in->num_operands - 1]);
  lane_set wanted = 0;
  FOR_LANES(lane, here) wanted |= (lane_set)members[lane];
  if (wanted & self->alive & ~here) return false;
  perform(self, in, here);
  self->at_exchange &= ~here;
  send_to(self, here, place + 1);
  return true;
}

// Does what an instruction does to the flow of some lanes.
static void redirect(warp* self, const instruction* in, lane_set lanes, size_t place) {
  if (in->flow == BRANCH) {
    send_to(self, lanes, in->target);
  } else if (in->flow == BRANCH_BY_TABLE) {
    FOR_LANES(lane, lanes) {
      uint32_t index = (uint32_t)row_of(self, in->operands[0])[lane];
      CHECK(index < in->target);
      self->next[lane] = place + 1 + index;
    }
  } else if (in->flow == EXIT) {
    self->alive &= ~lanes;
  } else if (in->flow == BLOCK_BARRIER || in->flow == CLUSTER_BARRIER) {
    perform(self, in, lanes);
    self->at_barrier |= lanes;
    if (in->flow == CLUSTER_BARRIER) self->at_cluster_barrier |= lanes;
  } else {
    self->at_exchange |= lanes;
    send_to(self, lanes, place);
    try_exchange(self, place);
  }
}

// Runs the lanes that are furthest behind, until they diverge, wait, or catch up with others.
static void run_together_from_earliest(warp* self, lane_set ready) {
  size_t place = earliest(self, ready);
  lane_set together = lanes_at(self, ready, place);
  size_t others = earliest(self, ready & ~together);
  while (place < others) {
    const instruction* in = &self->machine->kernel->code.items[place];
    lane_set lanes = passing_guard(self, in, together);
    if (in->flow == ONWARD || !lanes) {
      perform(self, in, lanes);
      place += in->flow == BRANCH_BY_TABLE ? 1 + in->target : 1;
    } else if (in->flow == BRANCH && lanes == together) {
      place = in->target;
    } else {
      send_to(self, together, place + (in->flow == BRANCH_BY_TABLE ? 1 + in->target : 1));
      redirect(self, in, lanes, place);
      return;
    }
  }
  send_to(self, together, place);
}

// Runs until every lane has exited, or is at a barrier.
static void run_warp(warp* self) {
  while (self->alive & ~self->at_barrier) {
    lane_set ready = self->alive & ~self->at_barrier & ~self->at_exchange;
    if (ready) {
      run_together_from_earliest(self, ready);
    } else if (!try_exchange(self, earliest(self, self->at_exchange))) {
      STOP("a warp of the kernel %s waits for lanes that never come", self->machine->kernel->name);
    }
  }
}

//-------------------------------------------- blocks ---------------------------------------------

static size_t volume(const unsigned sizes[3]) {
  return (size_t)sizes[0] * sizes[1] * sizes[2];
}

static void start_warp(warp* self, const ptx_launch* launch, size_t block, size_t index) {
  size_t count = volume(launch->threads) - index * LANES;
  self->alive = count >= LANES ? ~(lane_set)0 : ((lane_set)1 << count) - 1;
  unsigned first = (unsigned)index * LANES;
  unsigned threads_below = 1;
  for (int axis = 0; axis < 3; axis++) {
    unsigned threads = launch->threads[axis];
    size_t block_place = block % launch->blocks[axis];
    for (unsigned lane = 0; lane < LANES; lane++) {
      self->registers[TID + axis][lane] =
          threads == 1 ? 0 : (first + lane) / threads_below % threads;
      self->registers[NTID + axis][lane] = threads;
      self->registers[CTAID + axis][lane] = block_place;
      self->registers[NCTAID + axis][lane] = launch->blocks[axis];
      self->registers[LANEID][lane] = lane;
      self->next[lane] = 0;
    }
    threads_below *= threads;
    block /= launch->blocks[axis];
  }
}

// The shared memory and the warps of a block that is under way.
typedef struct block_room {
  machine machine;
  warp warps[MAX_WARPS];
  size_t num_kept;  // without a barrier, a warp runs to its end, and the next takes its place
} block_room;

static void start_block(block_room* self, const ptx_launch* launch, size_t block) {
  for (size_t i = round_up(volume(launch->threads), LANES) / LANES; i-- > 0;) {
    start_warp(&self->warps[i % self->num_kept], launch, block, i);
    run_warp(&self->warps[i % self->num_kept]);
  }
}

// Runs until every lane has exited, or is at the cluster's barrier. Returns whether any is there.
static bool run_block(block_room* self) {
  bool is_waiting = false;
  for (bool any = true; any;) {
    any = false;
    for (size_t i = self->num_kept; i-- > 0;) {
      warp* each = &self->warps[i];
      any |= (each->alive & ~each->at_cluster_barrier) != 0;
      each->at_barrier = each->at_cluster_barrier;
      run_warp(each);
      is_waiting |= each->at_cluster_barrier != 0;
    }
  }
  return is_waiting;
}

static void run_cluster(const ptx_launch* launch, size_t first, block_room* rooms, size_t size) {
  for (size_t i = size; i-- > 0;) start_block(&rooms[i], launch, first + i);
  for (bool any = true; any;) {
    any = false;
    for (size_t i = size; i-- > 0;) any |= run_block(&rooms[i]);
    for (block_room* room = rooms; room < rooms + size; room++) {
      for (size_t i = 0; i < room->num_kept; i++) room->warps[i].at_cluster_barrier = 0;
    }
  }
}

static void* junk(size_t bytes) {
  return memset(zeroed(bytes), JUNK, bytes);
}

static void open_room(block_room* self, const ptx_launch* launch, CUcontext context,
                      bool is_watched) {
  const ptx_kernel* kernel = launch->kernel;
  machine* own = &self->machine;
  *own = (machine){kernel, context, is_watched, {[KERNEL_PARAMETERS] = launch->parameters}};
  memcpy(own->window_bytes, kernel->window_bytes, sizeof own->window_bytes);
  own->window_bytes[DYNAMIC_SHARED] = launch->shared_bytes;
  for (int i = STATIC_SHARED; i <= DYNAMIC_SHARED; i++)
    own->windows[i] = junk(own->window_bytes[i]);

  self->num_kept = kernel->has_barrier ? round_up(volume(launch->threads), LANES) / LANES : 1;
  for (size_t i = 0; i < self->num_kept; i++) {
    self->warps[i] = (warp){own, junk(kernel->num_registers * sizeof(row)),
                            junk(LANES * own->window_bytes[LOCAL])};
  }
}

static void close_room(block_room* self) {
  for (size_t i = 0; i < self->num_kept; i++) {
    free(self->warps[i].registers);
    free(self->warps[i].local);
  }
  for (int i = STATIC_SHARED; i <= DYNAMIC_SHARED; i++) free(self->machine.windows[i]);
}

void ptx_run(const ptx_launch* launch, CUcontext context, bool is_watched) {
  fenv_t callers;  // XLA's threads flush denormals, and a GPU does not
  fegetenv(&callers);
  fesetenv(FE_DFL_ENV);

  size_t size = launch->kernel->cluster_size ? launch->kernel->cluster_size : 1;
  CHECK(launch->blocks[0] % size == 0);
  block_room* rooms = zeroed(size * sizeof *rooms);
  for (size_t i = 0; i < size; i++) open_room(&rooms[i], launch, context, is_watched);
  for (size_t end = volume(launch->blocks); end; end -= size)
    run_cluster(launch, end - size, rooms, size);
  for (size_t i = 0; i < size; i++) close_room(&rooms[i]);
  free(rooms);
  fesetenv(&callers);
}
