// Fresh NumPy arrays for a call's results, already nested as Python will see them.

#ifndef SHOAL_PYTHON_RESULTS_H_
#define SHOAL_PYTHON_RESULTS_H_

#include "python/binding.h"

#include "engine/step/batch.h"

// The dict keys of one pool's results, made once.
typedef struct shoal_py_keys {
  PyObject* outputs[SHOAL_MAX_OUTPUTS];
  PyObject* elapsed_step;
  PyObject* env_id;
  PyObject* final_obs;
  PyObject* final_info;
  bool obs_is_dict;
  bool has_info;
  bool has_step_only_info;
  PyObject* arrange;  // optional: puts the dict of an observation's arrays in its true form
} shoal_py_keys;

// Fills zeroed keys, or returns false with an exception set. Release them always.
bool shoal_py_make_keys(const shoal_batch* batch, shoal_py_keys* keys);
void shoal_py_release_keys(shoal_py_keys* keys);

// Where the engine is to write.
typedef struct shoal_py_results {
  shoal_timestep timestep;
  void* outputs[SHOAL_MAX_OUTPUTS];
  void* final_outputs[SHOAL_MAX_OUTPUTS];
} shoal_py_results;

typedef struct shoal_py_form {
  size_t rows;
  bool is_step;       // (obs, reward, terminated, truncated, info), or else (obs, info)
  bool is_gymnasium;  // float64 rewards and only the info that VectorEnv needs, or else Pool's form

  // Optional: a tuple of the caller's own arrays, with None for any that is to be new. They are the
  // reward, both flags, and then the parts of the observation.
  PyObject* given;
} shoal_py_form;

// Returns the tuple that the call will return, and points `results` at its arrays.
PyObject* shoal_py_make_results(const shoal_batch* batch, const shoal_py_keys* keys,
                                shoal_py_form form, shoal_py_results* results);

// Returns a tuple with a string for each row of an output that is text.
PyObject* shoal_py_make_strings(PyObject* object);

// Returns an unfilled array with `rows` of `field`, and its memory in `data`.
PyObject* shoal_py_make_array(const shoal_array_spec* field, size_t rows, void** data);

#endif  // SHOAL_PYTHON_RESULTS_H_
