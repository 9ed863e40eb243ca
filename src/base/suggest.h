// Error messages for misspelt names, which suggest the nearest valid ones.

#ifndef SHOAL_BASE_SUGGEST_H_
#define SHOAL_BASE_SUGGEST_H_

#include "shoal/types.h"

// Returns the name at `index` in `list`, or NULL past the last.
typedef const char* shoal_name_at(const void* list, size_t index);

// Fails with "unknown <kind> '<name>'", followed by the nearest names in the list.
shoal_status shoal_fail_unknown(shoal_error* error, const char* kind, const char* name,
                                shoal_name_at* name_at, const void* list);

#endif  // SHOAL_BASE_SUGGEST_H_
