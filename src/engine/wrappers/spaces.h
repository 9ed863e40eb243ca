// Gymnasium's spaces, as the leaves of an observation describe them.

#ifndef SHOAL_ENGINE_WRAPPERS_SPACES_H_
#define SHOAL_ENGINE_WRAPPERS_SPACES_H_

#include "engine/wrappers/planner.h"

typedef enum shoal_form { SHOAL_ARRAY, SHOAL_TUPLE, SHOAL_DICT } shoal_form;

// Returns what the observation is at its top, and the number of keys that it has there.
shoal_form shoal_form_of(const shoal_leaf* leaves, size_t count, size_t* num_keys);

// Returns what follows `key` in a leaf's name, or NULL if the leaf is not under that key.
const char* shoal_below_key(const shoal_leaf* leaf, const char* key);

// Puts leaves in the order of their space: a Tuple's by number, and a Dict's sorted by key.
void shoal_sort_leaves(shoal_leaf* leaves, size_t count);

// Returns the dtype of a field's space, which for a discrete one need not be that of its arrays.
shoal_dtype shoal_space_dtype(const shoal_array_spec* field);

// Returns the dtype that NumPy's `result_type` gives for the spaces of some leaves.
shoal_dtype shoal_common_dtype(const shoal_leaf* leaves, size_t count);

#endif  // SHOAL_ENGINE_WRAPPERS_SPACES_H_
