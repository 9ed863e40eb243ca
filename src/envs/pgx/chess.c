// Chess. Its turns are in chess_game.h, its rules in chess/. Reference: Pgx's chess.

enum { SIZE = 8, MAX_STEPS = 512 };
#define HAS_SPECIAL_MOVES 1
#define COLOUR_FIELD "color"

// Pgx has the first position's hash as a constant, and draws the keys of all other hashes with JAX.
// The constant fits only if jax_threefry_partitionable is off, and by default that is on.
enum { CAN_REPEAT_START = 0 };

#include "envs/pgx/chess_fields.h"
#include "envs/pgx/chess_observation.h"
#include "envs/pgx/outline.h"

PGX_ENV(.check_set = check_set, .step_nanos = 2500);
