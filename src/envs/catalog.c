#include "envs/catalog.h"

#include <math.h>
#include <pthread.h>
#include <string.h>

#include "base/suggest.h"
#include "envs/atari/games/games.h"
#include "envs/atari/protocols/protocols.h"
#include "envs/mujoco/dm_control/tasks.h"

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

// Each has its name, its env, its time limit, the return that counts as solving it, and its model.
#define BOTH(X, name, env, limit, goal, model) \
  X(name "-v4", env##_v4, limit, goal, model) X(name "-v5", env##_v5, limit, goal, model)
#define MUJOCO_TASKS(X)                                                          \
  BOTH(X, "Ant", ant, 1000, 6000, "ant")                                         \
  BOTH(X, "HalfCheetah", half_cheetah, 1000, 4800, "half_cheetah")               \
  BOTH(X, "Hopper", hopper, 1000, 3800, "hopper")                                \
  BOTH(X, "Humanoid", humanoid, 1000, NAN, "humanoid")                           \
  BOTH(X, "HumanoidStandup", humanoid_standup, 1000, NAN, "humanoidstandup")     \
  BOTH(X, "InvertedDoublePendulum", inverted_double_pendulum, 1000, 9100,        \
       "inverted_double_pendulum")                                               \
  BOTH(X, "InvertedPendulum", inverted_pendulum, 1000, 950, "inverted_pendulum") \
  X("Pusher-v5", pusher_v5, 100, 0, "pusher_v5")                                 \
  BOTH(X, "Reacher", reacher, 50, -3.75, "reacher")                              \
  BOTH(X, "Swimmer", swimmer, 1000, 360, "swimmer")                              \
  X("Walker2d-v4", walker2d_v4, 1000, NAN, "walker2d")                           \
  X("Walker2d-v5", walker2d_v5, 1000, NAN, "walker2d_v5")

#define DECLARE_MUJOCO(id, env, limit, goal, model) extern const shoal_env shoal_##env;
#define LIST_MUJOCO(id, env, limit, goal, model) \
  {{id, "mujoco", limit, goal}, {&shoal_##env}, .implied = {{"xml_file", .text = model ".xml"}}},
MUJOCO_TASKS(DECLARE_MUJOCO)
static const shoal_catalog_entry mujoco[] = {MUJOCO_TASKS(LIST_MUJOCO)};

enum { SUITE_STEPS = 1000, ENVPOOL_ATARI_STEPS = 27000 };

static const shoal_preset atari_presets[] = {{"envpool", &shoal_atari_envpool, ENVPOOL_ATARI_STEPS},
                                             {"gymnasium", &shoal_atari_gymnasium},
                                             {"ale", &shoal_atari_vector},
                                             {NULL}};

enum {
  NUM_CLASSIC = sizeof classic_control / sizeof *classic_control,
  NUM_MUJOCO = sizeof mujoco / sizeof *mujoco,
  NUM_DERIVED = NUM_MUJOCO + SUITE_NUM_TASKS + 2 * ATARI_NUM_GAMES,
  MOST_LISTED = 128,  // by the families themselves
};

static shoal_catalog_entry entries[NUM_CLASSIC + NUM_DERIVED + MOST_LISTED];
static size_t num_entries;

static shoal_catalog_entry atari_entry(const atari_game* game, const char* id, const shoal_env* env,
                                       int32_t max_episode_steps) {
  return (shoal_catalog_entry){
      {id, "atari", max_episode_steps, NAN}, {env}, atari_presets, {{"_game", .text = game->rom}}};
}

static shoal_catalog_entry suite_entry(const suite_task* task) {
  return (shoal_catalog_entry){{task->id, "dm_control", task->is_endless ? 0 : SUITE_STEPS, NAN},
                               {&shoal_suite_env},
                               .implied = {{"_task", .text = task->name}}};
}

static void fill_entries(void) {
  memcpy(entries, classic_control, sizeof classic_control);
  shoal_catalog_entry* next = entries + NUM_CLASSIC;
  for (size_t i = 0; i < ATARI_NUM_GAMES; i++) {
    const atari_game* game = shoal_game_at(i);
    *next++ = atari_entry(game, game->envpool_id, &shoal_atari_envpool, ENVPOOL_ATARI_STEPS);
    *next++ = atari_entry(game, game->ale_id, &shoal_atari_plain, 0);
  }
  for (size_t i = 0; i < NUM_MUJOCO; i++) *next++ = mujoco[i];
  for (size_t i = 0; i < SUITE_NUM_TASKS; i++) *next++ = suite_entry(shoal_suite_task_at(i));
  const shoal_catalog_entry* lists[] = {shoal_toy_text_ids, shoal_minigrid_ids};
  const shoal_catalog_entry* end = entries + sizeof entries / sizeof *entries;
  for (size_t i = 0; i < sizeof lists / sizeof lists[0]; i++) {
    for (size_t at = 0; lists[i][at].listing.id && next < end; at++) *next++ = lists[i][at];
  }
  num_entries = (size_t)(next - entries);

  // an env that is compiled only once serves every instruction set
  for (next = entries + NUM_CLASSIC; next < entries + num_entries; next++) {
    for (int isa = 1; isa < SHOAL_NUM_ISAS; isa++) next->variants[isa] = next->variants[0];
  }
}

const shoal_listing* shoal_listing_at(size_t index) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, fill_entries);
  return index < num_entries ? &entries[index].listing : NULL;
}

static const char* id_at(const void* unused, size_t index) {
  (void)unused;
  const shoal_listing* listing = shoal_listing_at(index);
  return listing ? listing->id : NULL;
}

const shoal_catalog_entry* shoal_catalog_find(const char* id, shoal_error* error) {
  for (size_t i = 0; id_at(NULL, i); i++) {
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
