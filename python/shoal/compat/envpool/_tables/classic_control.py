"""Classic control in EnvPool."""

from dataclasses import replace

from shoal._registry import Entry
from shoal.compat.envpool._form import Form

FORMS = {
    "Acrobot-v1": Form(fixed={"_report_angles": True}, info={"state": "angles"}),
    "CartPole-v0": Form(aliases={"phys2d/CartPole-v0": {}}),
    "CartPole-v1": Form(aliases={"phys2d/CartPole-v1": {}}),
    "MountainCar-v0": Form(),
    "MountainCarContinuous-v0": Form(),
    "Pendulum-v1": Form(
        options={"version": ("_version", 1)},
        aliases={"Pendulum-v0": {"version": 0}, "phys2d/Pendulum-v0": {"version": 0}},
        class_defaults={"version": 0},
    ),
}


def form(entry: Entry) -> Form | None:
    found = FORMS.get(entry.id)
    return found and replace(found, class_path=f"classic_control.{entry.id.partition('-')[0]}")
