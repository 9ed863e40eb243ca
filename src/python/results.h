// The NumPy arrays for a call's results, nested in the tuple and dicts that the call returns.

#ifndef SHOAL_PYTHON_RESULTS_H_
#define SHOAL_PYTHON_RESULTS_H_

#include "python/binding.h"

#include "engine/step/batch.h"
#include "python/spares.h"

// The interned dict keys of one pool's results and of its `out` argument.
typedef struct shoal_py_keys {
  PyObject* outputs[SHOAL_MAX_OUTPUTS];
  PyObject* step_columns[SHOAL_MAX_STEP_COLUMNS];
  PyObject* step_groups[SHOAL_MAX_STEP_COLUMNS];  // for a column "a/b", the dict "a" that has "b"
  PyObject* obs;
  PyObject* elapsed_step;
  PyObject* env_id;
  PyObject* final_obs;
  PyObject* final_info;
  bool obs_is_dict;
  bool has_info;
  bool has_step_only_info;
  PyObject* arrange;  // optional: nests the flat dict of an observation's arrays
} shoal_py_keys;

// Fills zeroed keys, or returns false with an exception set. Release them always.
bool shoal_py_make_keys(const shoal_batch* batch, shoal_py_keys* keys);
void shoal_py_release_keys(shoal_py_keys* keys);

// The Python class that the results are for.
typedef enum shoal_py_interface {
  SHOAL_PY_POOL,       // float32 rewards, and env_id and elapsed_step in the info
  SHOAL_PY_GYMNASIUM,  // float64 rewards, and only the info that VectorEnv needs
  SHOAL_PY_ONE_ENV,    // only the env's own outputs, and for one row, arrays without an env axis
} shoal_py_interface;

// Which results a call returns.
typedef struct shoal_py_form {
  size_t rows;
  bool is_step;  // (obs, reward, terminated, truncated, info), or else (obs, info)
  shoal_py_interface interface;
  PyObject* out;  // the caller's own arrays, as an OutArrays of _core.pyi; or None, or NULL
} shoal_py_form;

// Returns the tuple that the call will return, and points `results` at its arrays.
PyObject* shoal_py_make_results(const shoal_batch* batch, const shoal_py_keys* keys,
                                shoal_py_spares* spares, shoal_py_form form,
                                shoal_timestep_arrays* results);

// Returns an unfilled array with `rows` of `field`, and its memory in `data`.
PyObject* shoal_py_make_array(const shoal_array_spec* field, size_t rows, void** data);

// Likewise for one row, with no env axis.
PyObject* shoal_py_make_row(const shoal_array_spec* field, void** data);

int shoal_py_numpy_type(shoal_dtype dtype);

#endif  // SHOAL_PYTHON_RESULTS_H_
