#include "xla/env_keys.h"

#include <inttypes.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>

#include "base/crc.h"
#include "engine/model/options.h"
#include "envs/catalog.h"

enum { RECIPE_BYTES = 4096, NUM_BUCKETS = 256 };

// The items that follow the env's name, and come before its options.
enum { LAYOUT, MODEL, AUTORESET, LIMIT, THREADS, NUM_FIXED };

// Entries are only ever added, so the table takes no lock.
typedef struct entry {
  struct entry* next;
  shoal_pure* pure;
  size_t size;
  char recipe[];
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

// Covers all that a program takes for granted about the env's arrays and the order of its options,
// and the code of a loaded env.
static uint32_t hash_layout(const shoal_batch* batch) {
  const shoal_descriptor* descriptor = &batch->descriptor;
  uint32_t hash = hash_fields(descriptor->version + batch->env->code_hash_, descriptor->columns,
                              descriptor->num_columns);
  hash = hash_fields(hash, descriptor->outputs, descriptor->num_outputs);
  for (size_t i = 0; i < batch->num_options; i++) {
    hash = hash_text(hash, batch->options[i].name);
  }
  return hash_fields(hash, &descriptor->action, 1);
}

__attribute__((format(printf, 2, 3))) static void append(char* recipe, const char* format, ...) {
  size_t used = strlen(recipe);
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(recipe + used, RECIPE_BYTES - used, format, arguments);
  va_end(arguments);
}

static bool is_implied(const char* id, const char* name) {
  const shoal_catalog_entry* listed = id ? shoal_catalog_find(id, NULL) : NULL;
  for (size_t i = 0; i < shoal_catalog_count_implied(listed); i++) {
    if (strcmp(listed->implied[i].name, name) == 0) return true;
  }
  return false;
}

// Text options are left out: they name files, or are covered by the model's hash.
static void write_recipe(const shoal_batch* batch, const shoal_pool_desc* desc, char* recipe) {
  const shoal_pool_spec* spec = &batch->spec;
  append(recipe, "%s;layout=%" PRIu32 ";model=%" PRIu64 ";autoreset=%d;limit=%d;threads=%" PRId64,
         batch->name, hash_layout(batch), batch->descriptor.model_hash, (int)spec->autoreset,
         spec->max_episode_steps, desc->num_threads);
  for (size_t i = 0; i < batch->num_options; i++) {
    const shoal_option_spec* declared = &batch->env->options[i];
    const shoal_option* option = &batch->options[i];
    if (declared->is_text) continue;
    if (shoal_option_is_preset(declared, option) && !is_implied(desc->id, option->name)) continue;
    if (declared->words) {
      append(recipe, ";%s=%s", option->name, declared->words[(size_t)option->number]);
    } else {
      append(recipe, ";%s=%.17g", option->name, option->number);
      if (option->is_pair) append(recipe, ",%.17g", option->second);
    }
  }
}

//------------------------------------------- reading ---------------------------------------------

// Cuts a recipe up in place. Returns how many items follow the name, or 0 if there are too many.
static size_t read_recipe(char* recipe, shoal_option items[NUM_FIXED + SHOAL_MAX_FIELDS]) {
  size_t count = 0;
  for (strsep(&recipe, ";"); recipe; count++) {
    if (count == NUM_FIXED + SHOAL_MAX_FIELDS) return 0;
    char* value = strsep(&recipe, ";");
    shoal_option* item = &items[count];
    *item = (shoal_option){strsep(&value, "=")};
    if (!value) return 0;
    char* end = NULL;
    item->number = strtod(value, &end);
    item->is_pair = *end == ',';
    if (item->is_pair) item->second = strtod(end + 1, &end);
    if (*end) item->text = value;
  }
  return count;
}

static int32_t as_size(shoal_option item) {
  return item.number >= 0 && item.number <= INT32_MAX ? (int32_t)item.number : 0;
}

//-------------------------------------------- table ----------------------------------------------

// Numbers are written and read with a point, whatever the user's locale.
static locale_t enter_plain_locale(void) {
  return uselocale(newlocale(LC_ALL_MASK, "C", (locale_t)0));
}

static void leave_plain_locale(locale_t before) {
  locale_t plain = uselocale(before);
  if (plain != before) freelocale(plain);
}

static _Atomic(entry*)* bucket_of(shoal_bytes recipe) {
  size_t hash = 0;
  for (size_t i = 0; i < recipe.size; i++) hash += recipe.data[i] * (2 * i + 1);
  return &buckets[hash % NUM_BUCKETS];
}

static entry* look_up(shoal_bytes recipe) {
  entry* found = atomic_load(bucket_of(recipe));
  while (found &&
         (found->size != recipe.size || memcmp(found->recipe, recipe.data, recipe.size) != 0)) {
    found = found->next;
  }
  return found;
}

shoal_status shoal_env_key_add(const shoal_pool_desc* desc, shoal_pure** pure, const char** recipe,
                               shoal_error* error) {
  shoal_pure* opened = NULL;
  shoal_status status = shoal_pure_open(desc, &opened, error);
  if (status) return status;
  char text[RECIPE_BYTES] = "";
  locale_t locale = enter_plain_locale();
  write_recipe(&opened->batch, desc, text);
  leave_plain_locale(locale);

  // two threads may both add one recipe, and either entry then serves
  shoal_bytes key = {(const uint8_t*)text, strlen(text)};
  entry* found = look_up(key);
  entry* added = found ? NULL : malloc(sizeof *added + key.size + 1);
  if (added) {
    *added = (entry){atomic_load(bucket_of(key)), opened, key.size};
    memcpy(added->recipe, text, key.size + 1);
    while (!atomic_compare_exchange_weak(bucket_of(key), &added->next, added)) continue;
    found = added;
  } else {
    shoal_pure_close(opened);
  }
  if (!found) return shoal_fail(error, SHOAL_NO_MEMORY, "out of memory for an env");
  *pure = found->pure;
  *recipe = found->recipe;
  return SHOAL_OK;
}

// Succeeds if the recipe was one that needs nothing else.
static shoal_status follow(char* recipe, shoal_error* error) {
  shoal_option items[NUM_FIXED + SHOAL_MAX_FIELDS];
  locale_t locale = enter_plain_locale();
  size_t count = read_recipe(recipe, items);
  leave_plain_locale(locale);
  if (count < NUM_FIXED || items[MODEL].number != 0) return SHOAL_BAD_VALUE;

  shoal_pool_desc desc = {recipe,
                          .num_threads = as_size(items[THREADS]),
                          .max_episode_steps = as_size(items[LIMIT]),
                          .autoreset = (shoal_autoreset)as_size(items[AUTORESET]),
                          .options = items + NUM_FIXED,
                          .num_options = count - NUM_FIXED};
  shoal_pure* pure = NULL;
  const char* own_recipe = NULL;
  return shoal_env_key_add(&desc, &pure, &own_recipe, error);
}

static shoal_status open_recipe(shoal_bytes recipe, shoal_error* error) {
  char text[RECIPE_BYTES] = "";
  int length = recipe.size < RECIPE_BYTES ? (int)recipe.size : 0;
  append(text, "%.*s", length, recipe.data);
  shoal_status status = follow(text, error);
  if (status == SHOAL_NO_MEMORY) return status;
  if (!status) {
    return shoal_fail(error, SHOAL_BAD_STATE,
                      "this program was traced by a version of Shoal that lays out the state of "
                      "%.100s differently; trace it again, and carry state over in a snapshot",
                      text);
  }
  return shoal_fail(error, SHOAL_BAD_STATE,
                    "this program's env needs a ROM, a model or code of its own, so this process "
                    "must make it first, with shoal.jax.make and the same options and version of "
                    "Shoal: %.*s",
                    length, recipe.data);
}

shoal_status shoal_env_key_find(shoal_bytes recipe, shoal_pure** pure, shoal_error* error) {
  entry* found = look_up(recipe);
  if (!found) {
    // the error stands only if that did not add this very recipe
    shoal_status status = open_recipe(recipe, error);
    found = look_up(recipe);
    if (!found) return status;
  }
  *pure = found->pure;
  return SHOAL_OK;
}
