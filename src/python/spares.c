#include "python/spares.h"

// The sizes that are kept. The upper bound limits what an idle pool holds.
enum { LEAST_BYTES = 4 << 20, MOST_BYTES = 256 << 20 };

// Returns a block that nothing else refers to, borrowed; or NULL with an exception set.
static PyObject* find_block(shoal_py_spares* spares, npy_intp bytes) {
  for (size_t i = 0; i < SHOAL_PY_NUM_SPARES; i++) {
    PyObject* block = spares->blocks[i];
    if (block && Py_REFCNT(block) == 1 && PyArray_NBYTES((PyArrayObject*)block) == bytes)
      return block;
  }
  PyObject** slot = &spares->blocks[spares->next++ % SHOAL_PY_NUM_SPARES];
  Py_CLEAR(*slot);
  *slot = PyArray_SimpleNew(1, &bytes, NPY_UINT8);
  return *slot;
}

PyObject* shoal_py_spares_make_array(shoal_py_spares* spares, int rank, npy_intp* dims, int type,
                                     size_t bytes) {
  if (!spares || bytes < LEAST_BYTES || bytes > MOST_BYTES)
    return PyArray_SimpleNew(rank, dims, type);
  PyObject* block = Py_XNewRef(find_block(spares, (npy_intp)bytes));
  if (!block) return NULL;
  PyObject* view = PyArray_SimpleNewFromData(rank, dims, type, PyArray_DATA((PyArrayObject*)block));
  if (!view) {
    Py_DECREF(block);
    return NULL;
  }
  if (PyArray_SetBaseObject((PyArrayObject*)view, block) < 0) Py_CLEAR(view);  // it takes the block
  return view;
}

void shoal_py_spares_clear(shoal_py_spares* spares) {
  for (size_t i = 0; i < SHOAL_PY_NUM_SPARES; i++) Py_CLEAR(spares->blocks[i]);
}
