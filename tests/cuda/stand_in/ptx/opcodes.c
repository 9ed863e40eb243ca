// Reads an opcode such as "cvt.rzi.s32.f64": a name, and then modifiers and types in any order.
//
// A word that is not known makes the instruction unsupported, as ignoring it could change a result.

#include <fenv.h>

#include "cuda/stand_in/ptx/program.h"

// Returns a word's place among words that spaces separate, or -1.
static int place_among(const char* word, const char* words) {
  size_t length = strlen(word);
  for (int place = 0; *(words += strspn(words, " ")); place++) {
    size_t own = strcspn(words, " ");
    if (own == length && strncmp(words, word, length) == 0) return place;
    words += own;
  }
  return -1;
}

type ptx_type(const char* word) {
  int whole = place_among(word, "b8 b16 b32 b64 u8 u16 u32 u64 s8 s16 s32 s64");
  if (whole >= 0) return (type){word[0] == 's' ? SIGNED : UNSIGNED, 8 << whole % 4};
  int real = place_among(word, "f16 f32 f64");
  if (real >= 0) return (type){FLOAT, 16 << real};
  if (strcmp(word, "bf16") == 0) return (type){BFLOAT, 16};
  return strcmp(word, "pred") == 0 ? (type){PREDICATE, 1} : (type){NO_TYPE};
}

// Each comparison's place in the first list is its set of outcomes.
static int comparison_of(const char* word) {
  static const int unsigned_ones[] = {LESS, LESS | EQUAL, GREATER, GREATER | EQUAL};
  int place = place_among(word, "lo ls hi hs");
  if (place >= 0) return unsigned_ones[place];
  return place_among(word, "- lt eq le gt ne ge num nan ltu equ leu gtu neu geu");
}

// These are defaults, or concern caches, the order of memory, or the precision of an estimate.
static bool changes_nothing(const char* word) {
  return strncmp(word, "L1::", 4) == 0 || strncmp(word, "L2::", 4) == 0 ||
         place_among(word,
                     "r clamp idx sync aligned uni v2 v4 approx full noftz nc ca cg cs lu cv wb wt "
                     "volatile weak relaxed acquire release acq_rel sc cta gpu gl sys") >= 0;
}

static bool read_word(form* read, const char* word) {
  static const int roundings[] = {FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD};
  if (strcmp(word, "const") == 0) word = "global";
  if (strcmp(word, "shared::cta") == 0) word = "shared";
  if (place_among(word, "param::entry param::func") >= 0) word = "param";

  static const char* const halves[] = {"u16", "s16", "f16", "bf16"};
  int pair = place_among(word, "u16x2 s16x2 f16x2 bf16x2");
  read->is_paired |= pair >= 0;

  type own = ptx_type(pair >= 0 ? halves[pair] : word);
  if (own.kind) *(read->type.kind ? &read->source : &read->type) = own;
  int rounding = place_among(word, "rn rz rm rp rni rzi rmi rpi");
  if (rounding >= 0) {
    read->rounding = roundings[rounding % 4];
    read->is_integral = rounding >= 4;
  }
  int comparison = comparison_of(word);
  if (comparison > 0) read->comparison = comparison;
#define SPELL(name) #name " "
  int modifier = place_among(word, PTX_MODIFIERS(SPELL));
  if (modifier >= 0) read->modifiers |= (uint64_t)1 << modifier;
  return own.kind || rounding >= 0 || comparison > 0 || modifier >= 0 || changes_nothing(word);
}

void ptx_unsupported(warp* self, const instruction* in, lane_set lanes) {
  (void)lanes;
  STOP("the kernel %s reached %s, which is not supported", self->machine->kernel->name, in->opcode);
}

// A barrier that counts its threads is supported only if those are all of the block's.
static void need_whole_block(warp* self, const instruction* in, lane_set lanes) {
  uint64_t threads = 1;
  for (int axis = 0; axis < 3; axis++) threads *= self->registers[NTID + axis][0];
  FOR_LANES(lane, lanes) {
    if ((uint32_t)row_of(self, in->operands[1])[lane] != threads) ptx_unsupported(self, in, lanes);
  }
}

static void choose_operation(instruction* in, const char* name) {
  if (strcmp(name, "exit") == 0) {
    in->flow = EXIT;
  } else if (place_among(name, "bar barrier") >= 0) {
    in->flow = HAS(&in->form, warp) ? WARP_EXCHANGE : BLOCK_BARRIER;
    if (in->num_operands != 1) in->run = in->num_operands == 2 ? need_whole_block : ptx_unsupported;
  } else if (in->form.is_paired) {
    in->run = strcmp(name, "setp") == 0 ? NULL : ptx_arithmetic(name, in);
    if (!in->run) in->run = ptx_unsupported;
  } else if ((in->run = ptx_exchange(name))) {
    in->flow = WARP_EXCHANGE;
  } else if (!(in->run = ptx_access(name)) && !(in->run = ptx_arithmetic(name, in))) {
    in->run = ptx_unsupported;
  }
}

void ptx_decode(instruction* in) {
  char words[256];
  (void)snprintf(words, sizeof words, "%s", in->opcode);
  char* rest = words;
  const char* name = strsep(&rest, ".");

  // warps take turns, so memory is always in order
  if (place_among(name, "membar fence prefetch createpolicy griddepcontrol") >= 0) return;

  // a cluster's barrier has two halves, and waiting in the second is enough
  if (strncmp(in->opcode, "barrier.cluster.", strlen("barrier.cluster.")) == 0) {
    if (strstr(in->opcode, ".wait")) in->flow = CLUSTER_BARRIER;
    return;
  }
  bool is_known = true;
  in->form.rounding = FE_TONEAREST;
  while (rest) is_known &= read_word(&in->form, strsep(&rest, "."));
  if (strstr(in->opcode, "L2::cache_hint")) in->num_operands--;
  choose_operation(in, name);
  bool is_vector_atomic = place_among(name, "atom red") >= 0 && strstr(in->opcode, ".v");
  if (!is_known || is_vector_atomic) in->run = ptx_unsupported;
}
