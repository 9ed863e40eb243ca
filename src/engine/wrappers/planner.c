#include "engine/wrappers/planner.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_ELEMENTS = 1 << 27 };  // of one env's array, so that 8 bytes of each stay under 2 GiB

// An allocation that lasts as long as the plan, in a list of them all.
typedef struct shoal_owned {
  struct shoal_owned* next;
  double memory[];
} shoal_owned;

void shoal_plan_free(shoal_plan* plan) {
  shoal_planner* self = (shoal_planner*)plan;
  if (!self) return;
  while (self->owned) {
    shoal_owned* first = self->owned;
    self->owned = first->next;
    free(first);
  }
  free(self->constants);
  free(self);
}

void shoal_planner_fail(shoal_planner* self, shoal_status status, const char* format, ...) {
  if (self->status) return;
  shoal_error cause;
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(cause.message, sizeof cause.message, format, arguments);
  va_end(arguments);
  self->status = shoal_fail(self->error, status, "%.40s: %.450s", self->name, cause.message);
}

static bool has_room(shoal_planner* self, const char* things, size_t wanted, size_t most) {
  if (wanted > most) {
    shoal_planner_fail(self, SHOAL_BAD_VALUE, "the wrappers would need more than %zu %s", most,
                       things);
  }
  return !self->status;
}

//-------------------------------------------- memory ---------------------------------------------

void* shoal_planner_allocate(shoal_planner* self, size_t count, size_t size) {
  if (!has_room(self, "elements in one array", count, MOST_ELEMENTS)) return NULL;
  shoal_owned* owned = calloc(1, sizeof *owned + count * size);
  if (!owned) {
    shoal_planner_fail(self, SHOAL_NO_MEMORY, "out of memory");
    return NULL;
  }
  owned->next = self->owned;
  self->owned = owned;
  return owned->memory;
}

const char* shoal_planner_text(shoal_planner* self, const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
  va_end(arguments);
  char* text = shoal_planner_allocate(self, size, 1);
  if (!text) return "";
  va_start(arguments, format);
  (void)vsnprintf(text, size, format, arguments);
  va_end(arguments);
  return text;
}

//------------------------------------------ arguments --------------------------------------------

const shoal_option* shoal_planner_find(const shoal_planner* self, const char* name) {
  for (size_t i = 0; i < self->num_given; i++) {
    if (strcmp(self->given[i].name, name) == 0) return &self->given[i];
  }
  return NULL;
}

static void check_shape(shoal_planner* self, const shoal_option* given,
                        const shoal_array_spec* field) {
  int rank = given->shape_ ? (int)given->shape_[0] : 1;
  const int64_t* dims = given->shape_ ? given->shape_ + 1 : &(int64_t){(int64_t)given->length};
  int64_t own[SHOAL_MAX_ARRAY_RANK];
  bool is_same = rank == shoal_array_rank(field);
  for (int axis = 0; axis < shoal_array_rank(field); axis++) {
    own[axis] = field->shape[axis];
    is_same = is_same && dims[axis] == own[axis];
  }
  if (is_same) return;
  char wanted[SHOAL_SHAPE_TEXT];
  char found[SHOAL_SHAPE_TEXT];
  shoal_format_shape(wanted, shoal_array_rank(field), own);
  shoal_format_shape(found, rank, dims);
  shoal_planner_fail(self, SHOAL_BAD_VALUE, "%s must have shape (%s), not (%s)", given->name,
                     wanted, found);
}

double* shoal_planner_read_each(shoal_planner* self, const char* name,
                                const shoal_array_spec* field, double otherwise) {
  const shoal_option* given = shoal_planner_find(self, name);
  if (!given || given->text) {
    shoal_planner_fail(self, SHOAL_BAD_TYPE, "%s must be a number or an array", name);
    return NULL;
  }
  if (given->list) check_shape(self, given, field);
  size_t elements = shoal_array_elements(field);
  double* each = shoal_planner_allocate(self, elements, sizeof *each);
  for (size_t i = 0; each && i < elements; i++) {
    each[i] = given->list ? given->list[i] : isnan(given->number) ? otherwise : given->number;
    if (isnan(each[i])) shoal_planner_fail(self, SHOAL_BAD_VALUE, "%s cannot be None or NaN", name);
  }
  return self->status ? NULL : each;
}

//------------------------------------------- the plan --------------------------------------------

void shoal_planner_add_stage(shoal_planner* self, shoal_stages* stages, shoal_stage stage) {
  if (!has_room(self, "stages", stages->count + 1, SHOAL_MAX_STAGES)) return;
  bool is_cut = stage.flag && (stage.kind == SHOAL_NORMALIZE || stage.kind == SHOAL_SCALE_REWARD);
  if (stages->first_late == stages->count && !is_cut) stages->first_late++;
  stage.period = self->plan.substeps;
  stages->list[stages->count++] = stage;

  shoal_descriptor* descriptor = self->env.descriptor;
  for (; self->num_new_columns; self->num_new_columns--) {
    descriptor->columns[descriptor->num_columns - self->num_new_columns].is_late =
        stages->first_late < stages->count;
  }
}

size_t shoal_planner_add_constants(shoal_planner* self, const double* numbers, size_t count) {
  size_t first = self->plan.num_constants;
  if (self->status) return first;
  double* grown = realloc(self->constants, (first + count) * sizeof *grown);
  if (!grown) {
    shoal_planner_fail(self, SHOAL_NO_MEMORY, "out of memory");
    return first;
  }
  memcpy(grown + first, numbers, count * sizeof *grown);
  self->plan.constants = self->constants = grown;
  self->plan.num_constants += count;
  return first;
}

size_t shoal_planner_add_column(shoal_planner* self, const char* name, shoal_array_spec spec) {
  shoal_descriptor* descriptor = self->env.descriptor;
  size_t first = shoal_first_wrapper_column(descriptor);
  size_t index = descriptor->num_columns - first;
  if (!has_room(self, "state columns", index + 1, SHOAL_MAX_WRAPPER_COLUMNS)) return 0;
  spec.name = shoal_planner_text(self, "_%s", name);
  for (size_t i = first, number = 2; i < descriptor->num_columns; i++) {
    if (strcmp(descriptor->columns[i].name, spec.name) != 0) continue;
    spec.name = shoal_planner_text(self, "_%s (%zu)", name, number++);
  }
  descriptor->columns[descriptor->num_columns++] = spec;
  self->num_new_columns++;
  return index;
}

shoal_normalizer shoal_planner_add_normalizer(shoal_planner* self, size_t which, const char* name,
                                              const shoal_array_spec* field) {
  shoal_normalizer* added = &self->plan.normalizers[which];
  double epsilon = self->options[SHOAL_EPSILON].number;
  if (added->elements) {
    shoal_planner_fail(self, SHOAL_BAD_VALUE, "a stack can have only one, as %s names it", name);
  }
  if (epsilon <= 0) {
    shoal_planner_fail(self, SHOAL_BAD_VALUE, "epsilon must be positive, not %g", epsilon);
  }
  added->elements = shoal_array_elements(field);
  added->is_shared = self->options[SHOAL_PER_ENV].number == 0;
  added->updates = self->options[SHOAL_UPDATE_RUNNING_MEAN].number != 0;

  // snapshots tell the two kinds apart by their columns' names
  static const char* const parts[] = {"mean", "var", "count", "updates"};
  for (size_t i = SHOAL_MEAN; i <= SHOAL_UPDATES; i++) {
    shoal_array_spec spec = {NULL, SHOAL_BOOL, .is_shared = added->is_shared};
    if (i <= SHOAL_VARIANCE) memcpy(spec.shape, field->shape, sizeof spec.shape);
    if (i == SHOAL_VARIANCE || i == SHOAL_COUNT) spec.range[1] = INFINITY;
    if (i != SHOAL_UPDATES) {
      spec.dtype = SHOAL_FLOAT64;
      spec.field_name = shoal_planner_text(self, "%s/%s", name, parts[i]);
    } else if (added->updates) {
      spec.field_name = shoal_planner_text(self, "update_%s", name);
    }
    const char* kind = added->is_shared ? "shared" : "per_env";
    size_t column = shoal_planner_add_column(
        self, shoal_planner_text(self, "%s/%s %s", self->name, kind, parts[i]), spec);
    if (i == SHOAL_MEAN) added->column = column;
  }
  return *added;
}

static size_t take(size_t* room, size_t bytes) {
  size_t offset = *room;
  *room += (bytes + sizeof(double) - 1) / sizeof(double) * sizeof(double);
  return offset;
}

size_t shoal_planner_add_slot(shoal_planner* self, shoal_dtype dtype, size_t elements) {
  shoal_plan* plan = &self->plan;
  if (!has_room(self, "elements in one array", elements, MOST_ELEMENTS) ||
      !has_room(self, "arrays", plan->num_slots + 1, SHOAL_MAX_SLOTS)) {
    return 0;
  }
  size_t offset = take(&plan->slot_room, elements * shoal_dtype_size(dtype));
  plan->slots[plan->num_slots] = (shoal_plan_slot){dtype, elements, offset};
  return plan->num_slots++;
}

size_t shoal_planner_take_room(shoal_planner* self, size_t bytes) {
  return take(&self->plan.span_room, bytes);
}
