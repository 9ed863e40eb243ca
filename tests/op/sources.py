"""Small ops and kernels, for the tests to vary."""

import shoal

TWICE = """
#include <shoal/op.h>
#ifndef FACTOR
#define FACTOR 2
#endif
static shoal_status run(const shoal_op_call* call, shoal_error* error) {
  const float* x = call->inputs[0].data;
  float* y = call->outputs[0].data;
  for (size_t i = 0; i < call->outputs[0].count; i++) y[i] = FACTOR * x[i];
  return SHOAL_OK;
}
SHOAL_OP = {"twice", {{"x", SHOAL_FLOAT32, "..."}}, {{"y", SHOAL_FLOAT32, "..."}}, .cpu = run};
"""

# A compiler that adds a byte to a file for each build. Listing the headers is no build.
COUNTING_CC = """#!/bin/sh
case " $* " in *" -M "*) ;; *) echo >> "{runs}";; esac
exec cc "$@"
"""

AXPY = """
extern "C" __global__ void axpy(float a, const float* x, float* y, long long n) {
  long long i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] += a * x[i];
}
"""


def write(folder, text=TWICE, name="op.c"):
    (folder / name).write_text(text)
    return folder / name


def twice_with(folder, old, new):
    """Load the op TWICE with one replacement in its source."""
    assert old in TWICE
    return shoal.op.load(write(folder, TWICE.replace(old, new)))
