#include "envs/catalog.h"

#include <math.h>
#include <pthread.h>
#include <string.h>

#include "base/suggest.h"
#include "envs/atari/games/games.h"
#include "envs/atari/protocols/protocols.h"

SHOAL_DECLARE_VARIANTS(shoal_env, shoal_acrobot);
SHOAL_DECLARE_VARIANTS(shoal_env, shoal_cartpole);
SHOAL_DECLARE_VARIANTS(shoal_env, shoal_mountain_car);
SHOAL_DECLARE_VARIANTS(shoal_env, shoal_mountain_car_continuous);
SHOAL_DECLARE_VARIANTS(shoal_env, shoal_pendulum);

static const shoal_catalog_entry classic_control[] = {
    {{"Acrobot-v1", "classic_control", 500, -100}, SHOAL_VARIANTS(shoal_acrobot)},
    {{"CartPole-v0", "classic_control", 200, 195}, SHOAL_VARIANTS(shoal_cartpole)},
    {{"CartPole-v1", "classic_control", 500, 475}, SHOAL_VARIANTS(shoal_cartpole)},
    {{"MountainCar-v0", "classic_control", 200, -110}, SHOAL_VARIANTS(shoal_mountain_car)},
    {{"MountainCarContinuous-v0", "classic_control", 999, 90},
     SHOAL_VARIANTS(shoal_mountain_car_continuous)},
    {{"Pendulum-v1", "classic_control", 200, NAN}, SHOAL_VARIANTS(shoal_pendulum)},
};

enum { ENVPOOL_ATARI_STEPS = 27000 };

static const shoal_preset atari_presets[] = {{"envpool", &shoal_atari_envpool, ENVPOOL_ATARI_STEPS},
                                             {"gymnasium", &shoal_atari_gymnasium},
                                             {"ale", &shoal_atari_vector},
                                             {NULL}};

enum {
  NUM_CLASSIC = sizeof classic_control / sizeof *classic_control,
  NUM_ENTRIES = NUM_CLASSIC + 2 * ATARI_NUM_GAMES,
};

static shoal_catalog_entry entries[NUM_ENTRIES];

// An Atari env picks the instruction set of its inner loops as it opens.
static shoal_catalog_entry atari_entry(const atari_game* game, const char* id, const shoal_env* env,
                                       int32_t max_episode_steps) {
  shoal_catalog_entry entry = {{id, "atari", max_episode_steps, NAN},
                               .presets = atari_presets,
                               .implied = {"_game", .text = game->rom}};
  for (int isa = 0; isa < SHOAL_NUM_ISAS; isa++) entry.variants[isa] = env;
  return entry;
}

static void fill_entries(void) {
  memcpy(entries, classic_control, sizeof classic_control);
  shoal_catalog_entry* next = entries + NUM_CLASSIC;
  for (size_t i = 0; i < ATARI_NUM_GAMES; i++) {
    const atari_game* game = shoal_game_at(i);
    *next++ = atari_entry(game, game->envpool_id, &shoal_atari_envpool, ENVPOOL_ATARI_STEPS);
    *next++ = atari_entry(game, game->ale_id, &shoal_atari_plain, 0);
  }
}

const shoal_listing* shoal_listing_at(size_t index) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, fill_entries);
  return index < NUM_ENTRIES ? &entries[index].listing : NULL;
}

static const char* id_at(const void* unused, size_t index) {
  (void)unused;
  return index < NUM_ENTRIES ? shoal_listing_at(index)->id : NULL;
}

const shoal_catalog_entry* shoal_catalog_find(const char* id, shoal_error* error) {
  for (size_t i = 0; i < NUM_ENTRIES; i++) {
    if (strcmp(id, id_at(NULL, i)) == 0) return &entries[i];
  }
  shoal_fail_unknown(error, "env id", id, id_at, NULL);
  return NULL;
}

static const char* preset_name_at(const void* presets, size_t index) {
  return ((const shoal_preset*)presets)[index].name;
}

shoal_status shoal_catalog_find_preset(const shoal_catalog_entry* entry,
                                       const shoal_pool_desc* desc, const shoal_preset** preset,
                                       shoal_error* error) {
  for (size_t i = 0; entry->presets && desc->options && i < desc->num_options; i++) {
    const shoal_option* option = &desc->options[i];
    if (!option->name || !option->text || strcmp(option->name, "preset") != 0) continue;
    const shoal_preset* found = entry->presets;
    while (found->name && strcmp(found->name, option->text) != 0) found++;
    if (!found->name)
      return shoal_fail_unknown(error, "preset", option->text, preset_name_at, entry->presets);
    *preset = found;
  }
  return SHOAL_OK;
}
