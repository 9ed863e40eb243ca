// NumPy's Generator.standard_normal.

#ifndef SHOAL_BASE_NORMAL_H_
#define SHOAL_BASE_NORMAL_H_

#include "shoal/random.h"

double shoal_random_normal(shoal_random* random);

#endif  // SHOAL_BASE_NORMAL_H_
