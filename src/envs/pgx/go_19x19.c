// Go on a board of 19 by 19 points. Reference: Pgx's go_19x19.

enum { SIZE = 19 };

#include "envs/pgx/go_env.h"

GO_ENV(.step_nanos = 1300);
