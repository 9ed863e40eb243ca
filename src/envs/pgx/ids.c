// The ids of Pgx's games. Each ends by its own rules, so none has a time limit.

#include "envs/family.h"

SHOAL_DECLARE_VARIANTS(shoal_env, shoal_pgx_connect_four);
SHOAL_DECLARE_VARIANTS(shoal_env, shoal_pgx_go_19x19);
SHOAL_DECLARE_VARIANTS(shoal_env, shoal_pgx_go_9x9);
SHOAL_DECLARE_VARIANTS(shoal_env, shoal_pgx_hex);
SHOAL_DECLARE_VARIANTS(shoal_env, shoal_pgx_othello);
SHOAL_DECLARE_VARIANTS(shoal_env, shoal_pgx_tic_tac_toe);

static const shoal_catalog_entry ids[] = {
    {{"pgx/connect_four", "pgx", 0, NAN}, SHOAL_VARIANTS(shoal_pgx_connect_four)},
    {{"pgx/go_19x19", "pgx", 0, NAN}, SHOAL_VARIANTS(shoal_pgx_go_19x19)},
    {{"pgx/go_9x9", "pgx", 0, NAN}, SHOAL_VARIANTS(shoal_pgx_go_9x9)},
    {{"pgx/hex", "pgx", 0, NAN}, SHOAL_VARIANTS(shoal_pgx_hex)},
    {{"pgx/othello", "pgx", 0, NAN}, SHOAL_VARIANTS(shoal_pgx_othello)},
    {{"pgx/tic_tac_toe", "pgx", 0, NAN}, SHOAL_VARIANTS(shoal_pgx_tic_tac_toe)},
    {{NULL}}};

SHOAL_FAMILY(pgx) {
  return ids;
}
