// The wrappers of observations. Reference: those with the same names in gymnasium.wrappers, and for
// shared statistics in gymnasium.wrappers.vector. ClipObservation is Shoal's own.

#include <math.h>
#include <string.h>

#include "base/suggest.h"
#include "engine/wrappers/spaces.h"

static void add_stage(shoal_planner* self, shoal_stage stage) {
  shoal_planner_add_stage(self, &self->plan.observations, stage);
}

// Adds a stage that has state, which early on must then be updated by every step.
static void add_stateful_stage(shoal_planner* self, shoal_stage stage) {
  add_stage(self, stage);
  const shoal_stages* stages = &self->plan.observations;
  if (stages->first_late == stages->count) self->plan.end_of_updates = stages->count;
}

// Returns a slot with another's values in `dtype`, which may be that very slot.
static size_t convert(shoal_planner* self, size_t from, shoal_dtype dtype) {
  if (self->plan.slots[from].dtype == dtype) return from;
  size_t to = shoal_planner_add_slot(self, dtype, self->plan.slots[from].elements);
  add_stage(self, (shoal_stage){SHOAL_CONVERT, .from = from, .to = to});
  return to;
}

static size_t add_slot_like(shoal_planner* self, size_t other) {
  shoal_plan_slot slot = self->plan.slots[other];
  return shoal_planner_add_slot(self, slot.dtype, slot.elements);
}

// A Box that is being made, with its bounds for each element.
typedef struct box {
  shoal_array_spec spec;
  double* low;  // both are NULL after a failure
  double* high;
} box;

static box new_box(shoal_planner* self, const char* name, shoal_dtype dtype,
                   const int32_t shape[SHOAL_MAX_ARRAY_RANK]) {
  box made = {{name, dtype}};
  memcpy(made.spec.shape, shape, sizeof made.spec.shape);
  size_t elements = shoal_array_elements(&made.spec);
  made.spec.low = made.low = shoal_planner_allocate(self, 2 * elements, sizeof(double));
  made.spec.high = made.high = made.low ? made.low + elements : NULL;
  return made;
}

// Returns the observation's only leaf, or NULL if it is a Tuple or a Dict.
static shoal_leaf* only_leaf(shoal_planner* self) {
  size_t num_keys = 0;
  if (shoal_form_of(self->leaves, self->num_leaves, &num_keys) == SHOAL_ARRAY) return self->leaves;
  shoal_planner_fail(self, SHOAL_BAD_TYPE,
                     "the observation must be one array; put FlattenObservation before it");
  return NULL;
}

static void refuse_texts(shoal_planner* self) {
  for (size_t i = 0; i < self->num_leaves; i++) {
    if (!self->leaves[i].spec.is_text) continue;
    shoal_planner_fail(self, SHOAL_BAD_TYPE,
                       "the observation's '%s' is text; leave it out with FilterObservation",
                       self->leaves[i].spec.name);
  }
}

//------------------------------------------- filtering -------------------------------------------

// Returns one of filter_keys as it stands in the leaves' names.
static const char* read_key(shoal_planner* self, const shoal_option* given, bool is_tuple,
                            size_t num_keys) {
  if (given->list || !given->text != is_tuple) {
    shoal_planner_fail(self, SHOAL_BAD_TYPE, "filter_keys must be %s, as the observation is a %s",
                       is_tuple ? "integers" : "strings", is_tuple ? "Tuple" : "Dict");
    return "";
  }
  if (!is_tuple) return given->text;
  return shoal_planner_text(self, "%g", given->number + (given->number < 0 ? (double)num_keys : 0));
}

static const char* leaf_name_at(const void* planner, size_t index) {
  const shoal_planner* self = planner;
  return index < self->num_leaves ? self->leaves[index].spec.name : NULL;
}

static void add_filter(shoal_planner* self) {
  size_t num_keys = 0;
  shoal_form form = shoal_form_of(self->leaves, self->num_leaves, &num_keys);
  if (form == SHOAL_ARRAY) {
    shoal_planner_fail(self, SHOAL_BAD_VALUE, "the observation must be a Dict or a Tuple");
  }
  if (!self->num_given) shoal_planner_fail(self, SHOAL_BAD_VALUE, "filter_keys is empty");

  shoal_leaf kept[SHOAL_MAX_OUTPUTS];
  bool is_kept[SHOAL_MAX_OUTPUTS] = {false};
  size_t num_kept = 0;
  for (size_t g = 0; !self->status && g < self->num_given; g++) {
    const char* key = read_key(self, &self->given[g], form == SHOAL_TUPLE, num_keys);
    bool is_found = false;
    for (size_t i = 0; i < self->num_leaves; i++) {
      const char* rest = shoal_below_key(&self->leaves[i], key);
      is_found |= rest != NULL;
      if (rest && is_kept[i] && form == SHOAL_TUPLE) {
        shoal_planner_fail(self, SHOAL_BAD_VALUE, "filter_keys has %s twice", key);
      }
      if (!rest || is_kept[i]) continue;
      is_kept[i] = true;
      kept[num_kept] = self->leaves[i];
      kept[num_kept++].spec.keeps_order = false;
      if (form == SHOAL_TUPLE)
        kept[num_kept - 1].spec.name = shoal_planner_text(self, "%zu%s", g, rest);
    }
    if (is_found) continue;
    shoal_error cause;
    shoal_status status = shoal_fail_unknown(&cause, "key", key, leaf_name_at, self);
    shoal_planner_fail(self, status, "%s", cause.message);
  }
  memcpy(self->leaves, kept, num_kept * sizeof *kept);
  self->num_leaves = num_kept;
}

//------------------------------------------ flattening -------------------------------------------

static bool is_one_hot(const shoal_array_spec* field) {
  return field->choices && !field->is_binary;
}

static double count_choices(const shoal_array_spec* field, size_t element) {
  shoal_bounds bounds = shoal_array_bounds(field, element);
  return bounds.high - bounds.low + 1;
}

static size_t flat_size(const shoal_array_spec* field) {
  size_t size = shoal_array_elements(field);
  for (size_t i = size; is_one_hot(field) && i > 0; i--) {
    size += (size_t)count_choices(field, i - 1) - 1;
  }
  return size;
}

// Adds the stage that writes a discrete leaf into slot `to`, as one 1 among zeros for each element.
static void add_one_hot(shoal_planner* self, const shoal_leaf* leaf, size_t to, size_t first) {
  size_t elements = shoal_array_elements(&leaf->spec);
  double* choices = shoal_planner_allocate(self, 2 * elements, sizeof *choices);
  if (!choices) return;
  for (size_t i = 0; i < elements; i++) {
    choices[i] = count_choices(&leaf->spec, i);
    choices[elements + i] = shoal_array_start(&leaf->spec, i);
  }
  size_t from = convert(self, leaf->slot, SHOAL_FLOAT64);
  size_t constants = shoal_planner_add_constants(self, choices, 2 * elements);
  add_stage(self, (shoal_stage){SHOAL_ONE_HOT, .from = from, .to = to, .constants = constants,
                                .count = first});
}

static void add_flatten(shoal_planner* self) {
  refuse_texts(self);
  shoal_sort_leaves(self->leaves, self->num_leaves);
  const shoal_leaf* end = self->leaves + self->num_leaves;
  shoal_dtype dtype = shoal_common_dtype(self->leaves, self->num_leaves);
  size_t size = 0;
  for (const shoal_leaf* leaf = self->leaves; leaf < end; leaf++) size += flat_size(&leaf->spec);

  // one array that needs no encoding keeps its place in memory
  bool is_reshape = self->num_leaves == 1 && !is_one_hot(&self->leaves->spec);
  size_t to = is_reshape ? convert(self, self->leaves->slot, dtype)
                         : shoal_planner_add_slot(self, dtype, size);
  box flat = new_box(self, "obs", dtype, (int32_t[SHOAL_MAX_ARRAY_RANK]){(int32_t)size});
  size_t first = 0;
  for (const shoal_leaf* leaf = self->leaves; flat.low && leaf < end; leaf++) {
    if (is_one_hot(&leaf->spec)) {
      add_one_hot(self, leaf, to, first);
    } else if (!is_reshape) {
      size_t from = convert(self, leaf->slot, dtype);
      add_stage(self, (shoal_stage){SHOAL_PLACE, .from = from, .to = to, .count = first});
    }
    for (size_t i = 0, count = flat_size(&leaf->spec); i < count; i++, first++) {
      shoal_bounds own =
          leaf->spec.choices ? (shoal_bounds){0, 1} : shoal_array_bounds(&leaf->spec, i);
      flat.low[first] = own.low;
      flat.high[first] = own.high;
    }
  }
  self->leaves[0] = (shoal_leaf){flat.spec, to};
  self->num_leaves = 1;
}

//-------------------------------------- dtypes and clipping --------------------------------------

// NumPy's names, in the order of shoal_dtype from SHOAL_BOOL.
static const char* const dtype_names[] = {"bool",   "int8",    "uint8",   "int16",
                                          "uint16", "int32",   "uint32",  "int64",
                                          "uint64", "float32", "float64", NULL};

// Returns a bound of a Box in another dtype. Only a signed integer has a stand-in for infinity.
static double convert_bound(shoal_planner* self, double bound, shoal_dtype dtype) {
  shoal_bounds widest = shoal_dtype_bounds(dtype);
  if (isinf(bound) && shoal_dtype_is_signed(dtype)) return bound < 0 ? widest.low : widest.high;
  double whole = shoal_dtype_is_float(dtype) ? bound : trunc(bound);
  if (shoal_dtype_holds(dtype, whole)) return whole;
  shoal_planner_fail(self, SHOAL_BAD_VALUE, "the space has the bound %g, which %s cannot hold",
                     bound, shoal_dtype_name(dtype));
  return 0;
}

static void add_dtype(shoal_planner* self) {
  shoal_leaf* leaf = only_leaf(self);
  if (!leaf) return;
  shoal_dtype dtype = (shoal_dtype)(SHOAL_BOOL + (int)self->options[0].number);
  box converted = new_box(self, "obs", dtype, leaf->spec.shape);
  for (size_t i = 0; converted.low && i < shoal_array_elements(&leaf->spec); i++) {
    converted.low[i] = convert_bound(self, shoal_array_bounds(&leaf->spec, i).low, dtype);
    converted.high[i] = convert_bound(self, shoal_array_bounds(&leaf->spec, i).high, dtype);
  }
  bool stays_discrete =
      is_one_hot(&leaf->spec) && leaf->spec.shape[0] && !shoal_dtype_is_float(dtype);
  leaf->spec.dtype = dtype;
  leaf->spec.is_converted = true;
  *leaf =
      (shoal_leaf){stays_discrete ? leaf->spec : converted.spec, convert(self, leaf->slot, dtype)};
}

// Rounds the ends of a range to values that a dtype has.
static shoal_bounds round_inwards(shoal_dtype dtype, double low, double high) {
  if (dtype == SHOAL_FLOAT32) return (shoal_bounds){(float)low, (float)high};
  if (dtype == SHOAL_FLOAT64) return (shoal_bounds){low, high};
  shoal_bounds widest = shoal_dtype_bounds(dtype);
  return (shoal_bounds){fmax(ceil(low), widest.low), fmin(floor(high), widest.high)};
}

static void clip_leaf(shoal_planner* self, shoal_leaf* leaf) {
  shoal_dtype dtype = leaf->spec.dtype;
  size_t elements = shoal_array_elements(&leaf->spec);
  double* lows = shoal_planner_read_each(self, "low", &leaf->spec, -INFINITY);
  double* highs = shoal_planner_read_each(self, "high", &leaf->spec, INFINITY);
  box clipped = new_box(self, leaf->spec.name, dtype, leaf->spec.shape);
  if (!lows || !highs || !clipped.low) return;

  shoal_stage stage = {SHOAL_CLIP};
  for (size_t i = 0; i < elements; i++) {
    shoal_bounds range = round_inwards(dtype, lows[i], highs[i]);
    if (range.low > range.high) {
      shoal_planner_fail(self, SHOAL_BAD_VALUE, "no %s lies between low (%g) and high (%g)",
                         shoal_dtype_name(dtype), lows[i], highs[i]);
    }
    shoal_bounds old = shoal_array_bounds(&leaf->spec, i);
    clipped.low[i] = fmin(fmax(old.low, range.low), range.high);
    clipped.high[i] = fmin(fmax(old.high, range.low), range.high);
    stage.first = lows[i] = range.low;
    stage.second = highs[i] = range.high;
    stage.flag |= lows[i] != *lows || highs[i] != *highs;
  }
  if (stage.flag) {
    stage.constants = shoal_planner_add_constants(self, lows, elements);
    shoal_planner_add_constants(self, highs, elements);
  }
  stage.from = shoal_dtype_is_float(dtype) ? leaf->slot : convert(self, leaf->slot, SHOAL_FLOAT64);
  stage.to = add_slot_like(self, stage.from);
  add_stage(self, stage);
  *leaf = (shoal_leaf){clipped.spec, convert(self, stage.to, dtype)};
}

static void add_clip(shoal_planner* self) {
  bool has_box = false;
  for (shoal_leaf* leaf = self->leaves; leaf < self->leaves + self->num_leaves; leaf++) {
    if (leaf->spec.choices || leaf->spec.is_text) continue;
    clip_leaf(self, leaf);
    has_box = true;
  }
  if (!has_box) shoal_planner_fail(self, SHOAL_BAD_TYPE, "the observation has no Box");
}

//-------------------------------------------- stacks ---------------------------------------------

enum { STACK_SIZE, PADDING_TYPE };
enum { PAD_WITH_RESET, PAD_WITH_ZERO, PAD_WITH_GIVEN };

static const char* const padding_types[] = {"reset", "zero", "_custom", NULL};

// Returns a leaf's padding: the value nearest to zero in its space, or one that the caller gave.
static const double* read_padding(shoal_planner* self, const shoal_array_spec* field,
                                  bool is_given) {
  size_t elements = shoal_array_elements(field);
  const char* name = shoal_planner_text(self, "padding_type/%s", field->name);
  double* padding = is_given ? shoal_planner_read_each(self, name, field, NAN)
                             : shoal_planner_allocate(self, elements, sizeof *padding);
  for (size_t i = 0; padding && i < elements; i++) {
    shoal_bounds bounds = shoal_array_bounds(field, i);
    double value = field->dtype == SHOAL_FLOAT32 ? (float)padding[i] : padding[i];
    padding[i] = fmin(fmax(value, bounds.low), bounds.high);
    if (!is_given || (padding[i] == value && shoal_dtype_holds(field->dtype, value))) continue;
    shoal_planner_fail(self, SHOAL_BAD_VALUE,
                       "the padding has %g, which is not in the space of '%s'", value, field->name);
  }
  return padding;
}

// Returns the space of `count` frames, as Gymnasium's batch_space does.
static shoal_array_spec stack_space(shoal_planner* self, const shoal_array_spec* field,
                                    size_t count) {
  shoal_array_spec stacked = *field;
  memcpy(stacked.shape + 1, field->shape, sizeof field->shape - sizeof *field->shape);
  stacked.shape[0] = (int32_t)count;
  stacked.each_choices = NULL;
  stacked.keeps_order = false;
  bool is_discrete = field->choices && !field->shape[0];
  double* starts =
      field->starts && is_discrete ? shoal_planner_allocate(self, count, sizeof *starts) : NULL;
  for (size_t i = 0; starts && i < count; i++) starts[i] = *field->starts;
  stacked.starts = starts;
  if (is_discrete || !(field->choices || field->low || field->high)) return stacked;

  box tiled = new_box(self, field->name, shoal_space_dtype(field), stacked.shape);
  size_t elements = shoal_array_elements(field);
  for (size_t i = 0; tiled.low && i < count * elements; i++) {
    tiled.low[i] = shoal_array_bounds(field, i % elements).low;
    tiled.high[i] = shoal_array_bounds(field, i % elements).high;
  }
  return tiled.spec;
}

static void stack_leaf(shoal_planner* self, shoal_leaf* leaf) {
  size_t count = (size_t)self->options[STACK_SIZE].number;
  int padding = (int)self->options[PADDING_TYPE].number;
  size_t elements = shoal_array_elements(&leaf->spec);
  if (shoal_array_rank(&leaf->spec) == SHOAL_MAX_ARRAY_RANK) {
    shoal_planner_fail(self, SHOAL_BAD_VALUE, "'%s' has too many axes", leaf->spec.name);
  }
  shoal_array_spec stacked = stack_space(self, &leaf->spec, count);
  shoal_stage stage = {SHOAL_STACK, .count = count, .flag = padding != PAD_WITH_RESET};
  stage.from = convert(self, leaf->slot, stacked.dtype);
  stage.to = shoal_planner_add_slot(self, stacked.dtype, count * elements);
  stage.column = shoal_planner_add_column(
      self, shoal_planner_text(self, "FrameStackObservation/%s", stacked.name), stacked);
  if (stage.flag) {
    const double* values = read_padding(self, &leaf->spec, padding == PAD_WITH_GIVEN);
    if (values) stage.constants = shoal_planner_add_constants(self, values, elements);
  }
  add_stateful_stage(self, stage);
  *leaf = (shoal_leaf){stacked, stage.to};
}

static void add_frame_stack(shoal_planner* self) {
  refuse_texts(self);
  const shoal_stages* stages = &self->plan.observations;
  if (stages->first_late == stages->count) self->plan.first_view = stages->count;
  for (size_t i = 0; !self->status && i < self->num_leaves; i++) stack_leaf(self, &self->leaves[i]);
}

//------------------------------------- time and statistics ---------------------------------------

enum { FLATTEN, NORMALIZE_TIME, DICT_TIME_KEY };

// Returns the name of the leaf that the time gets.
static const char* name_time(shoal_planner* self) {
  size_t num_keys = 0;
  shoal_form form = shoal_form_of(self->leaves, self->num_leaves, &num_keys);
  if (form == SHOAL_TUPLE) return shoal_planner_text(self, "%zu", num_keys);
  const char* key = self->options[DICT_TIME_KEY].text;
  if (form == SHOAL_ARRAY || !key) return "time";
  bool is_free = *key && !strchr(key, '/');
  for (size_t i = 0; i < self->num_leaves; i++) is_free &= !shoal_below_key(&self->leaves[i], key);
  if (!is_free) {
    shoal_planner_fail(self, SHOAL_BAD_VALUE,
                       "dict_time_key must be a new key with no slash, not '%s'", key);
  }
  return shoal_planner_text(self, "%s", key);
}

static void add_time_aware(shoal_planner* self) {
  double limit = self->env.max_episode_steps;
  bool is_fraction = self->options[NORMALIZE_TIME].number != 0;
  if (limit == INT32_MAX) {
    shoal_planner_fail(self, SHOAL_BAD_VALUE,
                       "the env has no time limit; give it max_episode_steps");
  }
  if (self->num_leaves == SHOAL_MAX_OUTPUTS) {
    shoal_planner_fail(self, SHOAL_BAD_VALUE, "the observation has too many arrays");
    return;
  }
  shoal_leaf time = {{name_time(self),
                      is_fraction ? SHOAL_FLOAT32 : SHOAL_INT32,
                      {1},
                      .range = {0, is_fraction ? 1 : limit}}};
  time.slot = shoal_planner_add_slot(self, time.spec.dtype, 1);
  size_t column = shoal_planner_add_column(self, "TimeAwareObservation/steps",
                                           (shoal_array_spec){NULL, SHOAL_UINT32});
  add_stateful_stage(self,
                     (shoal_stage){SHOAL_TIME, .to = time.slot, .column = column, .first = limit});
  self->leaves[self->num_leaves++] = time;
  if (self->options[FLATTEN].number != 0) add_flatten(self);
}

static void add_normalize(shoal_planner* self) {
  shoal_leaf* leaf = only_leaf(self);
  if (!leaf) return;
  shoal_normalizer added = shoal_planner_add_normalizer(self, SHOAL_OF_OBS, "obs_rms", &leaf->spec);
  shoal_stage stage = {SHOAL_NORMALIZE, .column = added.column, .flag = added.is_shared,
                       .first = self->options[SHOAL_EPSILON].number};
  stage.from = convert(self, leaf->slot, SHOAL_FLOAT64);
  stage.to = shoal_planner_add_slot(self, SHOAL_FLOAT32, added.elements);
  add_stateful_stage(self, stage);

  shoal_leaf normal = {{"obs", SHOAL_FLOAT32}, stage.to};
  memcpy(normal.spec.shape, leaf->spec.shape, sizeof normal.spec.shape);
  *leaf = normal;
}

const shoal_wrapper shoal_observation_wrappers[] = {
    {"FilterObservation", add_filter},
    {"FlattenObservation", add_flatten},
    {"DtypeObservation", add_dtype, {{"dtype", .words = dtype_names}}},
    {"ClipObservation", add_clip},
    {"FrameStackObservation",
     add_frame_stack,
     {{"stack_size", 1, 1, 1 << 20, true}, {"padding_type", .words = padding_types}}},
    {"TimeAwareObservation",
     add_time_aware,
     {{"flatten", 1, 0, 1, true},
      {"normalize_time", 0, 0, 1, true},
      {"dict_time_key", .is_text = true}}},
    {"NormalizeObservation", add_normalize, {SHOAL_NORMALIZER_OPTIONS}},
    {NULL},
};
