// The ids of Pgx's games. Each ends by its own rules, so none has a time limit.

#include "envs/family.h"

SHOAL_DECLARE_VARIANTS(shoal_env, shoal_pgx_animal_shogi);
SHOAL_DECLARE_VARIANTS(shoal_env, shoal_pgx_backgammon);
SHOAL_DECLARE_VARIANTS(shoal_env, shoal_pgx_chess);
SHOAL_DECLARE_VARIANTS(shoal_env, shoal_pgx_connect_four);
SHOAL_DECLARE_VARIANTS(shoal_env, shoal_pgx_gardner_chess);
SHOAL_DECLARE_VARIANTS(shoal_env, shoal_pgx_go_19x19);
SHOAL_DECLARE_VARIANTS(shoal_env, shoal_pgx_go_9x9);
SHOAL_DECLARE_VARIANTS(shoal_env, shoal_pgx_hex);
SHOAL_DECLARE_VARIANTS(shoal_env, shoal_pgx_kuhn_poker);
SHOAL_DECLARE_VARIANTS(shoal_env, shoal_pgx_leduc_holdem);
SHOAL_DECLARE_VARIANTS(shoal_env, shoal_pgx_othello);
SHOAL_DECLARE_VARIANTS(shoal_env, shoal_pgx_play2048);
SHOAL_DECLARE_VARIANTS(shoal_env, shoal_pgx_shogi);
SHOAL_DECLARE_VARIANTS(shoal_env, shoal_pgx_tic_tac_toe);

static const shoal_catalog_entry ids[] = {
    {{"pgx/2048", "pgx", 0, NAN}, SHOAL_VARIANTS(shoal_pgx_play2048)},
    {{"pgx/animal_shogi", "pgx", 0, NAN}, SHOAL_VARIANTS(shoal_pgx_animal_shogi)},
    {{"pgx/backgammon", "pgx", 0, NAN}, SHOAL_VARIANTS(shoal_pgx_backgammon)},
    {{"pgx/chess", "pgx", 0, NAN}, SHOAL_VARIANTS(shoal_pgx_chess)},
    {{"pgx/connect_four", "pgx", 0, NAN}, SHOAL_VARIANTS(shoal_pgx_connect_four)},
    {{"pgx/gardner_chess", "pgx", 0, NAN}, SHOAL_VARIANTS(shoal_pgx_gardner_chess)},
    {{"pgx/go_19x19", "pgx", 0, NAN}, SHOAL_VARIANTS(shoal_pgx_go_19x19)},
    {{"pgx/go_9x9", "pgx", 0, NAN}, SHOAL_VARIANTS(shoal_pgx_go_9x9)},
    {{"pgx/hex", "pgx", 0, NAN}, SHOAL_VARIANTS(shoal_pgx_hex)},
    {{"pgx/kuhn_poker", "pgx", 0, NAN}, SHOAL_VARIANTS(shoal_pgx_kuhn_poker)},
    {{"pgx/leduc_holdem", "pgx", 0, NAN}, SHOAL_VARIANTS(shoal_pgx_leduc_holdem)},
    {{"pgx/othello", "pgx", 0, NAN}, SHOAL_VARIANTS(shoal_pgx_othello)},
    {{"pgx/shogi", "pgx", 0, NAN}, SHOAL_VARIANTS(shoal_pgx_shogi)},
    {{"pgx/tic_tac_toe", "pgx", 0, NAN}, SHOAL_VARIANTS(shoal_pgx_tic_tac_toe)},
    {{NULL}}};

SHOAL_FAMILY(pgx) {
  return ids;
}
