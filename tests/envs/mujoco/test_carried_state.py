"""A model either plays Gymnasium's episodes on a shared mjData, or is refused."""

import ctypes
import pathlib
import re

import gymnasium
import mujoco
import numpy as np
import pytest

import shoal
from shoal._toolchain import build
from support import assert_same

pytestmark = pytest.mark.filterwarnings("ignore")


@pytest.fixture(autouse=True)
def keep_the_references_log_away(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


MODEL = """<mujoco>{top}<worldbody>
  <geom type="plane" size="5 5 .1"/> <site name="a" pos="0 2 1"/> <site name="b" pos=".5 2 1.5"/>
  <body name="cart" pos="1 2 .05"><joint name="x" type="slide" axis="1 0 0" {joint}/>
    <joint type="slide"/><geom size=".05" {geom}/><site name="c"/></body>{world}
</worldbody><actuator><motor joint="x" ctrlrange="-1 1"/>{actuator}</actuator></mujoco>"""
FLEX = """<flexcomp name="f" type="grid" spacing=".1 .1 .1" pos="0 0 .01" radius=".005" mass=".2"
  {}>{}</flexcomp>"""
DISCRETE = '<option integrator="discrete" solver="CG">{}</option>'


def cloth(contact=""):
    return FLEX.format('count="3 3 1" dim="2"', f'<edge equality="true"/><contact {contact}/>')


def flag(name):
    return f'<option><flag {name}="enable"/></option>'


def plugin(name):
    return f'<extension><plugin plugin="{name}"/></extension>'


REFUSED = {
    "sleep": {"top": flag("sleep")},
    "IPC by flex": {"top": DISCRETE.format(""), "world": cloth('ipc="true"')},
    "IPC by flag": {"top": DISCRETE.format('<flag ipc="enable"/>'), "world": cloth()},
}
ACCEPTED = {
    "IPC with no contacts": {
        "top": DISCRETE.format('<flag ipc="enable" contact="disable"/>'),
        "world": cloth(),
    },
    "IPC with a flex that it leaves alone": {
        "top": DISCRETE.format('<flag ipc="enable"/>'),
        "world": FLEX.format('count="2 2 2" dim="3"', '<edge equality="true"/>'),
    },
    "IPC with no flex": {"top": DISCRETE.format('<flag ipc="enable"/>')},
    "cloth": {"world": cloth()},
    "discrete cloth": {"top": DISCRETE.format(""), "world": cloth()},
    "adhesive cloth": {"top": DISCRETE.format(""), "world": cloth('adhesion="1"')},
    "plastic solid": {
        "top": DISCRETE.format(""),
        "world": FLEX.format('count="2 2 2" dim="3"', '<elasticity young="1e3" yield="1"/>'),
    },
    "rod": {
        "top": DISCRETE.format(""),
        "world": FLEX.format('count="4 1 1" dim="1"', '<elasticity young="1e4" shear="1e4"/>'),
    },
    "plastic spring": {"joint": 'stiffness="50" springyield=".01"'},
    "capstan": {
        "top": """<tendon><spatial stiffness="20" springlength="1"><site site="a"/>
          <site site="b" capstan=".5"/><site site="c"/></spatial></tendon>"""
    },
    "adhesion": {"geom": 'adhesion="1"'},
    "speculative": {"top": flag("speculative")},
    "noslip": {"top": '<option noslip_iterations="3"><flag primalnoslip="enable"/></option>'},
    "PGS": {"top": '<option solver="PGS" iterations="2"/>'},
    "delay": {"actuator": '<motor joint="x" ctrlrange="-1 1" delay=".02" nsample="12"/>'},
    "sensor history": {"top": '<sensor><jointpos joint="x" delay=".02" nsample="12"/></sensor>'},
    "PID plugin": {
        "top": plugin("mujoco.pid"),
        "actuator": """<plugin plugin="mujoco.pid" joint="x" ctrlrange="-1 1" actdim="2">
          <config key="ki" value="5"/><config key="slewmax" value="1"/></plugin>""",
    },
    "mocap": {
        "top": '<equality><weld body1="cart" body2="hand"/></equality>',
        "world": '<body name="hand" mocap="true" pos="1 2 .05"/>',
    },
}


def write_model(folder, parts):
    """Write a model, or skip the test if the installed MuJoCo lacks its feature."""
    path = folder / "model.xml"
    path.write_text(
        MODEL.format_map(dict.fromkeys(["top", "joint", "geom", "world", "actuator"], "") | parts)
    )
    try:
        mujoco.MjModel.from_xml_path(str(path))
    except ValueError as error:
        if not re.search("unrecognized (attribute|element)|invalid keyword", str(error)):
            raise
        pytest.skip(f"this MuJoCo has no such feature: {error}")
    return str(path)


def check_against_gymnasium(path):
    options = {"xml_file": path, "reset_noise_scale": 0.003}
    pool = shoal.Pool("HalfCheetah-v5", 2, num_threads=1, **options)
    references = [gymnasium.make("HalfCheetah-v5", **options) for _ in range(2)]
    pool.reset(seed=0)
    for seed, reference in enumerate(references):
        reference.reset(seed=seed)
    shape = 12, 2, *references[0].action_space.shape
    for actions in np.random.default_rng(0).uniform(-1, 1, shape).astype(np.float32):
        expected = [env.step(action)[0] for env, action in zip(references, actions, strict=True)]
        assert_same(pool.step(actions)[0], np.array(expected))


@pytest.mark.parametrize("feature", ACCEPTED)
def test_a_feature_whose_state_is_saved_plays_gymnasiums_episodes(tmp_path, feature):
    check_against_gymnasium(write_model(tmp_path, ACCEPTED[feature]))


@pytest.mark.parametrize("feature", REFUSED)
def test_a_feature_whose_state_cannot_be_saved_is_refused_by_name(tmp_path, feature):
    path = write_model(tmp_path, REFUSED[feature])
    with pytest.raises(ValueError, match=f"{feature.split()[0]}.*cannot be saved"):
        shoal.Pool("HalfCheetah-v5", xml_file=path)


# A force that lags behind a velocity. One plugin keeps it in plugin_state, and one in userdata.
PLUGINS = """
#include <mujoco/mujoco.h>
static int count(const mjModel* m, int instance) { return 1; }
static int init(const mjModel* m, mjData* d, int instance) { return 0; }
static void reset(const mjModel* m, mjtNum* state, void* data, int instance) { state[0] = 0; }
#define PLUGIN(kind, force) \\
  static void push_##kind(const mjModel* m, mjData* d, int i, int bit) { \\
    d->qfrc_passive[0] -= force; \\
  } \\
  static void lag_##kind(const mjModel* m, mjData* d, int i) { force += d->qvel[0] / 8; } \\
  mjpPlugin kind = {.name = "test." #kind, .capabilityflags = mjPLUGIN_PASSIVE, .nstate = count, \\
                    .init = init, .reset = reset, .compute = push_##kind, .advance = lag_##kind};
PLUGIN(declared, d->plugin_state[0])
PLUGIN(hidden, d->userdata[0])
"""


def test_a_plugin_is_refused_only_if_it_hides_its_state(tmp_path):
    package = pathlib.Path(mujoco.__file__).parent
    (tmp_path / "plugins.c").write_text(PLUGINS)
    built = build.library(tmp_path / "plugins.c", [f"-I{package / 'include'}", "-w"])
    plugins, library = ctypes.CDLL(str(built.path)), ctypes.CDLL(mujoco._functions.__file__)

    def model_with(kind):
        library.mjp_registerPlugin(ctypes.byref(ctypes.c_char.in_dll(plugins, kind)))
        top = plugin(f"test.{kind}") + '<size nuserdata="1"/>'
        world = f'<body><plugin plugin="test.{kind}"/></body>'
        return write_model(tmp_path, {"top": top, "world": world})

    check_against_gymnasium(model_with("declared"))
    with pytest.raises(ValueError, match=r"a plugin .* cannot be saved"):
        shoal.Pool("HalfCheetah-v5", xml_file=model_with("hidden"))
