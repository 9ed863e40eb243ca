// Custom ops: C code that JAX calls inside jit, on the CPU or on CUDA. See docs/ops.md.
//
// A file declares one op with SHOAL_OP: its arrays, its attributes and its hooks, the functions
// that Shoal calls. Shoal checks each call's dtypes and shapes against the declaration before a
// hook sees them.
//
//   static shoal_status twice(const shoal_op_call* call, shoal_error* error) {
//     const float* x = call->inputs[0].data;
//     float* y = call->outputs[0].data;
//     for (size_t i = 0; i < call->inputs[0].count; i++) y[i] = 2 * x[i];
//     return SHOAL_OK;
//   }
//
//   SHOAL_OP = {"twice", {{"x", SHOAL_FLOAT32, "..."}}, {{"y", SHOAL_FLOAT32, "..."}},
//               .cpu = twice};

#ifndef SHOAL_OP_H_
#define SHOAL_OP_H_

#include "shoal/types.h"

enum {
  SHOAL_MAX_DECLARED = 16,     // inputs, outputs, attributes or constants of one op
  SHOAL_MAX_PARAMETERS = 128,  // of one kernel
};

//------------------------------------------ one call ---------------------------------------------

// A contiguous array in row-major order. Its data is aligned for one element, and perhaps no more.
typedef struct shoal_buffer {
  void* data;
  shoal_dtype dtype;
  int rank;
  const int64_t* dims;
  size_t count;  // of elements
} shoal_buffer;

// A static argument, whose value was fixed when the call was traced.
typedef struct shoal_attribute {
  double number;
  int64_t integer;   // or a flag, as 0 or 1
  const char* text;  // or any bytes, not NUL-terminated; NULL if none were given
  size_t length;     // of `text`, in bytes
} shoal_attribute;

// The arguments of a hook. Each list is in the order of the declaration. Everything is valid only
// until the hook returns.
typedef struct shoal_op_call {
  const shoal_buffer* inputs;
  const shoal_buffer* outputs;
  const shoal_attribute* attributes;
  const shoal_buffer* constants;  // these last until tear_down
  size_t num_inputs;
  size_t num_outputs;
  size_t batch;  // the product of the axes that "..." stands for
  void* state;   // what set_up made for this device
  int device;    // the device's ordinal

  // If `is_cuda`, all data is in device memory, and may be touched only by work on this CUstream.
  bool is_cuda;
  void* stream;

  const struct shoal_op_services_* services_;
} shoal_op_call;

typedef shoal_status shoal_op_fn(const shoal_op_call* call, shoal_error* error);

//---------------------------------------- the declaration ----------------------------------------

// The declaration of an input, an output or a constant.
//
// `shape` lists the axes, as in "... time+1 3". Each is a number or a name, which may have a number
// added or subtracted. A name has one size in a call, given by an input, a constant or an integer
// attribute. A leading "..." stands for any batch axes, the same wherever it appears.
typedef struct shoal_buffer_spec {
  const char* name;
  shoal_dtype dtype;
  const char* shape;  // NULL or "" for a scalar
} shoal_buffer_spec;

typedef enum shoal_attribute_kind { SHOAL_NUMBER, SHOAL_INTEGER, SHOAL_TEXT } shoal_attribute_kind;

typedef struct shoal_attribute_spec {
  const char* name;
  shoal_attribute_kind kind;
  double preset;  // the default of a number or an integer
  bool is_required;
} shoal_attribute_spec;

// The declaration of an op. Each list ends at the first item without a name.
typedef struct shoal_op {
  const char* name;
  shoal_buffer_spec inputs[SHOAL_MAX_DECLARED];
  shoal_buffer_spec outputs[SHOAL_MAX_DECLARED];
  shoal_attribute_spec attributes[SHOAL_MAX_DECLARED];

  // The hooks that compute the op, and must write every output. At least one is required. They may
  // run on any thread, several at once. Without `cuda`, a GPU's arrays are copied to the host for
  // `cpu`.
  shoal_op_fn* cpu;
  shoal_op_fn* cuda;  // only enqueues work

  // All that follows is optional.

  // The op of the backward pass. It takes, by name, any of this op's inputs, outputs and
  // attributes, and "d_y" for the cotangent of an output y. It gives "d_x" for each input x that
  // has a gradient. It shares this op's constants, state and kernels, and has `cuda` only if this
  // op does.
  const struct shoal_op* gradient;

  // Arrays that are given to shoal.op.load, and copied to each device once.
  shoal_buffer_spec constants[SHOAL_MAX_DECLARED];

  // These run once for each device: set_up before its first call, and tear_down when the op is
  // closed or Python exits. Their call has no inputs, outputs or attributes. A set_up that fails is
  // tried again on the next call.
  shoal_status (*set_up)(const shoal_op_call* call, void** state, shoal_error* error);
  void (*tear_down)(const shoal_op_call* call);

  // The file has kernels, under #ifdef __CUDACC__. NVRTC compiles them, for shoal_op_launch.
  bool has_kernels;

  // `cuda` may be recorded in a CUDA graph and replayed without being called. Its work must depend
  // only on attributes, shapes and addresses. Not for an op with constants, state or effects.
  bool is_capturable;

  // Calls have side effects, on the state or elsewhere. JAX keeps every call, and those on one
  // device run one at a time.
  bool has_effects;
} shoal_op;

// Defines the file's op. The symbol's version changes whenever a struct in this header does.
#ifdef __cplusplus
#define SHOAL_OP extern "C" __attribute__((visibility("default"))) const shoal_op shoal_op_v1
#else
#define SHOAL_OP __attribute__((visibility("default"))) const shoal_op shoal_op_v1
#endif

//------------------------------------- what a hook may call --------------------------------------

// A kernel launch: its grid, its block and its arguments.
typedef struct shoal_launch {
  const char* kernel;  // the name of an extern "C" __global__ function
  size_t blocks[3];    // no blocks in x is no launch; in y and z, 0 means 1
  size_t threads[3];   // in a block; 0 means 1
  const void* parameters[SHOAL_MAX_PARAMETERS];  // the address of each, up to the first NULL
  size_t shared_bytes;                           // dynamic shared memory
} shoal_launch;

// The function table behind the three calls below, through which an op needs no link to Shoal.
typedef struct shoal_op_services_ {
  int64_t (*size)(const shoal_op_call* call, const char* axis);
  shoal_status (*allocate)(const shoal_op_call* call, size_t bytes, void** memory,
                           shoal_error* error);
  shoal_status (*launch)(const shoal_op_call* call, const shoal_launch* launch, shoal_error* error);
} shoal_op_services_;

// Returns the size of a named axis, or -1 if the call has no such axis.
static inline int64_t shoal_op_size(const shoal_op_call* call, const char* axis) {
  return call->services_->size(call, axis);
}

// Allocates zeroed memory on the call's device, which is freed after tear_down. Only for set_up.
static inline shoal_status shoal_op_allocate(const shoal_op_call* call, size_t bytes, void** memory,
                                             shoal_error* error) {
  return call->services_->allocate(call, bytes, memory, error);
}

// Enqueues one of the file's kernels on the call's stream.
static inline shoal_status shoal_op_launch(const shoal_op_call* call, const shoal_launch* launch,
                                           shoal_error* error) {
  return call->services_->launch(call, launch, error);
}

#endif  // SHOAL_OP_H_
