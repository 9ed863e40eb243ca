// The checks that what an env says of itself makes sense.

#ifndef SHOAL_ENGINE_MODEL_DECLARATION_H_
#define SHOAL_ENGINE_MODEL_DECLARATION_H_

#include "shoal/env.h"

// Checks all but the layout, which may change when the env opens.
shoal_status shoal_check_env(const shoal_env* env, shoal_error* error);

// Checks an opened env's layout, and fills in what follows from it: `choices` wherever the values
// are choices, and the one action of several fields. `allocated` is then for the caller to free.
shoal_status shoal_validate_layout(const shoal_env* env, shoal_layout* layout, int32_t** allocated,
                                   shoal_error* error);

#endif  // SHOAL_ENGINE_MODEL_DECLARATION_H_
