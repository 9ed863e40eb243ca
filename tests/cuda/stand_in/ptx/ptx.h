// An interpreter of PTX, NVIDIA's portable assembly language.
//
// It has what XLA's fusions, NVRTC and Triton's simpler kernels use: integer and floating-point
// arithmetic, every state space, direct calls, atomics, barriers of blocks and clusters, and the
// exchanges within a warp. It has no tensor cores, asynchronous copies or textures. A thread that
// reaches an instruction outside that set stops the process, and names the instruction.
//
//   text.c        splits a module into tokens, and reads declarations
//   module.c      finds its functions, and puts its variables in device memory
//   kernel.c      turns one kernel into a flat list of instructions, with its calls inlined
//   opcodes.c     reads an opcode's types and modifiers
//   machine.c     runs a grid, one warp at a time
//   arithmetic.c, accesses.c, exchanges.c   say what each instruction does

#ifndef SHOAL_TESTS_STAND_IN_PTX_H_
#define SHOAL_TESTS_STAND_IN_PTX_H_

#include "cuda/stand_in/basics.h"

typedef struct ptx_module ptx_module;
typedef struct ptx_kernel ptx_kernel;

// A stretch of bytes in a state space.
typedef struct ptx_span {
  uint64_t start;
  size_t bytes;
} ptx_span;

typedef struct ptx_launch {
  const ptx_kernel* kernel;
  unsigned blocks[3];
  unsigned threads[3];
  unsigned shared_bytes;  // dynamic
  uint8_t* parameters;    // from ptx_pack_parameters
} ptx_launch;

// Reads a module. Its variables go in the context's memory, and it lasts as long as the process.
ptx_module* ptx_read_module(const char* text, CUcontext context);

// Returns where a module's variable is, or a span that starts at 0 if there is none.
ptx_span ptx_find_variable(const ptx_module* module, const char* name);

// Returns a module's kernel, or NULL if there is none.
const ptx_kernel* ptx_read_kernel(const ptx_module* module, const char* name);

// Copies the values that cuLaunchKernel's `kernelParams` points at. The caller frees the result.
uint8_t* ptx_pack_parameters(const ptx_kernel* kernel, void* const* values);

// Runs every thread of a launch. Its global addresses must be the context's, or pinned.
void ptx_run(const ptx_launch* launch, CUcontext context, bool is_watched);

#endif  // SHOAL_TESTS_STAND_IN_PTX_H_
