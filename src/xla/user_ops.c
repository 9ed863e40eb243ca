#include "xla/user_ops.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "xla/op_state.h"

enum { DIGEST_BYTES = 72 };

struct shoal_user_op {
  shoal_user_op* next;
  char digest[DIGEST_BYTES];
  atomic_bool is_open;
  pthread_rwlock_t in_use;  // each call holds it for reading, and closing for writing
  shoal_op_states states;
  int64_t dims[SHOAL_MAX_DECLARED][SHOAL_MAX_AXES];  // of the constants
};

// A linked list, newest first, that only ever grows, so it takes no lock.
static _Atomic(shoal_user_op*) table;

// Puts the op's name before the message of a failure.
static shoal_status prefix_error(const shoal_op* op, shoal_status status, shoal_error* error) {
  if (!status || !error) return status;
  shoal_error cause = *error;
  return shoal_fail(error, status, "%.50s: %.450s", op->name,
                    cause.message[0] ? cause.message : "it failed, without calling shoal_fail");
}

//----------------------------------------- declarations ------------------------------------------

// Returns what is wrong with a declaration, apart from its shapes, or NULL. `owner` is the op
// itself, or the op whose gradient it is.
static const char* find_mistake(const shoal_op* op, const shoal_op* owner) {
  if (!op->outputs[0].name) return "it needs an output";
  if (!op->cpu && !op->cuda) return "it needs a cpu or a cuda function";
  if (owner->has_kernels && !owner->cuda) return "it has_kernels, but no cuda function";
  if (op->is_capturable && !op->cuda) return "it is_capturable, but has no cuda function";
  if (op->is_capturable && (owner->set_up || owner->constants[0].name || op->has_effects)) {
    return "an op with constants, state or effects cannot be capturable";
  }
  if (op != owner && (op->set_up || op->tear_down || op->constants[0].name || op->gradient)) {
    return "a gradient has no constants, state or gradient of its own";
  }
  if (op != owner &&
      (op->cuda ? !owner->cuda : owner->cuda && (owner->set_up || owner->constants[0].name))) {
    return "a gradient runs where its op's constants and state are, so both or neither need cuda";
  }
  for (size_t i = 0; i < SHOAL_MAX_DECLARED && op->attributes[i].name; i++) {
    const shoal_attribute_spec* spec = &op->attributes[i];
    if (spec->name[0] == '_') return "attributes that start with _ are Shoal's own";
    if ((unsigned)spec->kind > SHOAL_TEXT) return "an attribute has no known kind";
    if (spec->kind == SHOAL_INTEGER && !(spec->preset >= -0x1p63 && spec->preset < 0x1p63)) {
      return "an integer attribute's preset is out of range";
    }
  }
  return NULL;
}

shoal_status shoal_user_op_check(const shoal_op* op, shoal_error* error) {
  const shoal_op* both[] = {op, op->gradient};
  shoal_status status = SHOAL_OK;
  for (size_t i = 0; !status && i < 2 && both[i]; i++) {
    if (!both[i]->name) return shoal_fail(error, SHOAL_BAD_VALUE, "an op needs a name");
    const char* mistake = find_mistake(both[i], op);
    status = mistake ? shoal_fail(error, SHOAL_BAD_VALUE, "%s", mistake)
                     : shoal_shapes_check(both[i], op, error);
    prefix_error(both[i], status, error);
  }
  return status;
}

//-------------------------------------------- table ----------------------------------------------

static void free_constants(shoal_op_states* states) {
  for (size_t i = 0; i < SHOAL_MAX_DECLARED; i++) {
    free(states->constants[i].data);
    states->constants[i].data = NULL;
  }
}

static bool copy_constants(shoal_user_op* entry, const shoal_buffer* constants, size_t count) {
  for (size_t i = 0; i < count; i++) {
    shoal_buffer* copy = &entry->states.constants[i];
    size_t bytes = shoal_buffer_bytes(&constants[i]);
    *copy = constants[i];
    copy->dims = entry->dims[i];
    for (int axis = 0; axis < copy->rank; axis++) entry->dims[i][axis] = constants[i].dims[axis];
    copy->data = malloc(bytes + 1);
    if (!copy->data) return false;
    if (bytes) memcpy(copy->data, constants[i].data, bytes);
  }
  return true;
}

shoal_status shoal_user_op_open(const shoal_op* op, const char* digest,
                                const shoal_buffer* constants, size_t num_constants,
                                shoal_user_op** entry, shoal_error* error) {
  shoal_axes axes;
  shoal_axes_init(&axes, op, NULL);
  shoal_status status = shoal_axes_match(&axes, op->constants, constants, num_constants, error);
  if (status) return prefix_error(op, status, error);

  shoal_user_op* added = calloc(1, sizeof *added);
  if (!added || !copy_constants(added, constants, num_constants)) {
    if (added) free_constants(&added->states);
    free(added);
    return shoal_fail(error, SHOAL_NO_MEMORY, "out of memory for the constants of %s", op->name);
  }
  (void)snprintf(added->digest, sizeof added->digest, "%s", digest);
  atomic_init(&added->is_open, true);
  pthread_rwlock_init(&added->in_use, NULL);
  shoal_op_states_init(&added->states, op);
  added->next = atomic_load(&table);
  while (!atomic_compare_exchange_weak(&table, &added->next, added)) continue;
  *entry = added;
  return SHOAL_OK;
}

void shoal_user_op_close(shoal_user_op* entry) {
  atomic_store(&entry->is_open, false);
  pthread_rwlock_wrlock(&entry->in_use);
  shoal_op_states_close(&entry->states);
  free_constants(&entry->states);
  pthread_rwlock_unlock(&entry->in_use);
}

// Returns the newest entry with this digest. Failing that, it is the newest whose digest starts so,
// because a program from the first release holds only the part that covers the op's own sources.
static shoal_user_op* find(shoal_attribute digest) {
  shoal_user_op* longer = NULL;
  for (shoal_user_op* entry = atomic_load(&table); entry; entry = entry->next) {
    size_t length = strlen(entry->digest);
    if (length < digest.length || memcmp(entry->digest, digest.text, digest.length) != 0) continue;
    if (length == digest.length) return entry;
    if (!longer && length == 2 * digest.length) longer = entry;
  }
  return longer;
}

// Returns the entry for a digest, locked for reading, or NULL if it is absent or closed.
static shoal_user_op* find_and_lock(shoal_attribute digest) {
  shoal_user_op* entry = find(digest);
  if (!entry || !atomic_load(&entry->is_open)) return NULL;
  pthread_rwlock_rdlock(&entry->in_use);
  if (atomic_load(&entry->is_open)) return entry;
  pthread_rwlock_unlock(&entry->in_use);
  return NULL;
}

//-------------------------------------------- calls ----------------------------------------------

static shoal_status match_inputs(const shoal_user_op* entry, const shoal_op* op,
                                 const shoal_op_call* call, shoal_axes* axes, shoal_error* error) {
  const shoal_buffer_spec* constants = entry->states.op->constants;
  shoal_axes_init(axes, op, call->attributes);
  shoal_status status = shoal_axes_match(axes, constants, entry->states.constants,
                                         shoal_count_specs(constants), error);
  return status ? status
                : shoal_axes_match(axes, op->inputs, call->inputs, call->num_inputs, error);
}

shoal_status shoal_user_op_match(const shoal_user_op* entry, const shoal_op* op,
                                 const shoal_op_call* call, shoal_axes* axes, shoal_error* error) {
  return prefix_error(op, match_inputs(entry, op, call, axes, error), error);
}

static shoal_status run(shoal_user_op* entry, const shoal_op* op, shoal_request* request,
                        shoal_error* error) {
  shoal_op_call* call = &request->call;
  int stage = request->frame->stage;
  shoal_status status = shoal_request_prepare(request, op, entry->states.op->has_kernels, error);
  if (status || stage == XLA_INSTANTIATE) return status;

  shoal_axes axes;
  if (stage == XLA_EXECUTE) {
    status = match_inputs(entry, op, call, &axes, error);
    if (!status)
      status = shoal_axes_match(&axes, op->outputs, call->outputs, call->num_outputs, error);
    if (status) return status;
    request->axes = &axes;
    call->batch = axes.batch;
  }
  if (!request->device) call->device = shoal_xla_cpu_ordinal(request->frame);

  status = shoal_op_states_run(&entry->states, op, request, error);
  request->axes = NULL;
  return status;
}

static shoal_status serve(shoal_request* request, shoal_error* error) {
  static const shoal_attribute_spec specs[] = {{"_op", SHOAL_TEXT, .is_required = true},
                                               {"_name", SHOAL_TEXT, .is_required = true},
                                               {"_gradient", SHOAL_INTEGER}};
  shoal_attribute values[3];
  shoal_status status = shoal_attributes_read(request->frame, specs, 3, values, error);
  if (status) return status;
  shoal_user_op* entry = find_and_lock(values[0]);
  if (!entry) {
    return shoal_fail(error, SHOAL_BAD_STATE,
                      "the op %.*s is closed, or this process has not loaded it; call "
                      "shoal.op.load with the same code, flags, constants and instance",
                      (int)values[1].length, values[1].text);
  }
  const shoal_op* op = entry->states.op;
  if (values[2].integer && op->gradient) op = op->gradient;
  status = prefix_error(op, run(entry, op, request, error), error);
  pthread_rwlock_unlock(&entry->in_use);
  return status;
}

SHOAL_XLA_TARGET(op, .serve = serve)
SHOAL_XLA_TARGET(captured_op, .serve = serve, .is_capturable = true)
