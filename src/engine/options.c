#include "engine/options.h"

#include <math.h>
#include <string.h>

#include "base/suggest.h"

static const char* name_at(const void* declared, size_t index) {
  return index < SHOAL_MAX_FIELDS ? ((const shoal_option_spec*)declared)[index].name : NULL;
}

static shoal_status check_value(const char* kind, const shoal_option_spec* spec, double value,
                                shoal_error* error) {
  const char* number = spec->whole ? "a whole number" : "a finite number";
  if (!isfinite(value) || (spec->whole && value != floor(value))) {
    return shoal_fail(error, SHOAL_BAD_VALUE, "%s %s must be %s, not %g", kind, spec->name, number,
                      value);
  }
  if ((spec->low != 0 || spec->high != 0) && (value < spec->low || value > spec->high)) {
    return shoal_fail(error, SHOAL_BAD_VALUE, "%s %s must be from %g to %g, not %g", kind,
                      spec->name, spec->low, spec->high, value);
  }
  return SHOAL_OK;
}

shoal_status shoal_options_resolve(const char* kind, const shoal_option_spec* declared,
                                   const shoal_option* given, size_t num_given,
                                   shoal_option resolved[SHOAL_MAX_FIELDS], shoal_error* error) {
  if (num_given && !given) return shoal_fail(error, SHOAL_BAD_VALUE, "the %ss are NULL", kind);
  for (size_t i = 0; name_at(declared, i); i++) {
    resolved[i] = (shoal_option){declared[i].name, declared[i].preset};
  }

  for (size_t g = 0; g < num_given; g++) {
    const char* name = given[g].name ? given[g].name : "";
    size_t i = 0;
    while (name_at(declared, i) && strcmp(declared[i].name, name) != 0) i++;
    if (!name_at(declared, i)) return shoal_fail_unknown(error, kind, name, name_at, declared);

    shoal_status status = check_value(kind, &declared[i], given[g].number, error);
    if (status) return status;
    resolved[i].number = given[g].number;
  }
  return SHOAL_OK;
}
