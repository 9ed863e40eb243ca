"""Each feature of a model is either simulated as MuJoCo does it, or refused by its name."""

import collections

import mujoco
import numpy as np
import pytest

import shoal
from physics.moments import under_random_policy, wildly_bent
from physics.oracle import (
    COVERED_IDS,
    UNCOVERED,
    Referee,
    check_beside_reference,
    model_of,
)
from shoal import _core
from shoal._libmujoco import binding, models
from support import draw_actions, long_but, started

MODEL = """
<mujoco><compiler angle="radian"/><option {option}><flag {flag}/></option>{top}
<worldbody><geom name="floor" type="plane" size="5 5 1" {floor}/><site name="above" pos="0 0 1"/>
  <body name="trunk" pos="0 0 .09" {body}><freejoint name="root"/>
    <geom type="capsule" size=".1 .2" euler="0 1.5 0"/>
    <body name="head" pos=".3 0 0">
      <joint name="neck" axis="0 1 0" range="-.05 .05" {joint}/>
      <geom name="skull" size=".1 .1 .1" {geom}/><site name="crown" pos="0 0 .1"/>{head}
    </body></body>{world}
</worldbody>
<tendon><fixed name="cord" {tendon}><joint joint="neck" coef="1"/></fixed>{tendons}</tendon>
<actuator><general joint="neck" {actuator}/>{actuators}</actuator><sensor>{sensors}</sensor>
</mujoco>
"""
STRING = '<spatial name="string" {}><site site="above"/><site site="crown"/></spatial>'
BALL = '<body pos="1 0 .09">{}<geom size=".1"/></body>'
TETRAHEDRON = '<asset><mesh name="rock" vertex="0 0 0 .1 0 0 0 .1 0 0 0 .1"/></asset>'

# What an error must name, and the parts of MODEL that bring it about.
REFUSED = [
    ("an equality constraint", {"top": '<equality><joint joint1="neck"/></equality>'}),
    ("explicit contact pair", {"top": '<contact><pair geom1="floor" geom2="skull"/></contact>'}),
    ("a mocap body", {"world": '<body mocap="true"/>'}),
    ("elliptic friction cone", {"option": 'cone="elliptic"'}),
    ("noslip solver", {"option": 'noslip_iterations="2"'}),
    ("disabled group of actuators", {"option": 'actuatorgroupdisable="0"'}),
    ("integrator other than", {"option": 'integrator="implicit"'}),
    ("integrator other than", {"option": 'integrator="implicitfast"'}),
    ("flag ACTUATION disabled", {"flag": 'actuation="disable"'}),
    ("flag OVERRIDE enabled", {"flag": 'override="enable"'}),
    ("body with gravcomp", {"body": 'gravcomp="1"'}),
    (r"a ball joint \(joint 'hip'\)", {"world": BALL.format('<joint name="hip" type="ball"/>')}),
    ("joint with frictionloss", {"joint": 'frictionloss="1"'}),
    ("negative damping", {"joint": 'damping="-.01"'}),
    ("margins overlap", {"joint": 'margin=".06"'}),
    ("power is not 1 or 2", {"joint": 'solimplimit=".9 .95 .001 .5 3"'}),
    ("power is not 1 or 2", {"geom": 'solimp=".9 .95 .001 .5 1"'}),
    ("solref of mixed signs", {"geom": 'solref=".02 0" priority="1"'}),
    (r"a box that collides \(geom 'skull'\)", {"geom": 'type="box"'}),
    ("a cylinder that collides", {"geom": 'type="cylinder"'}),
    ("an ellipsoid that collides", {"geom": 'type="ellipsoid"'}),
    ("a mesh that collides", {"top": TETRAHEDRON, "geom": 'type="mesh" mesh="rock"'}),
    ("plane that is not level", {"floor": 'euler=".1 0 0"'}),
    ("condim above 3", {"geom": 'condim="4"'}),
    ("contact gap", {"geom": 'margin=".02" gap=".01"'}),
    ("centres of mass cannot move", {"world": BALL.format('<joint axis="0 1 0"/>')}),
    ("ellipsoid model of a fluid", {"geom": 'fluidshape="ellipsoid"', "option": 'density="1"'}),
    ("tendon with frictionloss", {"tendon": 'frictionloss="1"'}),
    ("a spatial tendon", {"tendons": STRING.format('stiffness="1"')}),
    ("a spatial tendon", {"tendons": STRING.format('range="0 .5"')}),
    ("a spatial tendon", {"tendons": STRING.format(""), "actuators": '<motor tendon="string"/>'}),
    ("with an activation", {"actuator": 'dyntype="filter"'}),
    ("gain is not fixed", {"actuator": 'gaintype="affine"'}),
    ("bias that is not affine", {"actuator": 'biastype="user"'}),
    ("a transmission other than", {"actuators": '<motor joint="root"/>'}),
    ("a transmission other than", {"actuators": '<motor site="crown"/>'}),
    ("a transmission other than", {"actuators": '<adhesion body="head" ctrlrange="0 1"/>'}),
]
OF_MUJOCO_3 = [("flag PASSIVE disabled", {"flag": 'passive="disable"'})]
OF_MUJOCO_4 = [
    ("flag SPRING disabled", {"flag": 'spring="disable"'}),
    ("flag DAMPER disabled", {"flag": 'damper="disable"'}),
    ("flag DIAGEXACT enabled", {"flag": 'diagexact="enable"'}),
    ("flag SPECULATIVE enabled", {"flag": 'speculative="enable"'}),
    ("integrator other than", {"option": 'integrator="discrete"'}),
    ("a plastic spring", {"joint": 'stiffness="3" springyield=".01"'}),
    ("joint with nonlinear stiffness", {"joint": 'stiffness="1 2"'}),
    ("joint with nonlinear damping", {"joint": 'damping="1 2"'}),
    ("geom with adhesion", {"geom": 'adhesion="1"'}),
    ("surface velocity", {"floor": 'surfacevel="1 0 0 0 0 0"'}),
    ("tendon with armature", {"tendon": 'armature="1"'}),
    ("tendon with nonlinear stiffness", {"tendon": 'stiffness="1 2"'}),
    ("tendon with nonlinear damping", {"tendon": 'damping="1 2"'}),
    ("tendon with an actuatorfrcrange", {"tendon": 'actuatorfrcrange="-1 1"'}),
    ("actuator with armature", {"actuator": 'armature="1"'}),
    ("actuator with damping", {"actuator": 'damping="1"'}),
    ("with a history", {"actuator": 'delay=".01" nsample="3"'}),
    ("gain is not fixed", {"actuators": '<pid joint="neck" kp="3"/>'}),
]
REFUSED += OF_MUJOCO_3 * (mujoco.__version__ == "3.3.0")
REFUSED += OF_MUJOCO_4 * (mujoco.mj_version() >= 4002000)

# The corners of what is covered, which random models do not reach.
INERTIAL = '<inertial pos="{}" quat="1 4e-7 0 0" mass="3" diaginertia=".1 .15 .2"/>'
SIMULATED = {
    "a geom that snaps to its body": {"geom": 'pos="5e-7 0 5e-7"'},
    "one that snaps to its inertia": {"geom": 'pos=".1 0 0"', "head": INERTIAL.format(".1 0 5e-7")},
    "an inertia that snaps": {"head": INERTIAL.format("5e-7 0 5e-7")},
    "axes that snap": {
        "head": '<geom type="capsule" size=".1 .1" quat="1 4e-7 0 0" pos="0 .1 0"/>'
    },
    "a plane on a body": {"world": '<body pos="0 0 .01"><geom type="plane" size="1 1 1"/></body>'},
    "the least friction": {"geom": 'friction=".03" priority="1"'},
    "no friction": {"geom": 'friction="0" condim="1" priority="1"'},
    "a solimp of no width": {"geom": 'solimp=".9 .95 0" priority="1"'},
    "a solimp out of range": {"geom": 'solimp="1 .5 .01 0 .5" priority="1"'},
    "a solref of zeros": {"geom": 'solref="0 0" priority="1"'},
    "negative margins": {"geom": 'margin="-.01"', "joint": 'margin="-.01"'},
    "an upright capsule": {"world": BALL.format('<freejoint/><geom type="capsule" size=".1 .1"/>')},
    "spheres with one centre": {"world": 2 * BALL.format("<freejoint/>")},
    "a body that only slides": {"world": BALL.format('<joint type="slide" axis="1 0 0"/>')},
    "a wheel in the air": {"world": '<body pos="0 0 3"><joint/><geom size=".1"/></body>'},
    "an excluded floor": {"top": '<contact><exclude body1="head" body2="world"/></contact>'},
    "a box that is a picture": {"geom": 'type="box" contype="0" conaffinity="0"'},
    "a tendon that is a picture": {"tendons": STRING.format("")},
    "another solver": {"option": 'solver="CG" iterations="1" jacobian="sparse"'},
    "an accelerometer": {"sensors": '<accelerometer site="crown"/>'},
    "a user's force sensor": {"sensors": '<user dim="1" needstage="acc"/>'},
    "idle sensors": {"sensors": '<touch site="crown"/><user dim="1" needstage="vel"/>'},
    "idle flags": {"flag": 'energy="enable" fwdinv="enable" autoreset="disable"'},
}


def write(folder, parts):
    (folder / "model.xml").write_text(MODEL.format_map(collections.defaultdict(str, parts)))
    return {"xml_file": str(folder / "model.xml")}


def check_refused(feature, env_id, physics="fast", **options):
    message = f'^physics="{physics}" cannot simulate .*({feature}).*Use physics="mujoco"$'
    with pytest.raises(ValueError, match=message):
        shoal.make(env_id, physics=physics, **options)


ALL_IDS = [*shoal.list_envs("mujoco"), *shoal.list_envs("dm_control")]


@pytest.mark.parametrize("env_id", long_but(["Pusher-v5"], sorted({*ALL_IDS} - {*COVERED_IDS})))
def test_an_id_that_is_not_covered(env_id):
    (feature,) = (feature for task, feature in UNCOVERED.items() if env_id.startswith(task))
    check_refused(feature, env_id)
    check_refused(feature, env_id, "fast32")


@pytest.mark.parametrize(("feature", "parts"), REFUSED, ids=[feature for feature, _ in REFUSED])
def test_a_feature_that_is_not_covered(feature, parts, tmp_path):
    check_refused(feature, "Ant-v5", **write(tmp_path, parts))


def test_one_error_names_several_features(tmp_path):
    parts = {"option": 'cone="elliptic" integrator="implicitfast"', "joint": 'frictionloss="1"'}
    check_refused("elliptic.*; .*frictionloss; an integrator", "Ant-v5", **write(tmp_path, parts))


def test_float32_refuses_a_contact_that_is_too_stiff(tmp_path):
    options = write(tmp_path, {"geom": 'friction=".04" priority="1"'})
    check_refused("too stiff for float32", "Ant-v5", "fast32", **options)


def test_float32_fails_only_the_env_whose_own_friction_is_too_low():
    frictions = np.ones((2, *model_of(shoal.Pool("HalfCheetah-v5")).geom_friction.shape))
    frictions[1] = 0.001
    pool = started("HalfCheetah-v5", 2, physics="fast32", geom_friction=frictions)
    with pytest.warns(RuntimeWarning, match="env 1 failed.*friction is too low"):
        truncated = np.any([pool.step(actions)[3] for actions in draw_actions(pool, 20)], 0)
    assert truncated.tolist() == [False, True]


@pytest.mark.parametrize("friction", [0, 1e-4, 1e-3, 0.01])
def test_on_ice_float64_is_as_close_as_the_manual_says(friction, tmp_path):
    options = write(tmp_path, {"floor": f'friction="{friction}" priority="1"'})
    moments = under_random_policy("Ant-v5", 32, 8, **options)
    assert Referee("Ant-v5", 32, **options).errors(moments).max() < 1e-4


@pytest.mark.parametrize("name", SIMULATED)
def test_a_corner_that_is_covered(name, tmp_path):
    options = write(tmp_path, SIMULATED[name])
    assert Referee("Ant-v5", 8, **options).count_ties(wildly_bent("Ant-v5", 8, 2, **options)) == 0
    check_beside_reference("Ant-v5", 1, 4, reset_noise_scale=0, healthy_z_range=(-9, 9), **options)


def test_a_body_that_turns_more_than_half_way_round_in_a_step(tmp_path):
    parts = {
        "option": 'integrator="RK4"',
        "world": BALL.format('<joint type="free" damping=".01"/>'),
    }
    options = write(tmp_path, parts)
    referee = Referee("Ant-v5", 16, **options)
    ((*moment, states),) = wildly_bent("Ant-v5", 16, 1, **options)
    states[:, referee.model.nq - 5] = 0.09  # on the floor, whose friction turns its axis
    states[:, -3:] *= np.linspace(10, 1000, 16)[:, None]
    assert referee.count_ties([(*moment, states)]) == 0


@pytest.mark.parametrize("physics", ["fast", "fast32"])
def test_the_audit_refuses_a_mujoco_whose_rules_are_not_the_expected_ones(physics):
    """Another version has other rules for margins and for RK4, both of which Ant depends on."""
    description = models.of_gymnasium("ant.xml")
    version = binding.describe_library()["version"]
    other = description.replace(
        f" version={version}", f" version={330 if version > 330 else 4002000}"
    )
    _core.Pool("Ant-v5", options={"_description": description, "physics": physics})
    with pytest.raises(ValueError, match=r'differs from the installed MuJoCo .*physics="mujoco"$'):
        _core.Pool("Ant-v5", options={"_description": other, "physics": physics})
