// A kernel of resident.h. This ends the source that resident.c writes, and is C++ only because
// NVRTC takes nothing else. The batch is a constant here, so its sizes and options fold away.

#if !SHOAL_HAS_OBSERVE
static void observe(const shoal_data*, size_t, size_t, void* const*) {}
#endif
#if !SHOAL_HAS_SEED
static void seed(const shoal_data*, size_t, shoal_seed) {}
#endif
#if !SHOAL_HAS_RESUME
static bool resume(const shoal_data*, size_t) {
  return false;
}
#endif
#if !SHOAL_HAS_PLAYS_ON
static bool plays_on(const shoal_data*, size_t) {
  return false;
}
#endif

// The engine's names must not clash with the env's.
namespace shoal_engine {

// clang-format off
#include "engine/step/cast.c"
#include "engine/step/episodes.c"
#include "engine/pure/resident.h"
// clang-format on

constexpr shoal_env make_env() {
  shoal_env made = {};
  made.observe = SHOAL_HAS_OBSERVE ? ::observe : nullptr;
  made.seed = SHOAL_HAS_SEED ? ::seed : nullptr;
  made.resume = SHOAL_HAS_RESUME ? ::resume : nullptr;
  made.plays_on = SHOAL_HAS_PLAYS_ON ? ::plays_on : nullptr;
  made.limit_hides_termination = SHOAL_LIMIT_HIDES_TERMINATION;
  made.takes_doubles_ = SHOAL_TAKES_DOUBLES;
  return made;
}

constexpr shoal_env env = make_env();

constexpr shoal_plan make_plan() {
  shoal_plan made = {};
#ifdef SHOAL_HAS_PLAN
  shoal_fill_plan<shoal_stage_kind>(made);
#endif
  return made;
}

constexpr shoal_plan plan = make_plan();

constexpr shoal_batch make_batch() {
  shoal_batch made = {};
  shoal_fill(made);
  made.env = &env;
  made.plan = plan.substeps ? &plan : nullptr;
  return made;
}

constexpr shoal_batch batch = make_batch();

// The inverse of shoal_resident_pack.
__forceinline__ void unpack(const shoal_resident_call& given, shoal_pure_call& call) {
  call.rows = given.rows;
  call.keys = given.keys;
  call.key_words = given.key_words;
  call.actions = given.actions;
  call.limits = given.limits;
  call.mask = given.mask;
  call.out.outputs = given.outputs;
  call.out.final_outputs = given.has_final_outputs ? given.final_outputs : NULL;
  call.out.terminated = given.terminated;
  call.out.truncated = given.truncated;
  call.out.reward = given.reward;
  call.out.elapsed_step = given.elapsed_step;
  call.out.narrow = given.narrow;
  call.out.faults_ = given.faults;
  call.out.final_elapsed_ = given.final_elapsed;
  call.out.added_ = given.added;
  if (shoal_plan_shares(batch.plan) && given.room) {
    shoal_sharing_place(&batch, given.rows, given.group_rows, given.room, &call.sharing);
  }
#pragma unroll
  for (size_t i = 0; i < batch.descriptor.num_columns; i++) {
    call.old_state[i] = given.old_state[i];
    call.state[i] = given.state[i];
  }
#pragma unroll
  for (size_t i = 0; SHOAL_WITH_PARAMS && i < batch.num_options; i++) {
    call.params[i] = given.params[i];
    shoal_dtype dtype = call.params[i].dtype;
    __builtin_assume(dtype == SHOAL_NO_DTYPE || dtype == SHOAL_FLOAT32 || dtype == SHOAL_FLOAT64);
  }
}

__forceinline__ void unpack_reset_options(const shoal_resident_call& given, shoal_option* options) {
#pragma unroll
  for (size_t i = 0; i < batch.num_reset_options; i++) {
    options[i] = batch.default_reset_options[i];
    if (!given.has_reset_options) continue;
    options[i].number = given.reset_options[i].number;
    options[i].second = given.reset_options[i].second;
    options[i].is_pair = given.reset_options[i].is_pair;
  }
}

// One thread's part in the reduction of a normaliser's samples.
__forceinline__ void sum(const shoal_resident_call& given, const shoal_sharing& sharing,
                         size_t which, size_t thread) {
  size_t elements = shoal_shared_elements(&plan, which);
  if (!elements) return;
  shoal_selection group = {NULL, given.group_rows};
  if (given.launch == SHOAL_SUM_ELEMENTS) {
    shoal_samples samples = shoal_samples_of(&batch, &sharing, which, thread / elements, group);
    shoal_sum_element(&samples, thread % elements);
    return;
  }
  size_t width = elements * shoal_sum_lanes(elements, group.count);
  size_t blocks = shoal_sum_blocks(elements, group.count);
  shoal_samples samples = shoal_samples_of(&batch, &sharing, which, thread / width / blocks, group);
  shoal_block block = shoal_block_at(&samples, thread / width % blocks);
  if (thread % width == 0) shoal_count_samples(&samples, block);
  shoal_sum_columns(&samples, block, thread % width, false);
}

__forceinline__ void run(const shoal_resident_call& given) {
  shoal_span span = {0, (size_t)blockIdx.x * SHOAL_RESIDENT_THREADS + threadIdx.x, 1};
  bool shares = shoal_plan_shares(batch.plan);
  if (span.row >= (shares ? shoal_resident_threads(&batch, &given) : given.rows)) return;
  shoal_pure_call call = {};
  unpack(given, call);
  if (shares && (given.launch == SHOAL_SUM_BLOCKS || given.launch == SHOAL_SUM_ELEMENTS)) {
#pragma unroll
    for (size_t which = 0; which < SHOAL_NUM_NORMALIZERS; which++) {
      if (which == given.normalizer) sum(given, call.sharing, which, span.row);
    }
    return;
  }
  shoal_option reset_options[batch.num_reset_options + 1];
  if (SHOAL_WITH_PARAMS) {
    unpack_reset_options(given, reset_options);
    call.reset_options = reset_options;
  }

  // one env's work space
  alignas(8) uint8_t actions[batch.action_bytes];
  uint8_t was_float32;
  uint8_t fault;
  double rewards[batch.num_rewards];
  double params[batch.num_options + 1][SHOAL_SPAN_ROWS];
  uint64_t staging[batch.all_output_bytes / 8 + batch.descriptor.num_outputs];
  alignas(8) uint8_t slot_room[plan.slot_room + 1];
  alignas(8) uint8_t span_room[plan.span_room + 1];
  shoal_workspace workspace = {};
  workspace.slot_room = slot_room;
  workspace.span_room = span_room;
  workspace.data.options = batch.options;
  workspace.data.limit_ = batch.spec.max_episode_steps;
  workspace.data.has_params = batch.has_params;
  workspace.actions = actions;
  workspace.was_float32 = &was_float32;
  workspace.faults = &fault;
  workspace.rewards = rewards;
  workspace.params = params;
  for (size_t i = 0, used = 0; batch.staging_rows && i < batch.descriptor.num_outputs; i++) {
    workspace.staging[i] = staging + used;
    used += (batch.output_bytes[i] + 7) / 8;
  }

  shoal_span_bind(&batch, &call, &workspace, span);
  if (shares && given.launch == SHOAL_FINISH_ENVS) {
    shoal_span_finish(&batch, &call, &workspace, span);
  } else {
    SHOAL_PASTE(shoal_span, SHOAL_CALL)(&batch, &call, &workspace, span);
  }
}

extern "C" __global__ __launch_bounds__(SHOAL_RESIDENT_THREADS) void SHOAL_PASTE(
    SHOAL_PASTE(shoal, SHOAL_CALL), SHOAL_WITH_PARAMS)(shoal_resident_call given) {
  run(given);
}

}  // namespace shoal_engine
