#include "engine/wrappers/spaces.h"

#include <stdlib.h>
#include <string.h>

//-------------------------------------------- trees ----------------------------------------------

static size_t key_length(const char* key) {
  return strcspn(key, "/");
}

// Returns whether two names are equal up to the end of the key that starts at `depth`.
static bool have_same_key(const char* one, const char* other, size_t depth) {
  size_t length = key_length(one + depth);
  return strncmp(one, other, depth + length) == 0 && key_length(other + depth) == length;
}

// Returns the number that a key spells as Python would, or SIZE_MAX.
static size_t number_of(const char* key) {
  size_t length = key_length(key);
  bool is_number = length && strspn(key, "0123456789") == length && (*key != '0' || length == 1);
  return is_number ? strtoul(key, NULL, 10) : SIZE_MAX;
}

// Counts the keys that follow the first `depth` characters of `name`, and returns whether they are
// those of a Tuple.
static bool count_keys(const shoal_leaf* leaves, size_t count, const char* name, size_t depth,
                       size_t* num_keys) {
  size_t greatest = 0;
  *num_keys = 0;
  for (size_t i = 0; i < count; i++) {
    const char* own = leaves[i].spec.name;
    if (strncmp(own, name, depth) != 0) continue;
    size_t first = 0;
    while (!have_same_key(own, leaves[first].spec.name, depth)) first++;
    *num_keys += first == i;
    if (number_of(own + depth) > greatest) greatest = number_of(own + depth);
  }
  return greatest == *num_keys - 1;
}

shoal_form shoal_form_of(const shoal_leaf* leaves, size_t count, size_t* num_keys) {
  if (count_keys(leaves, count, "", 0, num_keys)) return SHOAL_TUPLE;
  return count == 1 && strcmp(leaves->spec.name, "obs") == 0 ? SHOAL_ARRAY : SHOAL_DICT;
}

const char* shoal_below_key(const shoal_leaf* leaf, const char* key) {
  const char* name = leaf->spec.name;
  size_t length = key_length(name);
  return strlen(key) == length && strncmp(name, key, length) == 0 ? name + length : NULL;
}

static bool comes_before(const shoal_leaf* leaves, size_t count, const char* one,
                         const char* other) {
  size_t depth = 0;
  while (have_same_key(one, other, depth)) {
    depth += key_length(one + depth);
    if (!one[depth] || !other[depth]) return false;  // they make no tree, which Python reports
    depth++;
  }
  size_t num_keys = 0;
  if (count_keys(leaves, count, one, depth, &num_keys)) {
    return number_of(one + depth) < number_of(other + depth);
  }
  size_t lengths[] = {key_length(one + depth), key_length(other + depth)};
  int order = memcmp(one + depth, other + depth, lengths[lengths[0] > lengths[1]]);
  return order ? order < 0 : lengths[0] < lengths[1];
}

void shoal_sort_leaves(shoal_leaf* leaves, size_t count) {
  size_t num_kept = 0;
  while (num_kept < count && leaves[num_kept].spec.keeps_order) num_kept++;
  for (size_t end = 1; num_kept < count && end < count; end++) {
    for (size_t i = end;
         i && comes_before(leaves, count, leaves[i].spec.name, leaves[i - 1].spec.name); i--) {
      shoal_leaf earlier = leaves[i - 1];
      leaves[i - 1] = leaves[i];
      leaves[i] = earlier;
    }
  }
}

//-------------------------------------------- dtypes ---------------------------------------------

shoal_dtype shoal_space_dtype(const shoal_array_spec* field) {
  if (field->is_binary) return SHOAL_INT8;
  return field->choices && !field->is_converted ? SHOAL_INT64 : field->dtype;
}

static bool holds_all_of(shoal_dtype wide, shoal_dtype dtype) {
  if (wide == SHOAL_FLOAT32) return dtype == wide || shoal_dtype_size(dtype) <= sizeof(int16_t);
  shoal_bounds outer = shoal_dtype_bounds(wide);
  shoal_bounds inner = shoal_dtype_bounds(dtype);
  return outer.low <= inner.low && outer.high >= inner.high;
}

shoal_dtype shoal_common_dtype(const shoal_leaf* leaves, size_t count) {
  // shoal_dtype lists bool, the integers from the narrowest, and then float32
  for (shoal_dtype wide = SHOAL_BOOL; wide < SHOAL_FLOAT64; wide++) {
    size_t held = 0;
    while (held < count && holds_all_of(wide, shoal_space_dtype(&leaves[held].spec))) held++;
    if (held == count) return wide;
  }
  return SHOAL_FLOAT64;
}
