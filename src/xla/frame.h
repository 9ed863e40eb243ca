// Reading and answering one XLA call, in Shoal's terms. Knows nothing of pools.

#ifndef SHOAL_XLA_FRAME_H_
#define SHOAL_XLA_FRAME_H_

#include "shoal/types.h"
#include "xla/abi.h"

typedef struct shoal_buffer {
  void* data;
  shoal_dtype dtype;  // SHOAL_NO_DTYPE if Shoal has no such type, or there is no such buffer
  int rank;
  const int64_t* dims;
} shoal_buffer;

typedef shoal_status shoal_xla_body(const xla_frame* frame, shoal_error* error);

// Answers XLA's question about versions, or else runs `body` and turns its failure into XLA's.
xla_error* shoal_xla_serve(xla_frame* frame, shoal_xla_body* body);

typedef struct shoal_xla_target {
  const char* name;       // changes whenever its operands or results change their meaning
  void (*handler)(void);  // XLA's to call, under its real type
} shoal_xla_target;

// Defines call_target from the shoal_xla_body call_body.
#define SHOAL_XLA_TARGET(call, name)                   \
  static xla_error* call##_handler(xla_frame* frame) { \
    return shoal_xla_serve(frame, call##_body);        \
  }                                                    \
  static const shoal_xla_target call##_target = {name, (void (*)(void))call##_handler};

// Returns NULL if the call has no such attribute that is a string.
const xla_text* shoal_xla_text(const xla_frame* frame, const char* name);

static inline shoal_buffer shoal_xla_buffer(const xla_buffers* buffers, int64_t index) {
  static const uint8_t dtypes[] = {
      [XLA_PRED] = SHOAL_BOOL,   [XLA_S8] = SHOAL_INT8,    [XLA_S16] = SHOAL_INT16,
      [XLA_S32] = SHOAL_INT32,   [XLA_S64] = SHOAL_INT64,  [XLA_U8] = SHOAL_UINT8,
      [XLA_U16] = SHOAL_UINT16,  [XLA_U32] = SHOAL_UINT32, [XLA_U64] = SHOAL_UINT64,
      [XLA_F32] = SHOAL_FLOAT32, [XLA_F64] = SHOAL_FLOAT64};
  if (index >= buffers->count || buffers->kinds[index] != XLA_BUFFER_OPERAND) {
    return (shoal_buffer){0};
  }
  const xla_buffer* buffer = buffers->items[index];
  unsigned dtype = (unsigned)buffer->dtype < sizeof dtypes ? dtypes[buffer->dtype] : SHOAL_NO_DTYPE;
  return (shoal_buffer){buffer->data, (shoal_dtype)dtype, (int)buffer->rank, buffer->dims};
}

#endif  // SHOAL_XLA_FRAME_H_
