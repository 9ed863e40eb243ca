"""Seeded random models, which have every feature that the fast physics covers and no other."""

import numpy as np

from physics.moments import under_random_policy, wildly_bent
from physics.oracle import MOST_TANGLED_TIES, Referee, check_beside_reference

FLAGS = ["constraint", "limit", "contact", "gravity", "clampctrl", "warmstart", "filterparent"]
FLAGS += ["refsafe", "midphase", "eulerdamp", "sensor", "equality", "frictionloss"]


def element(tag, *children, **attributes):
    """Return XML. An attribute that is None is left out."""
    pairs = [
        f'{name}="{" ".join(map(str, np.ravel(value)))}"'
        for name, value in attributes.items()
        if value is not None
    ]
    return f"<{tag} {' '.join(pairs)}>{''.join(children)}</{tag}>\n"


class RandomModel:
    """`xml` is the model. A planar one keeps to the xz plane."""

    def __init__(self, seed, is_planar=False):
        self.random, self.is_planar = np.random.default_rng(seed), is_planar
        self.joints, self.bodies = [], []
        trees = [self.body(0, is_first=not i) for i in range(self.pick(1, 1, 2, 3))]
        planes = [self.plane() for _ in range(self.pick(0, 1, 1, 1, 2))]
        fixed = [self.geom() for _ in range(self.pick(0, 0, 2))]
        tendons = [self.tendon(i) for i in range(self.pick(0, 1, 3))]
        actuators = [self.actuator(len(tendons)) for _ in range(self.pick(1, 3, 6))]
        pairs = [self.random.choice(self.bodies, 2, False) for _ in range(self.pick(0, 2))]
        self.xml = element(
            "mujoco",
            element("compiler", angle="radian"),
            self.option(),
            element("worldbody", *planes, *trees, *fixed),
            element("tendon", *tendons),
            element("actuator", *actuators),
            element("contact", *(element("exclude", body1=a, body2=b) for a, b in pairs)),
        )

    def pick(self, *choices):
        return choices[self.random.integers(len(choices))]

    def maybe(self, value, chance=0.3):
        return value if self.random.random() < chance else None

    def uniform(self, low, high):
        return self.random.uniform(low, high)

    def vector(self, size):
        return self.random.uniform(-size, size, 3) * [1, not self.is_planar, 1]

    def turn(self):
        return self.random.normal(size=4) * ([1, 0, 1, 0] if self.is_planar else 1)

    def span(self, size):
        return self.uniform([-size, 0.1], [-0.1, size])

    def softness(self, suffix=""):
        standard, direct = self.uniform([0.007, 0.7], [0.05, 1.5]), -self.uniform([200, 10], 900)
        direct[1] /= 10
        solimp = self.uniform([0, 0.8, 0.001, 0.1], [0.95, 0.99, 0.1, 0.9])
        return {
            f"solref{suffix}": self.pick(None, None, standard, direct),
            f"solimp{suffix}": self.maybe([*solimp, 2 if not suffix else self.pick(1, 2)]),
            "margin": self.maybe(self.uniform(0, 0.05)),
        }

    def option(self):
        has_fluid = not self.is_planar and self.pick(False, False, True)
        fluid = {"density": self.maybe(50, 0.8), "viscosity": self.maybe(0.3, 0.8)}
        return element(
            "option",
            element("flag", **{name: self.maybe("disable", 0.07) for name in FLAGS}),
            timestep=self.pick(0.002, 0.005),
            integrator=self.pick("Euler", "RK4"),
            impratio=self.maybe(self.uniform(0.5, 5)),
            gravity=self.maybe(self.random.normal([0, 0, -9], 2)),
            wind=self.maybe(self.vector(3), 0.5),
            **fluid if has_fluid else {},
        )

    def surface(self):
        own = self.softness() | {"priority": self.maybe(self.pick(-1, 1))}
        if own["priority"] == 1 and own["solimp"]:
            own["solimp"][-1] = self.pick(1, 2)
        if own["priority"] == 1:  # unique, as a mean of two powers is not covered
            own["priority"] = self.random.integers(1, 2**30)
        return own | {
            "condim": self.pick(1, 3, 3),
            "friction": self.maybe(self.uniform(0.1, 2), 0.7),
            "solmix": self.maybe(self.pick(0, 0.3, 4)),
            "contype": self.pick(1, 1, 1, 2, 0),
            "conaffinity": self.pick(1, 1, 3, 0),
        }

    def plane(self):
        place = {"pos": self.vector(0.2), "euler": self.maybe([0, 0, 1])}
        plane = element("geom", type="plane", size=[5, 5, 1], **place, **self.surface())
        return self.pick(plane, plane, element("body", plane, pos=self.vector(0.1)))

    def geom(self):
        return element(
            "geom",
            type=self.pick("sphere", "capsule", "capsule"),
            size=self.uniform([0.04, 0.05], [0.12, 0.25]),
            pos=self.vector(0.2),
            quat=self.turn(),
            **self.surface(),
        )

    def passive(self):
        """A joint with a spring or a damper needs armature, or a small body would blow up."""
        damping, stiffness = (self.maybe(self.uniform(0, size), 0.5) for size in (3, 20))
        return {"armature": self.uniform(0.02, 0.2), "damping": damping, "stiffness": stiffness}

    def joint(self, kind, axis=None):
        self.joints.append(f"joint{len(self.joints)}")
        if axis is None:
            is_about_y = self.is_planar and kind == "hinge"
            axis = [0, self.pick(1, -1), 0] if is_about_y else self.vector(1)
        return element(
            "joint",
            name=self.joints[-1],
            type=kind,
            axis=axis,
            pos=self.maybe(self.random.uniform(-0.1, 0.1, 3), 0.5),
            ref=self.maybe(self.uniform(-0.2, 0.2)),
            springref=self.maybe(self.uniform(-0.3, 0.3)),
            range=self.maybe(self.span(1 if kind == "hinge" else 0.3), 0.6),
            actuatorfrcrange=self.maybe(self.span(3), 0.2),
            **self.passive(),
            **self.softness("limit"),
        )

    def joints_of(self, depth, is_first):
        if depth == 0 and self.pick(True, True, False):
            if not self.is_planar:
                return [element("joint", type="free", **self.pick({}, self.passive()))]
            axes = ("slide", [1, 0, 0]), ("slide", [0, 0, 1]), ("hinge", [0, 1, 0])
            return [self.joint(*axis) for axis in axes]
        count = self.pick(1, 2, 3) if is_first else self.pick(0, 1, 1, 1, 2)
        return [self.joint(self.pick("hinge", "hinge", "slide")) for _ in range(count)]

    def body(self, depth, is_first):
        """The first body at each depth has joints and a child, so that a task has enough dofs."""
        self.bodies.append(name := f"body{len(self.bodies)}")
        parts = [
            *self.joints_of(depth, is_first),
            *(self.geom() for _ in range(self.pick(1, 1, 2))),
        ]
        if is_first and depth < 5:
            parts.append(self.body(depth + 1, True))
        if depth < 3:
            parts += [self.body(depth + 1, False) for _ in range(self.pick(0, 0, 1))]
        pos = np.add(self.vector(0.35), [0, 0, 0 if depth else 0.5])
        return element("body", *parts, name=name, pos=pos, quat=self.maybe(self.turn(), 0.6))

    def tendon(self, index):
        joints = self.random.choice(self.joints, self.pick(1, 2, 3), False)
        return element(
            "fixed",
            *(element("joint", joint=joint, coef=self.uniform(-1.5, 1.5)) for joint in joints),
            name=f"tendon{index}",
            range=self.maybe(self.span(0.4), 0.6),
            springlength=self.pick(None, 0.1, [0.05, 0.2]),
            **self.passive() | {"armature": None},
            **self.softness("limit"),
        )

    def actuator(self, num_tendons):
        on_tendon = {"tendon": f"tendon{self.random.integers(num_tendons or 1)}"}
        target = (
            on_tendon if num_tendons and self.pick(0, 1) else {"joint": self.pick(*self.joints)}
        )
        kind, own = self.pick(
            ("motor", {}),
            ("position", {"kp": 5, "kv": self.maybe(0.2)}),
            ("velocity", {"kv": 0.3}),
            ("general", {"gainprm": 2, "biastype": "affine", "biasprm": [0.5, -2, -0.1]}),
        )
        limits = {"ctrlrange": self.span(1), "ctrllimited": self.maybe("false")}
        limits["forcerange"] = self.maybe(self.span(1))
        return element(kind, gear=self.uniform(-5, 5), **target, **own, **limits)


def check_random_model(task, seed, folder):
    """Ant and Humanoid observe the most. HalfCheetah observes so little that it may be planar."""
    is_planar = task == "HalfCheetah-v5"
    (folder / "model.xml").write_text(RandomModel([seed, len(task)], is_planar).xml)
    options = {"xml_file": str(folder / "model.xml")}
    if not is_planar:
        options["terminate_when_unhealthy"] = False
        check_beside_reference(task, 1, 12, max_episode_steps=10, frame_skip=2, **options)
    moments = [*under_random_policy(task, 8, 4, **options), *wildly_bent(task, 8, 3, **options)]
    assert Referee(task, 8, **options).count_ties(moments) <= MOST_TANGLED_TIES
