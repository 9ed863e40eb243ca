// The classic control ids.

#include "envs/family.h"

SHOAL_DECLARE_VARIANTS(shoal_env, shoal_classic_control_acrobot);
SHOAL_DECLARE_VARIANTS(shoal_env, shoal_classic_control_cartpole);
SHOAL_DECLARE_VARIANTS(shoal_env, shoal_classic_control_mountain_car);
SHOAL_DECLARE_VARIANTS(shoal_env, shoal_classic_control_mountain_car_continuous);
SHOAL_DECLARE_VARIANTS(shoal_env, shoal_classic_control_pendulum);

static const shoal_catalog_entry ids[] = {
    {{"Acrobot-v1", "classic_control", 500, -100}, SHOAL_VARIANTS(shoal_classic_control_acrobot)},
    {{"CartPole-v0", "classic_control", 200, 195}, SHOAL_VARIANTS(shoal_classic_control_cartpole)},
    {{"CartPole-v1", "classic_control", 500, 475}, SHOAL_VARIANTS(shoal_classic_control_cartpole)},
    {{"MountainCar-v0", "classic_control", 200, -110},
     SHOAL_VARIANTS(shoal_classic_control_mountain_car)},
    {{"MountainCarContinuous-v0", "classic_control", 999, 90},
     SHOAL_VARIANTS(shoal_classic_control_mountain_car_continuous)},
    {{"Pendulum-v1", "classic_control", 200, NAN}, SHOAL_VARIANTS(shoal_classic_control_pendulum)},
    {{NULL}}};

SHOAL_FAMILY(classic_control) {
  return ids;
}
