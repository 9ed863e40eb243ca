// Gardner's chess, on five by five squares. It shares chess_game.h and the rules in chess/.
// Reference: Pgx's gardner_chess.

enum { SIZE = 5, MAX_STEPS = 256, CAN_REPEAT_START = 1 };
#define HAS_SPECIAL_MOVES 0
#define COLOUR_FIELD "turn"

#include "envs/pgx/chess_fields.h"
#include "envs/pgx/chess_observation.h"
#include "envs/pgx/outline.h"

PGX_ENV(.check_set = check_set, .step_nanos = 1000);
