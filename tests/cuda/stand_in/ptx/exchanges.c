// The warp-level instructions, such as shuffles and votes, by which lanes exchange values.
//
// The last operand of each lists the lanes that take part. The machine has waited for them.

#include "cuda/stand_in/ptx/program.h"

static lane_set members_of(const warp* self, const instruction* in, lane_set lanes, unsigned lane) {
  return lanes & (lane_set)row_of(self, in->operands[in->num_operands - 1])[lane];
}

// Returns the lane to read, or -1 if that is out of range. `limits` packs the mask that divides the
// warp into segments, and a segment's last lane.
static int source_lane(const form* how, int lane, int argument, uint64_t limits) {
  int segments = (int)(limits >> 8) % LANES;
  int first = lane & segments;
  int bound = first | ((int)limits % LANES & ~segments);
  if (HAS(how, up)) return lane - argument >= bound ? lane - argument : -1;
  int source = HAS(how, down)   ? lane + argument
               : HAS(how, bfly) ? lane ^ argument
                                : first | (argument & ~segments);
  return source <= bound ? source : -1;
}

static void shuffle(warp* self, const instruction* in, lane_set lanes) {
  const operand* given = in->operands + in->num_results;
  row values;
  memcpy(values, row_of(self, given[0]), sizeof values);
  FOR_LANES(lane, lanes) {
    int argument = (int)(row_of(self, given[1])[lane] % LANES);
    int source = source_lane(&in->form, (int)lane, argument, row_of(self, given[2])[lane] & 0xffff);
    row_of(self, in->operands[0])[lane] = values[source < 0 ? (int)lane : source];
    if (in->num_results > 1) row_of(self, in->operands[1])[lane] = source >= 0;
  }
}

static void vote(warp* self, const instruction* in, lane_set lanes) {
  const form* how = &in->form;
  lane_set ayes = 0;
  FOR_LANES(lane, lanes) ayes |= (lane_set)is_true(self, in->operands[1], lane) << lane;
  FOR_LANES(lane, lanes) {
    lane_set members = members_of(self, in, lanes, lane);
    lane_set own = ayes & members;
    bool verdict = HAS(how, any) ? own != 0 : own == members || (!HAS(how, all) && !own);
    row_of(self, in->operands[0])[lane] = HAS(how, ballot) ? own : verdict;
  }
}

static void reduce(warp* self, const instruction* in, lane_set lanes) {
  row values;
  memcpy(values, row_of(self, in->operands[1]), sizeof values);
  FOR_LANES(lane, lanes) {
    uint64_t total = values[lane];
    lane_set others = members_of(self, in, lanes, lane) & ~((lane_set)1 << lane);
    for (int other = 0; other < LANES; other++) {
      if (others >> other & 1) total = ptx_combine(&in->form, total, values[other]);
    }
    row_of(self, in->operands[0])[lane] = total;
  }
}

static void elect(warp* self, const instruction* in, lane_set lanes) {
  FOR_LANES(lane, lanes) {
    unsigned leader = (unsigned)__builtin_ctz(members_of(self, in, lanes, lane));
    row_of(self, in->operands[0])[lane] = leader;
    row_of(self, in->operands[1])[lane] = lane == leader;
  }
}

operation* ptx_exchange(const char* name) {
  if (strcmp(name, "elect") == 0) return elect;
  if (strcmp(name, "shfl") == 0) return shuffle;
  if (strcmp(name, "vote") == 0) return vote;
  return strcmp(name, "redux") == 0 ? reduce : NULL;
}
