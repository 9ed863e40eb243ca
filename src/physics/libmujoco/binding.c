// The parser of Python's description of MuJoCo, and the lookup of arrays by their offsets.

#include "physics/libmujoco/binding.h"

#include <stdlib.h>
#include <string.h>

#include "base/system.h"

typedef struct reader {
  const char* text;
  const char* missing;  // the key of the last item that was absent or of the wrong size
} reader;

bool shoal_mujoco_item(const char* description, const char* name, int64_t numbers[3]) {
  char key[64];
  (void)snprintf(key, sizeof key, " %s=", name);
  char* next = strstr(description, key);
  if (next) next += strlen(key) - 1;
  for (int i = 0; i < 3; i++)
    numbers[i] = next && *next && *next != ' ' ? strtoll(next + 1, &next, 10) : 0;
  return next != NULL;
}

static void read_in_parts(const char* description, const char* prefix, const char* name,
                          int64_t numbers[3]) {
  char key[48];
  (void)snprintf(key, sizeof key, "%s%s", prefix, name);
  shoal_mujoco_item(description, key, numbers);
}

int64_t shoal_mujoco_number(const char* description, const char* prefix, const char* name) {
  int64_t numbers[3];
  read_in_parts(description, prefix, name, numbers);
  return numbers[0];
}

void shoal_mujoco_reals(const char* description, const char* prefix, const char* name,
                        double reals[3]) {
  int64_t numbers[3];
  read_in_parts(description, prefix, name, numbers);
  memcpy(reals, numbers, sizeof numbers);
}

bool shoal_mujoco_find_extent(const char* description, const char* item, mj_extent* extent) {
  int64_t numbers[3];
  bool is_there = shoal_mujoco_item(description, item, numbers);
  *extent = (mj_extent){numbers[0], (size_t)numbers[1], (size_t)numbers[2]};
  return is_there;
}

static int64_t read_number(reader* self, const char* name) {
  int64_t numbers[3];
  if (!shoal_mujoco_item(self->text, name, numbers)) self->missing = name;
  return numbers[0];
}

// Reads a pointer or a double, either of which is written as the integer with the same 64 bits.
static void read_bits(reader* self, const char* name, void* member) {
  int64_t bits = read_number(self, name);
  memcpy(member, &bits, sizeof bits);
}

static mj_extent read_extent(reader* self, const char* name, size_t item_bytes) {
  mj_extent extent;
  if (!shoal_mujoco_find_extent(self->text, name, &extent) || extent.item_bytes != item_bytes)
    self->missing = name;
  return extent;
}

static void read_callbacks(reader* self, mj_callbacks* callbacks) {
#define READ_CALLBACK(name) read_bits(self, "mjcb_" #name, &callbacks->name);
  MUJOCO_PROXIED_CALLBACKS(READ_CALLBACK)
  READ_CALLBACK(contactfilter)
}

static void read_library(reader* self, mj_binding* mj) {
#define READ_FUNCTION(Result, name, parameters) read_bits(self, "mj_" #name, &mj->name);
#define READ_STAGE(name) read_bits(self, "mj_" #name, &mj->name);
#define READ_ENUM(name) mj->name = (int)read_number(self, "mj" #name);
  MUJOCO_FUNCTIONS(READ_FUNCTION)
  MUJOCO_STAGES(READ_STAGE)
  MUJOCO_ENUMS(READ_ENUM)
  read_callbacks(self, &mj->callbacks);
  mj->fuses_dots = read_number(self, "fuses_dots") != 0;

  // Prefer the log hook of MuJoCo 3.10. A second reader keeps its absence from being an error.
  reader newer = {self->text};
  read_bits(&newer, "_mjPRIVATE_setTlsLogHandler", &mj->swap_log_handler);
  if (!newer.missing) return;
  read_bits(self, "_mjPRIVATE__get_tls_error_fn", &mj->get_handlers[0]);
  read_bits(self, "_mjPRIVATE__get_tls_warning_fn", &mj->get_handlers[1]);
  read_bits(self, "_mjPRIVATE__set_tls_error_fn", &mj->set_handlers[0]);
  read_bits(self, "_mjPRIVATE__set_tls_warning_fn", &mj->set_handlers[1]);
}

static void read_model(reader* self, mj_binding* mj) {
#define READ_MODEL_ARRAY(Type, name) \
  mj->extents.name = read_extent(self, "model." #name, sizeof(Type));
#define READ_DATA_ARRAY(Type, name) \
  mj->extents.name = read_extent(self, "data." #name, sizeof(Type));
  MUJOCO_MODEL_ARRAYS(READ_MODEL_ARRAY)
  MUJOCO_DATA_ARRAYS(READ_DATA_ARRAY)
  read_bits(self, "model", &mj->original);
  read_bits(self, "opt.timestep", &mj->timestep);
  mj->model_anchor = (size_t)read_number(self, "model_anchor");
  mj->data_anchor = (size_t)read_number(self, "data_anchor");
  mj->disabled_at = (size_t)read_number(self, "disabled_at");
  mj->contacts_at = (size_t)read_number(self, "contacts_at");
  mj->gravity_at = (size_t)read_number(self, "gravity_at");
  mj->time_at = (size_t)read_number(self, "time_at");
  mj->state_parts = (int)read_number(self, "state_parts");
  mj->state_size = (size_t)read_number(self, "state_size");
  mj->hash = (uint32_t)read_number(self, "hash");
}

static shoal_status check_complete(const reader* self, shoal_error* error) {
  if (!self->missing) return SHOAL_OK;
  return shoal_fail(
      error, SHOAL_BAD_STATE,
      "this version of MuJoCo is not supported: its %s is missing or of another type. "
      "Upgrade Shoal, or install an older mujoco",
      self->missing);
}

shoal_status shoal_mujoco_bind(const char* description, mj_binding* mj, shoal_error* error) {
  if (!description) {
    return shoal_fail(
        error, SHOAL_BAD_VALUE,
        "MuJoCo's envs must be made from Python, which finds the library and the model");
  }
  reader self = {description};
  read_library(&self, mj);
  read_model(&self, mj);
  return check_complete(&self, error);
}

shoal_status shoal_mujoco_bind_callbacks(const char* description, mj_callbacks* callbacks,
                                         shoal_error* error) {
  reader self = {description};
  read_callbacks(&self, callbacks);
  return check_complete(&self, error);
}

const mj_extent* shoal_mujoco_extent(const mj_binding* mj, const char* name) {
#define FIND_EXTENT(Type, own) \
  if (strcmp(name, #own) == 0) return &mj->extents.own;
  MUJOCO_MODEL_ARRAYS(FIND_EXTENT)
  return NULL;
}

// Returns the first array of an mjModel or an mjData, from which the others' offsets count.
static char* first_array(const void* owner, size_t anchor) {
  return *(char* const*)((const char*)owner + anchor);
}

void shoal_mujoco_find_arrays(const mj_binding* mj, mj_model* model, mj_data* data,
                              mj_arrays* arrays) {
#define FIND_ARRAY(Type, name) arrays->name = (void*)(first + mj->extents.name.offset);
  char* first = first_array(model, mj->model_anchor);
  MUJOCO_MODEL_ARRAYS(FIND_ARRAY)
  first = first_array(data, mj->data_anchor);
  MUJOCO_INPUT_ARRAYS(FIND_ARRAY)
#define FIND_DERIVED(Type, name) \
  arrays->derived[MJ_##name] = (void*)(first + mj->extents.name.offset);
  MUJOCO_DERIVED_ARRAYS(FIND_DERIVED)
  arrays->gravity = (double*)((char*)model + mj->gravity_at);
  arrays->disableflags = (int*)((char*)model + mj->disabled_at);
  arrays->num_contacts = (int*)((char*)data + mj->contacts_at);
  arrays->time = (double*)((char*)data + mj->time_at);
}

void* shoal_mujoco_model_array(const mj_binding* mj, const mj_model* model, mj_extent extent) {
  return first_array(model, mj->model_anchor) + extent.offset;
}

void* shoal_mujoco_data_array(const mj_binding* mj, const mj_data* data, mj_extent extent) {
  return first_array(data, mj->data_anchor) + extent.offset;
}

void shoal_mujoco_drop_textures(const mj_binding* mj, mj_model* model) {
  shoal_forget_pages(shoal_mujoco_model_array(mj, model, mj->extents.tex_data),
                     mj->extents.tex_data.count);
}
