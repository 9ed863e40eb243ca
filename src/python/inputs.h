// Conversion of Python arguments to the engine's. On failure, each function returns false with an
// exception set.

#ifndef SHOAL_PYTHON_INPUTS_H_
#define SHOAL_PYTHON_INPUTS_H_

#include "python/binding.h"

#include "engine/step/fields.h"
#include "engine/step/snapshot.h"

// An engine's array, and the NumPy array that holds its data. Zero it first, and release it always.
typedef struct shoal_py_array {
  shoal_array view;
  PyObject* owner;
} shoal_py_array;

// Reads env ids; None leaves them not given.
bool shoal_py_read_ids(PyObject* object, shoal_py_array* ids);

// Reads an array that must have `rows` of `field`'s shape.
bool shoal_py_read_rows(PyObject* object, const shoal_array_spec* field, size_t rows,
                        shoal_py_array* array);

// Reads one row that has no env axis, and so has just `field`'s shape.
bool shoal_py_read_row(PyObject* object, const shoal_array_spec* field, shoal_py_array* array);

// Reads rows of a state column, which must also have the column's dtype.
bool shoal_py_read_column(PyObject* object, const shoal_array_spec* field, size_t rows,
                          shoal_py_array* array);

// Returns the engine's name for an array's dtype, or SHOAL_NO_DTYPE.
shoal_dtype shoal_py_dtype_of(PyArrayObject* array);

// Copies an array's shape, and returns its rank.
int shoal_py_read_dims(PyObject* array, int64_t dims[NPY_MAXDIMS]);

// An assignment whose values are in `owner`. Zero it first, and release `owner` always.
typedef struct shoal_py_assignment {
  shoal_assignment assignment;
  PyObject* owner;
} shoal_py_assignment;

// Reads a dict that has `rows` of new values for some fields, by name.
bool shoal_py_read_assignment(PyObject* dict, const shoal_batch* batch, size_t rows,
                              shoal_py_assignment* given);

// Reads a bytes object, whose memory `bytes` borrows.
bool shoal_py_read_bytes(PyObject* object, shoal_bytes* bytes);

enum { SHOAL_PY_MAX_OPTIONS = SHOAL_MAX_FIELDS + SHOAL_MAX_ARRAY_PARAMS_ };

// Options whose names and lists point into `owner`. Zero it first, and release `owner` always.
typedef struct shoal_py_options {
  shoal_option items[SHOAL_PY_MAX_OPTIONS];
  const char* paths[SHOAL_PY_MAX_OPTIONS];
  size_t count;
  PyObject* owner;
} shoal_py_options;

bool shoal_py_read_options(PyObject* dict, shoal_py_options* options);

// Reads the arguments of the constructors of Pool and Pure. The first is a built-in id, the address
// of a shoal_env, or a hosted env. It passes over any second one.
bool shoal_py_read_desc(PyObject* arguments, PyObject* keywords, shoal_pool_desc* desc,
                        shoal_py_options* options);

// A reset's description, and all that it points to. Zero it first, and release it always.
typedef struct shoal_py_reset {
  shoal_reset_desc desc;
  size_t rows;
  shoal_py_array ids;
  shoal_py_array mask;
  shoal_py_options options;
  shoal_seed seed;
  shoal_seed* seeds;
} shoal_py_reset;

// Reads the arguments (seed, options, env_id, mask).
bool shoal_py_read_reset(PyObject* const* arguments, size_t num_envs, shoal_py_reset* reset);
void shoal_py_release_reset(shoal_py_reset* reset);

#endif  // SHOAL_PYTHON_INPUTS_H_
