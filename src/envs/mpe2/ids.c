// The ids of MPE2's tasks, which are the names of its modules.

#include "envs/family.h"

extern const shoal_env shoal_mpe2_collect_treasure, shoal_mpe2_simple_adversary,
    shoal_mpe2_simple_crypto, shoal_mpe2_simple_formation, shoal_mpe2_simple_line,
    shoal_mpe2_simple_push, shoal_mpe2_simple_reference, shoal_mpe2_simple_speaker_listener,
    shoal_mpe2_simple_spread, shoal_mpe2_simple_tag, shoal_mpe2_simple,
    shoal_mpe2_simple_world_comm;

static const shoal_catalog_entry ids[] = {
    {{"mpe2/collect_treasure_v1", "mpe2", 25, NAN}, {&shoal_mpe2_collect_treasure}},
    {{"mpe2/simple_adversary_v3", "mpe2", 25, NAN}, {&shoal_mpe2_simple_adversary}},
    {{"mpe2/simple_crypto_v3", "mpe2", 25, NAN}, {&shoal_mpe2_simple_crypto}},
    {{"mpe2/simple_formation_v2", "mpe2", 25, NAN}, {&shoal_mpe2_simple_formation}},
    {{"mpe2/simple_line_v2", "mpe2", 25, NAN}, {&shoal_mpe2_simple_line}},
    {{"mpe2/simple_push_v3", "mpe2", 25, NAN}, {&shoal_mpe2_simple_push}},
    {{"mpe2/simple_reference_v3", "mpe2", 25, NAN}, {&shoal_mpe2_simple_reference}},
    {{"mpe2/simple_speaker_listener_v4", "mpe2", 25, NAN}, {&shoal_mpe2_simple_speaker_listener}},
    {{"mpe2/simple_spread_v4", "mpe2", 25, NAN}, {&shoal_mpe2_simple_spread}},
    {{"mpe2/simple_tag_v4", "mpe2", 25, NAN}, {&shoal_mpe2_simple_tag}},
    {{"mpe2/simple_v3", "mpe2", 25, NAN}, {&shoal_mpe2_simple}},
    {{"mpe2/simple_world_comm_v3", "mpe2", 25, NAN}, {&shoal_mpe2_simple_world_comm}},
    {{NULL}}};

SHOAL_FAMILY(mpe2) {
  return ids;
}
