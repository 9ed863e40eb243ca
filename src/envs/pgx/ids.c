// The ids of Pgx's games. Each ends by its own rules, so none has a time limit.

#include "envs/family.h"

SHOAL_DECLARE_VARIANTS(shoal_env, shoal_pgx_animal_shogi);
SHOAL_DECLARE_VARIANTS(shoal_env, shoal_pgx_connect_four);
SHOAL_DECLARE_VARIANTS(shoal_env, shoal_pgx_shogi);
SHOAL_DECLARE_VARIANTS(shoal_env, shoal_pgx_tic_tac_toe);

static const shoal_catalog_entry ids[] = {
    {{"pgx/animal_shogi", "pgx", 0, NAN}, SHOAL_VARIANTS(shoal_pgx_animal_shogi)},
    {{"pgx/connect_four", "pgx", 0, NAN}, SHOAL_VARIANTS(shoal_pgx_connect_four)},
    {{"pgx/shogi", "pgx", 0, NAN}, SHOAL_VARIANTS(shoal_pgx_shogi)},
    {{"pgx/tic_tac_toe", "pgx", 0, NAN}, SHOAL_VARIANTS(shoal_pgx_tic_tac_toe)},
    {{NULL}}};

SHOAL_FAMILY(pgx) {
  return ids;
}
