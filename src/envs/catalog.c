#include "envs/catalog.h"

#include <math.h>
#include <string.h>

#include "base/suggest.h"

SHOAL_DECLARE_VARIANTS(shoal_env, shoal_acrobot);
SHOAL_DECLARE_VARIANTS(shoal_env, shoal_cartpole);
SHOAL_DECLARE_VARIANTS(shoal_env, shoal_mountain_car);
SHOAL_DECLARE_VARIANTS(shoal_env, shoal_mountain_car_continuous);
SHOAL_DECLARE_VARIANTS(shoal_env, shoal_pendulum);

static const shoal_catalog_entry entries[] = {
    {{"Acrobot-v1", "classic_control", 500, -100}, SHOAL_VARIANTS(shoal_acrobot)},
    {{"CartPole-v0", "classic_control", 200, 195}, SHOAL_VARIANTS(shoal_cartpole)},
    {{"CartPole-v1", "classic_control", 500, 475}, SHOAL_VARIANTS(shoal_cartpole)},
    {{"MountainCar-v0", "classic_control", 200, -110}, SHOAL_VARIANTS(shoal_mountain_car)},
    {{"MountainCarContinuous-v0", "classic_control", 999, 90},
     SHOAL_VARIANTS(shoal_mountain_car_continuous)},
    {{"Pendulum-v1", "classic_control", 200, NAN}, SHOAL_VARIANTS(shoal_pendulum)},
};

enum { NUM_ENTRIES = sizeof entries / sizeof *entries };

const shoal_listing* shoal_listing_at(size_t index) {
  return index < NUM_ENTRIES ? &entries[index].listing : NULL;
}

static const char* id_at(const void* unused, size_t index) {
  (void)unused;
  return index < NUM_ENTRIES ? entries[index].listing.id : NULL;
}

const shoal_catalog_entry* shoal_catalog_find(const char* id, shoal_error* error) {
  for (size_t i = 0; i < NUM_ENTRIES; i++) {
    if (strcmp(id, entries[i].listing.id) == 0) return &entries[i];
  }
  shoal_fail_unknown(error, "env id", id, id_at, NULL);
  return NULL;
}
