#include "python/loading.h"

#include <dlfcn.h>
#include <string.h>

#include "engine/model/declaration.h"
#include "python/describe.h"

// A copy of a user's env, under its id. Neither it nor its library is ever freed, as compiled
// programs may still use them.
typedef struct loaded_env {
  shoal_env env;
  char id[SHOAL_NAME_BYTES];
} loaded_env;

static const shoal_env* find_env(const char* path) {
  void* library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
  if (!library) return (void*)PyErr_Format(PyExc_OSError, "it could not be loaded: %s", dlerror());
  const uint32_t* abi = dlsym(library, "shoal_env_abi_");
  const shoal_env* env = dlsym(library, "shoal_env_");
  if (abi && (*abi < 1 || *abi > SHOAL_ENV_ABI)) {
    return (void*)PyErr_Format(PyExc_ValueError,
                               "it was built for env ABI %u, but this Shoal knows only up to %d; "
                               "upgrade Shoal, or build it again with this one's headers",
                               *abi, SHOAL_ENV_ABI);
  }
  if (abi && env) return env;
  return (void*)PyErr_Format(PyExc_ValueError, "it has neither SHOAL_ENV nor SHOAL_PLAIN_ENV");
}

PyObject* shoal_py_load_env(PyObject* Py_UNUSED(module), PyObject* arguments) {
  const char* path = NULL;
  const char* id = NULL;
  unsigned code_hash = 0;
  if (!PyArg_ParseTuple(arguments, "yzI", &path, &id, &code_hash)) return NULL;
  const shoal_env* env = find_env(path);
  if (!env) return NULL;
  shoal_error error;
  shoal_status status = shoal_check_env(env, &error);
  if (status) return shoal_py_raise(status, &error);
  if (!id) id = env->name;
  if (!id || strlen(id) >= SHOAL_NAME_BYTES) {
    return PyErr_Format(PyExc_ValueError, "the env needs a .name, of under %d bytes",
                        SHOAL_NAME_BYTES);
  }

  loaded_env* loaded = PyMem_Malloc(sizeof *loaded);
  if (!loaded) return PyErr_NoMemory();
  loaded->env = *env;
  loaded->env.name = memcpy(loaded->id, id, strlen(id) + 1);
  loaded->env.code_hash_ = code_hash;
  PyObject* options = shoal_py_option_names(env, SHOAL_PY_ALL_OPTIONS);
  PyObject* params = options ? shoal_py_option_names(env, SHOAL_PY_PARAMS) : NULL;
  PyObject* texts = params ? shoal_py_option_names(env, SHOAL_PY_TEXTS) : NULL;
  PyObject* ranks = texts ? shoal_py_array_ranks(env) : NULL;
  PyObject* address = ranks ? PyLong_FromVoidPtr(loaded) : NULL;
  return Py_BuildValue("{sN ss si sd sN sN sN sN}", "address", address, "id", id,
                       "max_episode_steps", env->max_episode_steps, "reward_threshold",
                       env->reward_threshold, "option_names", options, "param_names", params,
                       "text_names", texts, "array_ranks", ranks);
}

PyObject* shoal_py_isa_flags(PyObject* Py_UNUSED(module), PyObject* Py_UNUSED(nothing)) {
  shoal_isa isa = SHOAL_BASELINE;
  shoal_error error;
  shoal_status status = shoal_isa_choose(&isa, &error);
  return status ? shoal_py_raise(status, &error) : PyUnicode_FromString(shoal_isa_flags(isa));
}
