// What each stage of a plan (engine/wrappers/plan.h) does to some consecutive envs. wrapped.c,
// which alone includes this, decides which stages run when.
//
// The loops over rewards have no branch, so that they vectorise: episodes end at random, and every
// mispredicted branch would cost as much as a step of a cheap env.

#ifndef SHOAL_ENGINE_STEP_STAGES_H_
#define SHOAL_ENGINE_STEP_STAGES_H_

#include <math.h>

#include "engine/step/moments.h"
#ifndef __CUDACC__
#include "engine/step/drawing.h"
#endif

// The envs that a stage works on. Its arrays start at the first of them.
typedef struct stage_rows {
  const shoal_batch* batch;
  const shoal_workspace* workspace;
  shoal_span span;  // its `row` is among those of the span's room
  size_t substep;
  const uint8_t* events;
  uint8_t steps;   // the events that are a step, for a stage whose period ends with this substep
  uint8_t begins;  // the events that begin an episode
} stage_rows;

// Returns the events that end a step of a stage. Within its period, only an episode's end does.
SHOAL_DEVICE_INLINE uint8_t due_events(const stage_rows* rows, const shoal_stage* stage) {
  bool is_within = stage->period > 1 && (rows->substep + 1) % stage->period != 0;
  return is_within && rows->steps ? (uint8_t)SHOAL_STEP_ENDED : rows->steps;
}

// Returns whether this substep is in the first of the `count` steps that a stage repeats.
SHOAL_DEVICE_INLINE bool is_first_repeat(const stage_rows* rows, const shoal_stage* stage) {
  return rows->substep / stage->period % stage->count == 0;
}

SHOAL_DEVICE_INLINE void* column_of(const stage_rows* rows, size_t column) {
  return shoal_wrapper_row(rows->batch, rows->workspace, column, rows->span.env);
}

// Returns the rows' part of an array in the span's room, which has `bytes` for each env.
SHOAL_DEVICE_INLINE void* room_of(const stage_rows* rows, size_t offset, size_t bytes) {
  return rows->workspace->span_room + offset * SHOAL_SPAN_ROWS + rows->span.row * bytes;
}

SHOAL_DEVICE_INLINE const double* constants_of(const stage_rows* rows, const shoal_stage* stage) {
  return rows->batch->plan->constants + stage->constants;
}

// Like NumPy's clip, this keeps a NaN.
#define CLIPPED(value, low, high) ((value) < (low) ? (low) : (value) > (high) ? (high) : (value))

// NOLINTBEGIN(bugprone-macro-parentheses): Real is a type
#define CLIP_EACH(Real)                                                                   \
  for (size_t row = 0; row < count * elements; row += elements) {                         \
    for (size_t i = 0; i < elements; i++) {                                               \
      Real value = ((const Real*)from)[row + i];                                          \
      ((Real*)to)[row + i] = CLIPPED(value, (Real)bounds[i], (Real)bounds[elements + i]); \
    }                                                                                     \
  }
#define CLIP_ALL(Real)                                      \
  for (size_t i = 0; i < count * slot.elements; i++) {      \
    Real value = ((const Real*)from)[i];                    \
    ((Real*)to)[i] = CLIPPED(value, (Real)low, (Real)high); \
  }
// NOLINTEND(bugprone-macro-parentheses)

// Clips rows of floats to a low and then a high bound for each element. `to` may be `from`.
SHOAL_DEVICE_INLINE void clip_each(const void* from, shoal_dtype dtype, size_t count,
                                   size_t elements, const double* restrict bounds, void* to) {
  if (dtype == SHOAL_FLOAT32) {
    CLIP_EACH(float)
  } else {
    CLIP_EACH(double)
  }
}

//------------------------------------------- actions ---------------------------------------------

SHOAL_DEVICE_INLINE uint8_t* action_of(const stage_rows* rows, size_t row) {
  return rows->workspace->actions + (rows->span.env + row) * rows->batch->action_bytes;
}

// Returns whether an env that takes float64 was given this action as float32.
SHOAL_DEVICE_INLINE bool is_widened(const stage_rows* rows, size_t row) {
  return rows->batch->env->takes_doubles_ && rows->workspace->was_float32[rows->span.env + row];
}

SHOAL_DEVICE_INLINE void mark_widened(const stage_rows* rows, size_t row, bool value) {
  if (rows->batch->env->takes_doubles_) rows->workspace->was_float32[rows->span.env + row] = value;
}

// As in NumPy, the arithmetic is in float32 only if both the action and its space are.
SHOAL_DEVICE_INLINE void rescale_action(const stage_rows* rows, const shoal_stage* stage,
                                        size_t row) {
  size_t elements = rows->batch->action_elements;
  const double* intercepts = constants_of(rows, stage);
  const double* gradients = intercepts + elements;
  if (rows->batch->cast_action.dtype == SHOAL_FLOAT32) {
    float* action = (float*)action_of(rows, row);
    for (size_t i = 0; i < elements; i++) {
      action[i] = (action[i] - (float)intercepts[i]) / (float)gradients[i];
    }
    return;
  }
  double* action = (double*)action_of(rows, row);
  bool is_single = stage->flag && is_widened(rows, row);
  for (size_t i = 0; i < elements; i++) {
    action[i] = is_single ? ((float)action[i] - (float)intercepts[i]) / (float)gradients[i]
                          : (action[i] - intercepts[i]) / gradients[i];
  }
}

// StickyAction's counters: whether the episode has had an action, whether that was widened, and the
// repeats that are still to come.
enum { HAS_LAST, LAST_WAS_WIDENED, REPEATS_LEFT, NUM_COUNTERS };

SHOAL_DEVICE_INLINE void stick_action(const stage_rows* rows, const shoal_stage* stage,
                                      size_t row) {
  const shoal_batch* batch = rows->batch;
  uint8_t* last = (uint8_t*)column_of(rows, stage->column) + row * batch->action_bytes;
  int32_t* counters = (int32_t*)column_of(rows, stage->column + 1) + row * NUM_COUNTERS;
  if (rows->events[row] & rows->begins) counters[HAS_LAST] = counters[REPEATS_LEFT] = 0;
  if (!(rows->events[row] & rows->steps)) return;

  shoal_random* random = shoal_np_random(batch, rows->workspace, rows->span.env + row);
  if (counters[REPEATS_LEFT] <= 0 && counters[HAS_LAST] &&
      shoal_random_uniform(random, 0, 1) < stage->first) {
    counters[REPEATS_LEFT] =
        shoal_random_integer(random, (int32_t)stage->count, (int32_t)stage->second + 1);
  }
  uint8_t* action = action_of(rows, row);
  if (counters[REPEATS_LEFT] > 0) {
    // state may be any bytes, and the env relies on its action having been checked
    const shoal_array_spec* field = &batch->cast_action;
    if (!SHOAL_DISPATCH(batch->casts, checked)(last, field->dtype, batch->action_elements, field,
                                               action)) {
      memset(action, 0, batch->action_bytes);
    }
    mark_widened(rows, row, counters[LAST_WAS_WIDENED] != 0);
    counters[REPEATS_LEFT]--;
  }
  memcpy(last, action, batch->action_bytes);
  counters[HAS_LAST] = 1;
  counters[LAST_WAS_WIDENED] = is_widened(rows, row);
}

// Gives the inner stages, which change an action in place, the same one for every repeat.
SHOAL_DEVICE_INLINE void hold_action(const stage_rows* rows, const shoal_stage* stage, size_t row) {
  size_t bytes = rows->batch->action_bytes;
  uint8_t* held = (uint8_t*)room_of(rows, stage->to, bytes + 1) + row * (bytes + 1);
  if (is_first_repeat(rows, stage)) {
    memcpy(held, action_of(rows, row), bytes);
    held[bytes] = is_widened(rows, row);
  } else {
    memcpy(action_of(rows, row), held, bytes);
    mark_widened(rows, row, held[bytes] != 0);
  }
}

SHOAL_DEVICE_INLINE void run_action_stage(const stage_rows* rows, const shoal_stage* stage) {
  size_t count = rows->span.count;
  if (stage->kind == SHOAL_STICK_ACTION) {
    for (size_t row = 0; row < count; row++) stick_action(rows, stage, row);
  } else if (!rows->steps) {
    return;
  } else if (stage->kind == SHOAL_HOLD_ACTION) {
    for (size_t row = 0; row < count; row++) hold_action(rows, stage, row);
  } else {
    if (stage->kind == SHOAL_CLIP_ACTION) {
      clip_each(action_of(rows, 0), rows->batch->cast_action.dtype, count,
                rows->batch->action_elements, constants_of(rows, stage), action_of(rows, 0));
    }
    for (size_t row = 0; stage->kind == SHOAL_RESCALE_ACTION && row < count; row++) {
      rescale_action(rows, stage, row);
    }
    for (size_t row = 0; !stage->flag && row < count; row++) mark_widened(rows, row, false);
  }
}

//------------------------------------------- rewards ---------------------------------------------

// Heads a loop over the rewards of `count` envs, which have `each`. Reward `i` is of env `row`.
#define FOR_EACH_REWARD(count, each)         \
  for (size_t row = 0; row < (count); row++) \
    for (size_t player = 0, i = row * (each); player < (each); player++, i++)

SHOAL_ALWAYS_INLINE void sum_rewards(const stage_rows* rows, const shoal_stage* stage, size_t each,
                                     double* restrict reward) {
  double* restrict sums = (double*)room_of(rows, stage->to, each * sizeof(double));
  const uint8_t* restrict events = rows->events;
  uint8_t due = due_events(rows, stage);
  size_t count = rows->span.count;
  if (is_first_repeat(rows, stage)) memset(sums, 0, count * each * sizeof *sums);
  FOR_EACH_REWARD(count, each) {
    sums[i] += shoal_if(events[row] & due, reward[i], 0);
    reward[i] = shoal_if(events[row] & due, sums[i], reward[i]);
  }
}

SHOAL_ALWAYS_INLINE void clip_reward(const stage_rows* rows, const shoal_stage* stage, size_t each,
                                     double* restrict reward) {
  const uint8_t* restrict events = rows->events;
  uint8_t due = due_events(rows, stage);
  double low = stage->first;
  double high = stage->second;
  size_t count = rows->span.count;
  FOR_EACH_REWARD(count, each) {
    reward[i] = shoal_if(events[row] & due, CLIPPED(reward[i], low, high), reward[i]);
  }
}

// Gymnasium's wrapper of one env forgets its return only on termination. Its vector wrapper, which
// shares, also does so at a reset on request, and in same-step mode at every end.
SHOAL_ALWAYS_INLINE void discount(const stage_rows* rows, const shoal_stage* stage, size_t each,
                                  const double* restrict reward) {
  double* restrict returns = (double*)column_of(rows, stage->column);
  const uint8_t* restrict events = rows->events;
  uint8_t due = due_events(rows, stage);
  double gamma = stage->first;
  size_t count = rows->span.count;
  FOR_EACH_REWARD(count, each) {
    double next = shoal_if(events[row] & SHOAL_STEP_TERMINATED, 0, returns[i] * gamma) + reward[i];
    returns[i] = shoal_if(events[row] & due, next, returns[i]);
  }
  if (!stage->flag) return;

  double* restrict samples =
      rows->workspace->carry.samples[SHOAL_OF_RETURN] + rows->span.env * each;
  bool is_same_step = rows->batch->spec.autoreset == SHOAL_SAME_STEP;
  uint8_t forgets = is_same_step ? SHOAL_ON_REQUEST | SHOAL_STEP_ENDED : SHOAL_ON_REQUEST;
  FOR_EACH_REWARD(count, each) {
    samples[i] = returns[i];
    returns[i] = shoal_if(events[row] & forgets, 0, returns[i]);
  }
}

SHOAL_ALWAYS_INLINE void scale_reward(const stage_rows* rows, const shoal_stage* stage, size_t each,
                                      double* restrict reward) {
  const shoal_batch* batch = rows->batch;
  const uint8_t* restrict events = rows->events;
  uint8_t due = due_events(rows, stage);
  size_t count = rows->span.count;
  const double* returns = (const double*)column_of(rows, stage->column - 1);
  for (size_t row = 0; !stage->flag && row < count; row++) {
    if (!(events[row] & due)) continue;
    shoal_statistics_add(
        shoal_statistics_at(batch, rows->workspace, SHOAL_OF_RETURN, rows->span.env + row), each, 1,
        returns + row * each, NULL);
  }

  const double* restrict variance = (const double*)column_of(rows, stage->column + SHOAL_VARIANCE);
  double epsilon = stage->first;
  if (stage->flag && !batch->is_pure) {
    for (size_t player = 0; player < each; player++) {
      double deviation = sqrt(variance[player] + epsilon);
      for (size_t row = 0, i = player; row < count; row++, i += each) {
        reward[i] = shoal_if(events[row] & due, reward[i] / deviation, reward[i]);
      }
    }
    return;
  }
  FOR_EACH_REWARD(count, each) {
    reward[i] = shoal_if(events[row] & due, reward[i] / sqrt(variance[i] + epsilon), reward[i]);
  }
}

// Adds `points` to the returns of the envs with the events `scored`, and reports the games that
// end.
SHOAL_ALWAYS_INLINE void record_episode(const stage_rows* rows, const shoal_stage* stage,
                                        size_t each, const double* restrict points,
                                        uint8_t scored) {
  const shoal_plan_slot* added = rows->batch->plan->added + stage->to;
  const uint8_t* restrict events = rows->events;
  size_t count = rows->span.count;
  double* restrict returns = (double*)column_of(rows, stage->column);
  double* restrict final_returns = (double*)room_of(rows, added[0].offset, each * sizeof(double));
  FOR_EACH_REWARD(count, each) {
    double sum = returns[i] + shoal_if(events[row] & scored, points[i], 0);
    final_returns[i] = shoal_if(events[row] & SHOAL_GAME_ENDED, sum, 0);
    returns[i] = shoal_if(events[row] & (SHOAL_GAME_ENDED | SHOAL_ON_REQUEST), 0, sum);
  }

  uint8_t due = due_events(rows, stage);
  uint64_t* restrict lengths = (uint64_t*)column_of(rows, stage->column + 1);
  uint64_t* restrict final_lengths = (uint64_t*)room_of(rows, added[1].offset, sizeof(uint64_t));
  for (size_t i = 0; i < count; i++) {
    uint64_t length = lengths[i] + ((events[i] & due) != 0);
    final_lengths[i] = length & shoal_mask_if(events[i] & SHOAL_GAME_ENDED);
    lengths[i] = length & ~shoal_mask_if(events[i] & (SHOAL_GAME_ENDED | SHOAL_ON_REQUEST));
  }

  uint8_t* restrict has_ended = (uint8_t*)room_of(rows, added[2].offset, 1);
  for (size_t i = 0; i < count; i++) has_ended[i] = (events[i] & SHOAL_GAME_ENDED) != 0;
}

SHOAL_ALWAYS_INLINE void run_on_rewards(const stage_rows* rows, const shoal_stage* stage,
                                        size_t each, double* reward, const double* points) {
  bool has_points = stage->flag && points;
  switch (stage->kind) {
    case SHOAL_SUM_REWARDS: sum_rewards(rows, stage, each, reward); break;
    case SHOAL_CLIP_REWARD: clip_reward(rows, stage, each, reward); break;
    case SHOAL_DISCOUNT: discount(rows, stage, each, reward); break;
    case SHOAL_SCALE_REWARD: scale_reward(rows, stage, each, reward); break;
    default:
      record_episode(rows, stage, each, has_points ? points : reward,
                     has_points ? rows->steps : due_events(rows, stage));
  }
}

// Runs a stage on `reward`. `points` has those of the env's `score_`, or is NULL. One reward per
// env is a case of its own, in which the loops vectorise.
SHOAL_DEVICE_INLINE void run_reward_stage(const stage_rows* rows, const shoal_stage* stage,
                                          double* reward, const double* points) {
  if (rows->batch->num_rewards == 1) {
    run_on_rewards(rows, stage, 1, reward, points);
  } else {
    run_on_rewards(rows, stage, rows->batch->num_rewards, reward, NULL);
  }
}

//----------------------------------------- observations ------------------------------------------

SHOAL_DEVICE_INLINE size_t slot_bytes(shoal_plan_slot slot) {
  return slot.elements * shoal_dtype_size(slot.dtype);
}

SHOAL_DEVICE_INLINE void place(const stage_rows* rows, const shoal_stage* stage,
                               const uint8_t* from, uint8_t* to) {
  const shoal_plan_slot* slots = rows->batch->plan->slots;
  size_t bytes = slot_bytes(slots[stage->from]);
  size_t stride = slot_bytes(slots[stage->to]);
  to += stage->count * shoal_dtype_size(slots[stage->to].dtype);
  shoal_copy_strided(to, stride, from, bytes, rows->span.count, bytes);
}

// A choice that is out of range, as arbitrary state may give, sets no element.
SHOAL_DEVICE_INLINE void one_hot(const stage_rows* rows, const shoal_stage* stage,
                                 const double* from, uint8_t* to) {
  const shoal_plan_slot* slots = rows->batch->plan->slots;
  shoal_dtype dtype = slots[stage->to].dtype;
  size_t size = shoal_dtype_size(dtype);
  const double* choices = constants_of(rows, stage);
  double one = 1;
  for (size_t row = 0; row < rows->span.count; row++) {
    uint8_t* own = to + row * slot_bytes(slots[stage->to]) + stage->count * size;
    for (size_t i = 0; i < slots[stage->from].elements; own += (size_t)choices[i++] * size) {
      double choice = *from++ - choices[slots[stage->from].elements + i];
      memset(own, 0, (size_t)choices[i] * size);
      if (!(choice >= 0 && choice < choices[i])) continue;
      SHOAL_DISPATCH(rows->batch->casts, convert)
      (&one, SHOAL_FLOAT64, 1, own + (size_t)choice * size, dtype);
    }
  }
}

SHOAL_DEVICE_INLINE void count_time(const stage_rows* rows, const shoal_stage* stage, void* to) {
  uint32_t* restrict steps = (uint32_t*)column_of(rows, stage->column);
  const uint8_t* restrict events = rows->events;
  uint8_t due = due_events(rows, stage);
  uint8_t begins = rows->begins;
  size_t count = rows->span.count;
  for (size_t i = 0; (due | begins) && i < count; i++) {
    steps[i] = events[i] & begins ? 0 : steps[i] + ((events[i] & due) != 0);
  }
  if (rows->batch->plan->slots[stage->to].dtype == SHOAL_INT32) {
    memcpy(to, steps, count * sizeof *steps);
    return;
  }
  for (size_t i = 0; i < count; i++) ((float*)to)[i] = (float)(steps[i] / stage->first);
}

// The column holds the frames as they are observed, the oldest first.
SHOAL_DEVICE_INLINE void stack_frames(const stage_rows* rows, const shoal_stage* stage,
                                      const uint8_t* from, void* to) {
  shoal_plan_slot slot = rows->batch->plan->slots[stage->from];
  size_t bytes = slot_bytes(slot);
  uint8_t* stacks = (uint8_t*)column_of(rows, stage->column);
  uint8_t pushes = due_events(rows, stage) | rows->begins;
  for (size_t row = 0; pushes && row < rows->span.count; row++) {
    if (!(rows->events[row] & pushes)) continue;
    bool begins = rows->events[row] & rows->begins;
    uint8_t* frame = stacks + row * stage->count * bytes;
    for (size_t left = stage->count - 1; left > 0; left--, frame += bytes) {
      if (begins && stage->flag) {
        SHOAL_DISPATCH(rows->batch->casts, convert)
        (constants_of(rows, stage), SHOAL_FLOAT64, slot.elements, frame, slot.dtype);
      } else {
        memcpy(frame, begins ? from + row * bytes : frame + bytes, bytes);
      }
    }
    memcpy(frame, from + row * bytes, bytes);
  }
  memcpy(to, stacks, rows->span.count * stage->count * bytes);
}

// Normalises rows by one set of statistics. A short row's are repeated to fill a tile.
SHOAL_DEVICE_INLINE void normalize_alike(shoal_statistics shared, double epsilon, size_t count,
                                         size_t elements, const double* restrict from,
                                         float* restrict to) {
  size_t repeats = elements < SHOAL_TILE ? SHOAL_TILE / elements : 1;
  size_t width = (repeats < count ? repeats : count) * elements;
  for (size_t first = 0; first < width; first += SHOAL_TILE) {
    double means[SHOAL_TILE];
    double scales[SHOAL_TILE];
    size_t size = shoal_tile_size(first, width);
    for (size_t i = 0; i < size; i++) {
      means[i] = i < elements ? shared.mean[first + i] : means[i - elements];
      scales[i] =
          i < elements ? 1 / sqrt(shared.variance[first + i] + epsilon) : scales[i - elements];
    }
    for (size_t at = first, end = count * elements; at < end; at += width) {
      size_t left = end - at < size ? end - at : size;
      for (size_t i = 0; i < left; i++) to[at + i] = (float)((from[at + i] - means[i]) * scales[i]);
    }
  }
}

SHOAL_DEVICE_INLINE void normalize(const stage_rows* rows, const shoal_stage* stage,
                                   const double* restrict from, float* restrict to) {
  const shoal_batch* batch = rows->batch;
  size_t elements = batch->plan->slots[stage->from].elements;
  size_t env = rows->span.env;
  uint8_t samples = stage->flag ? 0 : due_events(rows, stage) | rows->begins;
  for (size_t row = 0; samples && row < rows->span.count; row++) {
    if (!(rows->events[row] & samples)) continue;
    shoal_statistics_add(shoal_statistics_at(batch, rows->workspace, SHOAL_OF_OBS, env + row),
                         elements, 1, from + row * elements, NULL);
  }

  shoal_statistics own = shoal_statistics_at(batch, rows->workspace, SHOAL_OF_OBS, env);
  double epsilon = stage->first;
  if (stage->flag && !batch->is_pure) {
    normalize_alike(own, epsilon, rows->span.count, elements, from, to);
    return;
  }
  for (size_t i = 0, end = rows->span.count * elements; i < end; i++) {
    to[i] = (float)((from[i] - own.mean[i]) * (1 / sqrt(own.variance[i] + epsilon)));
  }
}

SHOAL_DEVICE_INLINE void clip(const stage_rows* rows, const shoal_stage* stage,
                              const void* restrict from, void* restrict to) {
  shoal_plan_slot slot = rows->batch->plan->slots[stage->from];
  size_t count = rows->span.count;
  double low = stage->first;
  double high = stage->second;
  if (stage->flag) {
    clip_each(from, slot.dtype, count, slot.elements, constants_of(rows, stage), to);
  } else if (slot.dtype == SHOAL_FLOAT32) {
    CLIP_ALL(float)
  } else {
    CLIP_ALL(double)
  }
}

// These two are left out of a GPU's kernels, which no env with pixels has.
#ifndef __CUDACC__
// Draws anew the envs that have changed.
static void draw(const stage_rows* rows, const shoal_stage* stage, void* to) {
  size_t bytes = slot_bytes(rows->batch->plan->slots[stage->to]);
  uint8_t changes = due_events(rows, stage) | rows->begins;
  for (size_t row = 0; changes && row < rows->span.count; row++) {
    if (rows->events[row] & changes)
      shoal_draw_stage(rows->batch, rows->workspace, stage, rows->span.env + row);
  }
  memcpy(to, column_of(rows, stage->column), rows->span.count * bytes);
}

static void transpose(const stage_rows* rows, const shoal_stage* stage,
                      const uint8_t* restrict from, uint8_t* restrict to) {
  size_t pixels = stage->count;
  const uint8_t* end = from + rows->span.count * rows->batch->plan->slots[stage->from].elements;
  for (; from < end; from += 3 * pixels, to += 3 * pixels) {
    for (size_t i = 0; i < pixels; i++) {
      to[i] = from[3 * i];
      to[pixels + i] = from[3 * i + 1];
      to[2 * pixels + i] = from[3 * i + 2];
    }
  }
}
#endif

// Runs a stage from one slot's array to another's.
SHOAL_DEVICE_INLINE void run_observation_stage(const stage_rows* rows, const shoal_stage* stage,
                                               const void* from, void* to) {
  const shoal_plan_slot* slots = rows->batch->plan->slots;
  switch (stage->kind) {
    case SHOAL_PLACE: place(rows, stage, (const uint8_t*)from, (uint8_t*)to); break;
    case SHOAL_ONE_HOT: one_hot(rows, stage, (const double*)from, (uint8_t*)to); break;
    case SHOAL_TIME: count_time(rows, stage, to); break;
    case SHOAL_STACK: stack_frames(rows, stage, (const uint8_t*)from, to); break;
    case SHOAL_NORMALIZE: normalize(rows, stage, (const double*)from, (float*)to); break;
    case SHOAL_CLIP: clip(rows, stage, from, to); break;
#ifndef __CUDACC__
    case SHOAL_DRAW: draw(rows, stage, to); break;
    case SHOAL_TRANSPOSE: transpose(rows, stage, (const uint8_t*)from, (uint8_t*)to); break;
#endif
    default:
      SHOAL_DISPATCH(rows->batch->casts, convert)
      (from, slots[stage->from].dtype, rows->span.count * slots[stage->from].elements, to,
       slots[stage->to].dtype);
  }
}

#endif  // SHOAL_ENGINE_STEP_STAGES_H_
