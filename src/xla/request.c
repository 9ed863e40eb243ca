#include "xla/request.h"

#include <stdlib.h>
#include <string.h>

#include "cuda/capture.h"
#include "cuda/images.h"

//------------------------------------------- services --------------------------------------------

// One allocation made by shoal_op_allocate, in a linked list.
typedef struct shoal_block {
  struct shoal_block* next;
  void* memory;
  bool is_cuda;
} shoal_block;

// The next three implement shoal_op_size, shoal_op_allocate and shoal_op_launch.
static int64_t size_of(const shoal_op_call* call, const char* axis) {
  const shoal_request* request = (const shoal_request*)call;
  return request->axes && axis ? shoal_axes_size(request->axes, axis) : -1;
}

static shoal_status allocate(const shoal_op_call* call, size_t bytes, void** memory,
                             shoal_error* error) {
  const shoal_request* request = (const shoal_request*)call;
  if (!request->blocks) {
    return shoal_fail(error, SHOAL_BAD_STATE, "only set_up may call shoal_op_allocate");
  }
  shoal_block* block = malloc(sizeof *block);
  if (!block) return shoal_fail(error, SHOAL_NO_MEMORY, "out of memory for an op's state");
  *block = (shoal_block){*request->blocks, NULL, call->is_cuda};
  *request->blocks = block;

  shoal_status status = SHOAL_OK;
  if (call->is_cuda) {
    status = shoal_device_allocate(bytes ? bytes : 1, call->stream, &block->memory, error);
  } else if (!(block->memory = calloc(1, bytes ? bytes : 1))) {
    status = shoal_fail(error, SHOAL_NO_MEMORY, "out of memory for %zu bytes of state", bytes);
  }
  *memory = block->memory;
  return status;
}

void shoal_blocks_free(shoal_block* blocks) {
  while (blocks) {
    shoal_block block = *blocks;
    if (block.is_cuda && block.memory) shoal_cuda.cuMemFree_v2((cu_address)block.memory);
    if (!block.is_cuda) free(block.memory);
    free(blocks);
    blocks = block.next;
  }
}

static shoal_status launch_kernel(const shoal_op_call* call, const shoal_launch* launch,
                                  shoal_error* error) {
  shoal_request* request = (shoal_request*)call;
  if (request->module && call->is_cuda) {
    request->has_launched |= launch->blocks[0] != 0;
    return shoal_module_launch(request->module, call->stream, launch, error);
  }
  return shoal_fail(error, SHOAL_BAD_STATE,
                    "shoal_op_launch needs a call that is_cuda, and an op that has_kernels");
}

void shoal_request_init(shoal_request* request, const xla_frame* frame, bool is_cuda) {
  static const shoal_op_services_ services = {size_of, allocate, launch_kernel};
  request->call = (shoal_op_call){
      .attributes = request->attributes, .batch = 1, .is_cuda = is_cuda, .services_ = &services};
  request->frame = frame;
  request->device = NULL;
  request->module = NULL;
  request->axes = NULL;
  request->blocks = NULL;
  request->has_launched = false;
}

//------------------------------------------ attributes -------------------------------------------

// Returns an attribute's index, or -1.
static int64_t find_attribute(const xla_attributes* attributes, const char* name) {
  for (int64_t i = 0; i < attributes->count; i++) {
    const xla_text* key = attributes->names[i];
    if (key->size == strlen(name) && memcmp(key->data, name, key->size) == 0) return i;
  }
  return -1;
}

// Returns false if the attribute is of another kind.
static bool read_attribute(int kind, const void* item, shoal_attribute_kind wanted,
                           shoal_attribute* value) {
  if (kind == XLA_TEXT_ATTRIBUTE) {
    const xla_text* text = item;
    *value = (shoal_attribute){.text = text->size ? text->data : "", .length = text->size};
    return wanted == SHOAL_TEXT;
  }
  const xla_scalar* scalar = item;
  if (kind != XLA_SCALAR_ATTRIBUTE || wanted == SHOAL_TEXT ||
      scalar->dtype != (wanted == SHOAL_NUMBER ? XLA_F64 : XLA_S64)) {
    return false;
  }
  *value = (shoal_attribute){0};
  memcpy(wanted == SHOAL_NUMBER ? (void*)&value->number : (void*)&value->integer, scalar->value, 8);
  return true;
}

shoal_status shoal_attributes_read(const xla_frame* frame, const shoal_attribute_spec* specs,
                                   size_t max_specs, shoal_attribute* values, shoal_error* error) {
  const xla_attributes* given = &frame->attributes;
  for (size_t i = 0; i < max_specs && specs[i].name; i++) {
    const shoal_attribute_spec* spec = &specs[i];
    int64_t index = find_attribute(given, spec->name);
    values[i] =
        (shoal_attribute){spec->preset, spec->kind == SHOAL_INTEGER ? (int64_t)spec->preset : 0};
    if (index < 0
            ? spec->is_required
            : !read_attribute(given->kinds[index], given->items[index], spec->kind, &values[i])) {
      return shoal_fail(error, SHOAL_BAD_VALUE, "this call's attribute '%s' is %s", spec->name,
                        index < 0 ? "missing" : "of the wrong type");
    }
  }
  return SHOAL_OK;
}

//-------------------------------------------- stages ---------------------------------------------

// Loads the op's kernels from the call's attributes. In instantiate, which has no device, it only
// verifies their checksums.
static shoal_status find_kernels(shoal_request* request, const shoal_op* op, shoal_error* error) {
  static const shoal_attribute_spec specs[] = {{"_digest", SHOAL_TEXT, .is_required = true},
                                               {"_kernels", SHOAL_TEXT, .is_required = true},
                                               {"_images", SHOAL_TEXT, .is_required = true}};
  shoal_attribute values[3];
  if (shoal_attributes_read(request->frame, specs, 3, values, NULL)) {
    return shoal_fail(error, SHOAL_BAD_STATE,
                      "%s was traced where JAX had no GPU; trace it with SHOAL_CUDA_ARCHS set to "
                      "this card's compute capability, such as 90",
                      op->name);
  }
  shoal_code code = {values[0], values[1], values[2]};
  if (!request->device) return shoal_images_check(code.images.text, code.images.length, error);
  return shoal_module_find(request->device, &code, &request->module, error);
}

shoal_status shoal_request_prepare(shoal_request* request, const shoal_op* op, bool has_kernels,
                                   shoal_error* error) {
  bool is_cuda = request->call.is_cuda;
  if (!is_cuda && !op->cpu) {
    return shoal_fail(error, SHOAL_BAD_STATE,
                      "%s runs only on CUDA, but this program is for the CPU", op->name);
  }
  shoal_status status = shoal_attributes_read(request->frame, op->attributes, SHOAL_MAX_DECLARED,
                                              request->attributes, error);
  return !status && is_cuda && has_kernels ? find_kernels(request, op, error) : status;
}

shoal_status shoal_request_run(shoal_request* request, const shoal_op* op, shoal_error* error) {
  shoal_op_call* call = &request->call;
  bool is_staged = request->device && !op->cuda;
  if (request->frame->stage != XLA_EXECUTE) {
    return is_staged ? shoal_staging_reserve(request->device, call, error) : SHOAL_OK;
  }
  if (is_staged) return shoal_staging_run(request->device, call, op->cpu, error);
  if (!call->is_cuda) return op->cpu(call, error);
  shoal_status status = op->cuda(call, error);
  return status || request->has_launched ? status
                                         : shoal_capture_pad(request->device, call->stream, error);
}
