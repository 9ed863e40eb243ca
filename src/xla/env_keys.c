#include "xla/env_keys.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/crc.h"
#include "engine/model/options.h"
#include "engine/wrappers/wrappers.h"
#include "envs/catalog.h"
#include "xla/option_text.h"

enum { KEY_BYTES = SHOAL_TEXT_BYTES, DIGEST_DIGITS = 32, NUM_BUCKETS = 256, MOST_ITEMS = 256 };

// The items that follow the env's name, and come before its options.
enum { LAYOUT, MODEL, AUTORESET, LIMIT, THREADS, NUM_FIXED };

// An entry in the table of open envs. Entries are only ever added, so the table needs no lock.
typedef struct entry {
  struct entry* next;
  shoal_pure* pure;
  size_t size;
  char env_key[];
} entry;

static _Atomic(entry*) buckets[NUM_BUCKETS];

//------------------------------------------- writing ---------------------------------------------

static uint32_t hash_text(uint32_t hash, const char* text) {
  return shoal_crc32(hash, text, strlen(text) + 1);
}

static uint32_t hash_fields(uint32_t hash, const shoal_array_spec* fields, size_t count) {
  for (const shoal_array_spec* field = fields; field < fields + count; field++) {
    hash = shoal_crc32(hash_text(hash, field->name), &field->dtype, sizeof field->dtype);
    // exported programs hold hashes in which a shape was padded to SHOAL_MAX_RANK axes
    int axes = shoal_array_rank(field) > SHOAL_MAX_RANK ? shoal_array_rank(field) : SHOAL_MAX_RANK;
    hash = shoal_crc32(hash, field->shape, (size_t)axes * sizeof *field->shape);
    for (const shoal_part* part = field->parts; part && part->name; part++) {
      hash = shoal_crc32(hash_text(hash, part->name), &part->offset, sizeof part->offset);
    }
  }
  return hash;
}

// Returns a hash of all that a program assumes: the env's arrays, the order of its options, and a
// loaded env's code.
static uint32_t hash_layout(const shoal_batch* batch) {
  const shoal_descriptor* descriptor = &batch->descriptor;
  uint32_t hash = hash_fields(descriptor->version + batch->env->code_hash_, descriptor->columns,
                              descriptor->num_columns);
  hash = hash_fields(hash, descriptor->outputs, descriptor->num_outputs);
  if (descriptor->num_players)
    hash = hash_fields(hash, &batch->table.step_columns[SHOAL_REWARD], 1);
  // older programs lack the options that were added since, and their keys imply the defaults
  for (size_t i = 0; i < batch->num_options; i++) {
    if (!batch->env->options[i].is_added_) hash = hash_text(hash, batch->options[i].name);
  }
  return hash_fields(hash, &descriptor->action, 1);
}

static bool is_implied(const char* id, const char* name) {
  const shoal_catalog_entry* listed = id ? shoal_catalog_find(id, NULL) : NULL;
  for (size_t i = 0; i < shoal_catalog_count_implied(listed); i++) {
    if (strcmp(listed->implied[i].name, name) == 0) return true;
  }
  return false;
}

// Writes a batch's key. Text options are left out, as the digest covers them.
static void write_key(const shoal_batch* batch, const shoal_pool_desc* desc, char* env_key) {
  const shoal_pool_spec* spec = &batch->spec;
  shoal_text_append(
      env_key, "%s;layout=%" PRIu32 ";model=%" PRIu64 ";autoreset=%d;limit=%d;threads=%" PRId64,
      batch->name, hash_layout(batch), batch->descriptor.model_hash, (int)spec->autoreset,
      spec->max_episode_steps, desc->num_threads);
  for (size_t i = 0; i < batch->num_options; i++) {
    const shoal_option_spec* declared = &batch->env->options[i];
    const shoal_option* option = &batch->options[i];
    if (declared->is_text) continue;
    if (shoal_option_is_preset(declared, option) && !is_implied(desc->id, option->name)) continue;
    shoal_text_append_resolved(env_key, declared, option);
  }
  for (size_t i = 0; i < batch->descriptor.num_array_params; i++) {
    const shoal_array_spec* field = &batch->descriptor.array_params[i];
    if (!batch->arrays[i].values) continue;
    shoal_text_append_given(env_key, &(shoal_option){field->name, .list = batch->arrays[i].values,
                                                     .length = shoal_array_elements(field)});
  }
  for (size_t i = 0; i < desc->num_wrapper_options_; i++) {
    shoal_text_append_given(env_key, &desc->wrappers_[i]);
  }
  if (desc->digest_ && *desc->digest_) shoal_text_append(env_key, "#%s", desc->digest_);
}

//-------------------------------------------- table ----------------------------------------------

size_t shoal_env_key_size_without_digest(const char* env_key) {
  const char* last_item = strrchr(env_key, ';');
  const char* mark = last_item ? strrchr(last_item, '#') : NULL;
  return mark && strlen(mark) == 1 + DIGEST_DIGITS ? (size_t)(mark - env_key) : strlen(env_key);
}

// Returns a key's bucket, which does not depend on its digest.
static _Atomic(entry*)* bucket_of(shoal_bytes env_key) {
  size_t hash = 0;
  for (size_t i = 0; i < env_key.size && env_key.data[i] != '#'; i++) {
    hash += env_key.data[i] * (2 * i + 1);
  }
  return &buckets[hash % NUM_BUCKETS];
}

static entry* look_up(shoal_bytes env_key) {
  entry* found = atomic_load(bucket_of(env_key));
  while (found &&
         (found->size != env_key.size || memcmp(found->env_key, env_key.data, env_key.size) != 0)) {
    found = found->next;
  }
  return found;
}

// Finds the env of a key that lacks its digest, or NULL. Fails if several models fit it.
static shoal_status look_up_without_digest(shoal_bytes env_key, entry** found, shoal_error* error) {
  for (entry* each = atomic_load(bucket_of(env_key)); each; each = each->next) {
    if (shoal_env_key_size_without_digest(each->env_key) != env_key.size ||
        memcmp(each->env_key, env_key.data, env_key.size) != 0) {
      continue;
    }
    if (*found && strcmp((*found)->env_key, each->env_key) != 0) {
      return shoal_fail(error, SHOAL_BAD_STATE,
                        "this program is from Shoal 0.1.0, and cannot tell apart the models of "
                        "%.100s that this process has made; make only its own, or trace it again",
                        each->pure->batch.name);
    }
    *found = each;
  }
  return SHOAL_OK;
}

shoal_status shoal_env_key_add(const shoal_pool_desc* desc, shoal_pure** pure, const char** env_key,
                               shoal_error* error) {
  shoal_pure* opened = NULL;
  shoal_status status = shoal_pure_open(desc, &opened, error);
  if (status) return status;
  char text[KEY_BYTES] = "";
  write_key(&opened->batch, desc, text);
  if (strlen(text) == KEY_BYTES - 1) {
    shoal_pure_close(opened);
    return shoal_fail(error, SHOAL_BAD_VALUE,
                      "a pure env's options, with their names, must fit in %d bytes", KEY_BYTES);
  }

  // two threads may both add one key, and either entry then serves
  shoal_bytes key = {(const uint8_t*)text, strlen(text)};
  entry* found = look_up(key);
  entry* added = found ? NULL : malloc(sizeof *added + key.size + 1);
  if (added) {
    *added = (entry){atomic_load(bucket_of(key)), opened, key.size};
    memcpy(added->env_key, text, key.size + 1);
    while (!atomic_compare_exchange_weak(bucket_of(key), &added->next, added)) continue;
    found = added;
  } else {
    shoal_pure_close(opened);
  }
  if (!found) return shoal_fail(error, SHOAL_NO_MEMORY, "out of memory for an env");
  *pure = found->pure;
  *env_key = found->env_key;
  return SHOAL_OK;
}

static int32_t as_size(shoal_option item) {
  return item.number >= 0 && item.number <= INT32_MAX ? (int32_t)item.number : 0;
}

// Opens and adds the env that a key describes, if that needs no file.
static shoal_status open_from_key(char* env_key, shoal_error* error) {
  bool has_digest = shoal_env_key_size_without_digest(env_key) != strlen(env_key);
  shoal_option items[MOST_ITEMS];
  size_t count = shoal_text_split(env_key, items, sizeof items / sizeof *items);
  if (count < NUM_FIXED || has_digest) return SHOAL_BAD_VALUE;
  size_t end = NUM_FIXED;  // of the env's own options
  while (end < count && strcmp(items[end].name, SHOAL_WRAPPER_OPTION) != 0) end++;

  shoal_pool_desc desc = {env_key,
                          .num_threads = as_size(items[THREADS]),
                          .max_episode_steps = as_size(items[LIMIT]),
                          .autoreset = (shoal_autoreset)as_size(items[AUTORESET]),
                          .options = items + NUM_FIXED,
                          .num_options = end - NUM_FIXED,
                          .wrappers_ = items + end,
                          .num_wrapper_options_ = count - end};
  shoal_pure* pure = NULL;
  const char* own_key = NULL;
  shoal_status status = shoal_env_key_add(&desc, &pure, &own_key, error);
  if (!pure) return status;

  // a key from before digests tells of a text option only by its model
  return (double)pure->batch.descriptor.model_hash == items[MODEL].number ? SHOAL_OK
                                                                          : SHOAL_BAD_VALUE;
}

// Tries to open the env of an unknown key. It always returns an error, which explains why the key
// may still be unknown.
static shoal_status open_unknown(shoal_bytes env_key, shoal_error* error) {
  char text[KEY_BYTES] = "";
  int length = env_key.size < KEY_BYTES ? (int)env_key.size : 0;
  shoal_text_append(text, "%.*s", length, env_key.data);
  shoal_status status = open_from_key(text, error);
  if (status == SHOAL_NO_MEMORY) return status;
  if (!status) {
    return shoal_fail(error, SHOAL_BAD_STATE,
                      "this program was traced by a version of Shoal that lays out the state of "
                      "%.100s differently; trace it again, and carry state over in a snapshot",
                      text);
  }
  return shoal_fail(
      error, SHOAL_BAD_STATE,
      "this program's env needs a ROM, a model, arrays or code of its own, so this process "
      "must make it first, with shoal.jax.make and the same options and version of "
      "Shoal: %.*s",
      length, env_key.data);
}

shoal_status shoal_env_key_find(shoal_bytes env_key, shoal_pure** pure, shoal_error* error) {
  entry* found = look_up(env_key);
  if (!found && look_up_without_digest(env_key, &found, error)) return SHOAL_BAD_STATE;
  if (!found) {
    // the error stands only if that did not add this very key
    shoal_status status = open_unknown(env_key, error);
    found = look_up(env_key);
    if (!found) return status;
  }
  *pure = found->pure;
  return SHOAL_OK;
}
