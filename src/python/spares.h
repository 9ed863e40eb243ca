// The memory of a pool's large results, which later results use again once the caller has let go.
//
// glibc maps every block of 32 MB or more anew, and often gives back smaller ones of a few MB when
// they are freed. The kernel then zeroes each page of the next result. For an env whose step is
// mostly writing its observation, that can cost several times the step. So a result of 4 MB or more
// is a view of an array that the pool also holds. When the pool's is the only reference, nothing
// else can see that memory.

#ifndef SHOAL_PYTHON_SPARES_H_
#define SHOAL_PYTHON_SPARES_H_

#include "python/binding.h"

// A loop still holds one step's observation and final observation while it takes the next step.
enum { SHOAL_PY_NUM_SPARES = 4 };

// It starts as zeros. Use it only with the GIL.
typedef struct shoal_py_spares {
  PyObject* blocks[SHOAL_PY_NUM_SPARES];  // arrays of bytes, or NULL
  size_t next;                            // the one to replace if none will do
} shoal_py_spares;

// Returns an unfilled array of a NumPy type, whose elements have `bytes` in all. `spares` may be
// NULL.
PyObject* shoal_py_spares_make_array(shoal_py_spares* spares, int rank, npy_intp* dims, int type,
                                     size_t bytes);

// Lets go of every block. Results that use one keep it.
void shoal_py_spares_clear(shoal_py_spares* spares);

#endif  // SHOAL_PYTHON_SPARES_H_
