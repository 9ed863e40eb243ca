#include "xla/shapes.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/dtype.h"
#include "cuda/staging.h"

enum { TEXT_BYTES = 160 };

//------------------------------------------- reading ---------------------------------------------

// One axis of a declared shape, such as "time+1": an optional name, plus a number.
typedef struct term {
  const char* name;
  size_t length;  // of the name; 0 if the axis is only a number
  int64_t offset;
} term;

// A declared shape, parsed.
typedef struct pattern {
  bool is_batched;  // it starts with "..."
  int rank;         // without the batch's axes
  term terms[SHOAL_MAX_AXES];
} pattern;

static bool is_digit(char letter) {
  return letter >= '0' && letter <= '9';
}

static bool is_letter(char letter) {
  return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') || letter == '_';
}

// Parses one axis. Returns where it ends, or NULL if it is malformed.
static const char* read_term(const char* text, term* axis) {
  *axis = (term){text};
  while (is_letter(*text) || (axis->length && is_digit(*text)))
    axis->length = (size_t)(++text - axis->name);
  bool is_signed = axis->length && (*text == '+' || *text == '-');
  if (is_signed || !axis->length) {
    if (!is_digit(text[is_signed])) return NULL;
    char* end = NULL;
    axis->offset = strtoll(text, &end, 10);
    text = end;
  }
  return (*text == ' ' || !*text) && axis->offset >= -INT32_MAX && axis->offset <= INT32_MAX ? text
                                                                                             : NULL;
}

// Parses a declared shape. Returns false if it is malformed.
static bool read_pattern(const shoal_buffer_spec* spec, pattern* shape) {
  const char* text = spec->shape ? spec->shape + strspn(spec->shape, " ") : "";
  shape->is_batched = strncmp(text, "...", 3) == 0;
  shape->rank = 0;
  for (text += shape->is_batched ? 3 : 0; *(text += strspn(text, " "));) {
    if (shape->rank == SHOAL_MAX_AXES) return false;
    text = read_term(text, &shape->terms[shape->rank]);
    if (!text) return false;
    shape->rank++;
  }
  return true;
}

size_t shoal_count_specs(const shoal_buffer_spec specs[SHOAL_MAX_DECLARED]) {
  size_t count = 0;
  while (count < SHOAL_MAX_DECLARED && specs[count].name) count++;
  return count;
}

//--------------------------------------------- axes ----------------------------------------------

static const struct shoal_axis* find_axis(const shoal_axes* axes, term wanted) {
  for (const struct shoal_axis* axis = axes->named; axis < axes->named + axes->count; axis++) {
    if (axis->length == wanted.length && memcmp(axis->name, wanted.name, wanted.length) == 0)
      return axis;
  }
  return NULL;
}

static bool add_axis(shoal_axes* axes, term axis, int64_t size, const char* source) {
  if (axes->count == sizeof axes->named / sizeof *axes->named) return false;
  axes->named[axes->count++] = (struct shoal_axis){axis.name, axis.length, size, source};
  return true;
}

int64_t shoal_axes_size(const shoal_axes* axes, const char* name) {
  const struct shoal_axis* axis = find_axis(axes, (term){name, strlen(name)});
  return axis ? axis->size : -1;
}

void shoal_axes_init(shoal_axes* axes, const shoal_op* op, const shoal_attribute* values) {
  axes->count = 0;
  axes->batch_source = NULL;
  axes->batch_rank = 0;
  axes->batch = 1;
  for (size_t i = 0; values && i < SHOAL_MAX_DECLARED && op->attributes[i].name; i++) {
    const char* name = op->attributes[i].name;
    if (op->attributes[i].kind != SHOAL_INTEGER) continue;
    add_axis(axes, (term){name, strlen(name)}, values[i].integer, "the attribute");
  }
}

//------------------------------------------- matching --------------------------------------------

static const char* format_dims(char text[TEXT_BYTES], int rank, const int64_t* dims) {
  text[0] = '\0';
  for (int axis = 0; axis < rank; axis++) {
    size_t used = strlen(text);
    (void)snprintf(text + used, TEXT_BYTES - used, "%s%" PRId64, axis ? " " : "", dims[axis]);
  }
  return text;
}

// The next two match the batch axes and one other axis, and bind those not seen before. They return
// false on a mismatch, and may then write the end of its message to `why`.
static bool match_batch(shoal_axes* axes, const char* name, int rank, const int64_t* dims,
                        shoal_error* why) {
  if (!axes->batch_source) {
    axes->batch_source = name;
    axes->batch_rank = rank;
    axes->batch_dims = dims;
    for (int axis = 0; axis < rank; axis++) axes->batch *= (size_t)dims[axis];
  }
  bool fits = rank == axes->batch_rank;
  for (int axis = 0; fits && axis < rank; axis++) fits = dims[axis] == axes->batch_dims[axis];
  char text[TEXT_BYTES];
  return fits ||
         !shoal_fail(why, SHOAL_BAD_VALUE, "; ... is [%s], from %s",
                     format_dims(text, axes->batch_rank, axes->batch_dims), axes->batch_source);
}

static bool match_axis(shoal_axes* axes, const char* name, term axis, int64_t dim,
                       shoal_error* why) {
  int64_t size = dim - axis.offset;
  if (!axis.length) return size == 0;
  const struct shoal_axis* known = find_axis(axes, axis);
  if (!known) return size >= 0 && add_axis(axes, axis, size, name);
  return known->size == size ||
         !shoal_fail(why, SHOAL_BAD_VALUE, "; %.*s is %" PRId64 ", from %s", (int)axis.length,
                     axis.name, known->size, known->source);
}

static shoal_status match(shoal_axes* axes, const shoal_buffer_spec* spec,
                          const shoal_buffer* buffer, shoal_error* error) {
  pattern shape;
  shoal_error why;
  why.message[0] = '\0';
  bool fits = read_pattern(spec, &shape) && buffer->dtype == spec->dtype;
  int extra = buffer->rank - shape.rank;
  fits = fits &&
         (shape.is_batched ? extra >= 0 && match_batch(axes, spec->name, extra, buffer->dims, &why)
                           : extra == 0);
  for (int i = 0; fits && i < shape.rank; i++) {
    fits = match_axis(axes, spec->name, shape.terms[i], buffer->dims[extra + i], &why);
  }
  if (fits) return SHOAL_OK;

  char text[TEXT_BYTES];
  return shoal_fail(error, buffer->dtype == spec->dtype ? SHOAL_BAD_VALUE : SHOAL_BAD_TYPE,
                    "%s must be %s[%s], but is %s[%s]%.150s", spec->name,
                    shoal_dtype_name(spec->dtype), spec->shape ? spec->shape : "",
                    buffer->dtype ? shoal_dtype_name(buffer->dtype) : "of another type ",
                    format_dims(text, buffer->rank, buffer->dims), why.message);
}

shoal_status shoal_axes_match(shoal_axes* axes, const shoal_buffer_spec* specs,
                              const shoal_buffer* buffers, size_t count, shoal_error* error) {
  if (count != shoal_count_specs(specs)) {
    return shoal_fail(error, SHOAL_BAD_VALUE, "there are %zu arrays where it declares %zu", count,
                      shoal_count_specs(specs));
  }
  shoal_status status = SHOAL_OK;
  for (size_t i = 0; !status && i < count; i++) status = match(axes, &specs[i], &buffers[i], error);
  return status;
}

shoal_status shoal_axes_infer(const shoal_axes* axes, const shoal_buffer_spec* spec, int* rank,
                              int64_t dims[SHOAL_MAX_AXES], shoal_error* error) {
  pattern shape;
  read_pattern(spec, &shape);
  int extra = shape.is_batched ? axes->batch_rank : 0;
  *rank = extra + shape.rank;
  if (*rank > SHOAL_MAX_AXES) {
    return shoal_fail(error, SHOAL_BAD_VALUE, "%s would have over %d axes", spec->name,
                      SHOAL_MAX_AXES);
  }
  for (int i = 0; i < extra; i++) dims[i] = axes->batch_dims[i];
  for (int i = 0; i < shape.rank; i++) {
    const struct shoal_axis* known = find_axis(axes, shape.terms[i]);
    int64_t* dim = &dims[extra + i];
    if (__builtin_add_overflow(known ? known->size : 0, shape.terms[i].offset, dim) || *dim < 0) {
      return shoal_fail(error, SHOAL_BAD_VALUE, "%s [%s] would have an axis of size %" PRId64,
                        spec->name, spec->shape, *dim);
    }
  }
  return SHOAL_OK;
}

//----------------------------------------- declarations ------------------------------------------

typedef enum role { CONSTANT, INPUT, OUTPUT } role;

// Returns what is wrong with one array's declaration, or NULL.
static const char* check_spec(shoal_axes* axes, const shoal_buffer_spec* spec, role as) {
  pattern shape;
  if (!shoal_buffer_bytes(&(shoal_buffer){.dtype = spec->dtype, .count = 1})) return "has no dtype";
  if (!read_pattern(spec, &shape)) return "is not written like \"... time+1 3\"";
  if (shape.is_batched && as == CONSTANT) return "is a constant, and cannot have ...";
  if (shape.is_batched && as == INPUT) axes->batch_source = spec->name;
  if (shape.is_batched && !axes->batch_source) return "has ..., which no input has";
  for (const term* axis = shape.terms; axis < shape.terms + shape.rank; axis++) {
    if (!axis->length || find_axis(axes, *axis)) continue;
    if (as == OUTPUT) return "has an axis that no input, constant or integer attribute gives";
    if (!add_axis(axes, *axis, 0, spec->name)) return "brings too many names of axes";
  }
  return NULL;
}

shoal_status shoal_shapes_check(const shoal_op* op, const shoal_op* owner, shoal_error* error) {
  shoal_axes axes;
  shoal_axes_init(&axes, op, (const shoal_attribute[SHOAL_MAX_DECLARED]){{0}});
  const shoal_buffer_spec* lists[] = {
      [CONSTANT] = owner->constants, [INPUT] = op->inputs, [OUTPUT] = op->outputs};
  for (int as = CONSTANT; as <= OUTPUT; as++) {
    for (size_t i = 0; i < shoal_count_specs(lists[as]); i++) {
      const shoal_buffer_spec* spec = &lists[as][i];
      const char* mistake = check_spec(&axes, spec, (role)as);
      if (!mistake) continue;
      return shoal_fail(error, SHOAL_BAD_VALUE, "%s [%s] %s", spec->name,
                        spec->shape ? spec->shape : "", mistake);
    }
  }
  return SHOAL_OK;
}
