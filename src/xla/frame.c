#include "xla/frame.h"

#include "xla/offload.h"

// Answers XLA's metadata query with an FFI version and the handler's traits. Runtimes that pass no
// function table accept only the oldest version. Newer ones drop old versions after a while, so
// echo the runtime's own, but never claim one that has not been checked.
static void report_version(const xla_api* api, bool is_capturable, xla_metadata* metadata) {
  int minor = api ? api->version.minor : XLA_OLDEST_MINOR_VERSION;
  if (minor > XLA_NEWEST_MINOR_VERSION) minor = XLA_NEWEST_MINOR_VERSION;
  metadata->version = (xla_version){{sizeof(xla_version)}, XLA_MAJOR_VERSION, minor};
  metadata->traits = is_capturable ? XLA_CAPTURABLE : 0;
}

// Returns whether a call into XLA succeeded, and frees its error if not.
static bool succeeded(const xla_frame* frame, xla_error* error) {
  if (error) frame->api->discard_error(&(xla_discard_args){{sizeof(xla_discard_args)}, error});
  return !error;
}

// The first releases of JAX 0.6 cannot tell the ordinal, which then counts as 0.
int shoal_xla_cpu_ordinal(const xla_frame* frame) {
  xla_ordinal_args args = {{offsetof(xla_ordinal_args, ordinal) + sizeof args.ordinal},
                           frame->context};
  return succeeded(frame, frame->api->get_ordinal(&args)) && args.ordinal > 0 ? args.ordinal : 0;
}

// Converts XLA's buffers to shoal_buffers. An unsupported kind or dtype gets SHOAL_NO_DTYPE.
static void read_buffers(const xla_buffers* from, shoal_buffer* to) {
  static const uint8_t dtypes[] = {
      [XLA_PRED] = SHOAL_BOOL,    [XLA_S8] = SHOAL_INT8,     [XLA_S16] = SHOAL_INT16,
      [XLA_S32] = SHOAL_INT32,    [XLA_S64] = SHOAL_INT64,   [XLA_U8] = SHOAL_UINT8,
      [XLA_U16] = SHOAL_UINT16,   [XLA_U32] = SHOAL_UINT32,  [XLA_U64] = SHOAL_UINT64,
      [XLA_F16] = SHOAL_FLOAT16,  [XLA_F32] = SHOAL_FLOAT32, [XLA_F64] = SHOAL_FLOAT64,
      [XLA_BF16] = SHOAL_BFLOAT16};
  for (int64_t i = 0; i < from->count; i++) {
    static const xla_buffer none;
    const xla_buffer* buffer = from->kinds[i] == XLA_BUFFER_OPERAND ? from->items[i] : &none;
    unsigned dtype =
        (unsigned)buffer->dtype < sizeof dtypes ? dtypes[buffer->dtype] : SHOAL_NO_DTYPE;
    size_t count = 1;
    for (int64_t axis = 0; axis < buffer->rank; axis++) count *= (size_t)buffer->dims[axis];
    to[i] =
        (shoal_buffer){buffer->data, (shoal_dtype)dtype, (int)buffer->rank, buffer->dims, count};
  }
}

// Gives a CUDA request its stream and its device.
static shoal_status find_device(const xla_frame* frame, shoal_request* request,
                                shoal_error* error) {
  xla_stream_args args = {{sizeof args}, frame->context};
  if (!succeeded(frame, frame->api->get_stream(&args))) {
    return shoal_fail(error, SHOAL_BAD_STATE, "XLA gave this call no CUDA stream");
  }
  request->call.stream = args.stream;
  shoal_status status = shoal_device_current(&request->device, error);
  if (!status) request->call.device = request->device->ordinal;
  return status;
}

// Builds the request for one stage, and passes it to the target.
static shoal_status serve(const xla_frame* frame, const shoal_xla_target* target, bool is_cuda,
                          shoal_error* error) {
  shoal_buffer buffers[SHOAL_MAX_BUFFERS];
  shoal_request request;
  shoal_request_init(&request, frame, is_cuda);

  // only the last two stages have a device and arrays
  if (frame->stage == XLA_INITIALIZE || frame->stage == XLA_EXECUTE) {
    if (frame->operands.count + frame->results.count > SHOAL_MAX_BUFFERS) {
      return shoal_fail(error, SHOAL_BAD_VALUE, "a call may have at most %d arrays",
                        SHOAL_MAX_BUFFERS);
    }
    read_buffers(&frame->operands, buffers);
    read_buffers(&frame->results, buffers + frame->operands.count);
    request.call.inputs = buffers;
    request.call.outputs = buffers + frame->operands.count;
    request.call.num_inputs = (size_t)frame->operands.count;
    request.call.num_outputs = (size_t)frame->results.count;
    shoal_status status = is_cuda ? find_device(frame, &request, error) : SHOAL_OK;
    if (status) return status;
  } else if (frame->stage != XLA_INSTANTIATE) {
    return SHOAL_OK;
  }

  if (target->serve) return target->serve(&request, error);
  const shoal_op* op = target->op;
  shoal_status status = shoal_request_prepare(&request, op, op->has_kernels, error);
  return status ? status : shoal_request_run(&request, op, error);
}

// Registers a target's CPU handler with the CUDA plugin, once (see offload.h). Only the execute
// stage is registered, as XLA aborts the process if an offloaded call fails to instantiate.
static void register_for_offload(const xla_api* plugin, const shoal_xla_target* target) {
  if (!plugin || atomic_flag_test_and_set(target->is_offload_registered)) return;
  shoal_offload_connect(plugin);
  shoal_offload_register(target->name, (void*[]){[XLA_EXECUTE] = (void*)target->cpu});
}

xla_error* shoal_xla_serve(xla_frame* frame, const shoal_xla_target* target, bool is_cuda) {
  // a metadata query comes with no buffers, and sometimes with no way to report an error
  for (xla_extension* next = frame->header.extensions; next; next = next->next) {
    if (next->type == XLA_METADATA_EXTENSION) {
      report_version(frame->api, is_cuda && target->is_capturable,
                     ((xla_metadata_extension*)next)->metadata);
      if (is_cuda) register_for_offload(frame->api, target);
      return NULL;
    }
  }

  shoal_error error;
  error.message[0] = '\0';
  shoal_status status = serve(frame, target, is_cuda, &error);
  if (!status) return NULL;
  int code = status == SHOAL_BAD_VALUE ? XLA_INVALID_ARGUMENT : XLA_FAILED_PRECONDITION;
  xla_error_args args = {{offsetof(xla_error_args, code) + sizeof code}, error.message, code};
  return frame->api->create_error(&args);
}
