// Go on a board of 9 by 9 points. Reference: Pgx's go_9x9.

enum { SIZE = 9 };

#include "envs/pgx/go_env.h"

GO_ENV(.step_nanos = 350);
