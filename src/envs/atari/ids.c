// The Atari ids: two for each game, EnvPool's and ALE's, and the presets that either takes.

#include "envs/atari/games/games.h"
#include "envs/atari/protocols/protocols.h"
#include "envs/family.h"

enum { ENVPOOL_ATARI_STEPS = 27000 };

static const shoal_preset atari_presets[] = {{"envpool", &shoal_atari_envpool, ENVPOOL_ATARI_STEPS},
                                             {"gymnasium", &shoal_atari_gymnasium},
                                             {"ale", &shoal_atari_vector},
                                             {NULL}};

static shoal_catalog_entry atari_entry(const atari_game_spec* spec, const char* id,
                                       const shoal_env* env, int32_t max_episode_steps) {
  return (shoal_catalog_entry){
      {id, "atari", max_episode_steps, NAN}, {env}, atari_presets, {{"_game", .text = spec->rom}}};
}

SHOAL_FAMILY(atari) {
  static shoal_catalog_entry ids[2 * ATARI_NUM_GAMES + 1];
  for (size_t i = 0; i < ATARI_NUM_GAMES; i++) {
    const atari_game_spec* spec = shoal_game_spec_at(i);
    ids[2 * i] = atari_entry(spec, spec->envpool_id, &shoal_atari_envpool, ENVPOOL_ATARI_STEPS);
    ids[2 * i + 1] = atari_entry(spec, spec->ale_id, &shoal_atari_plain, 0);
  }
  return ids;
}
