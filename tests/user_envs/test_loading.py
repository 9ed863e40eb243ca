"""Loading users' envs: odd files, edits, mistakes, and libraries that were built earlier."""

import os
import pickle
import re
import subprocess
import sys
import tarfile

import gymnasium
import jax
import numpy as np
import pytest

import shoal
from shoal._env_base import describe
from shoal._toolchain import build, images
from shoal.jax import _resident
from support import ROOT, assert_same, draw_actions, run_python, stack, started
from user_envs.sources import DRIFT, STARTER, write

PRIZE = "call->terminated ? 1 : -0.01"


def first_reward(env_id):
    """Return a pool's first reward, having checked that a jitted pure env gives the same."""
    env, reward = shoal.jax.make(env_id), started(env_id, 1).step([0])[1][0]
    assert jax.jit(env.step)(env.reset(seed=0)[0], 0)[1].reward == reward
    return reward


def prebuild(source, *flags):
    library = source.with_suffix(".so")
    command = [
        "cc",
        "-shared",
        "-fPIC",
        *flags,
        f"-I{build.INCLUDE}",
        source,
        "-lm",
        "-o",
        library,
    ]
    subprocess.run(command, check=True)
    return library


def test_it_is_registered_everywhere(tmp_path):
    assert shoal.load_env(write(tmp_path / "drift.c", DRIFT)) == "Drift-v0"
    assert shoal.list_envs("user") == ["Drift-v0"]
    envs = gymnasium.make_vec("shoal/Drift-v0", 2, render_mode="rgb_array", gain=[1, 0])
    assert (envs.spec.max_episode_steps, envs.spec.reward_threshold) == (20, 7)
    start = envs.reset(seed=0, options={"start": 1})[0]
    assert_same(start, 1 + np.array([np.random.default_rng(i).uniform(-1, 1) for i in range(2)]))
    assert_same(envs.step([1, 1])[0], start + [1, 0] + 0.1 * np.sin(start), atol=1e-15)
    assert_same(envs.render(), (np.full((1, 2, 3), 255, np.uint8),) * 2)


def test_lanes_are_as_wide_as_the_engines_and_give_the_same_bits(tmp_path, monkeypatch):
    path, outcomes = write(tmp_path / "drift.c", DRIFT), []
    for isa in describe(shoal.Pool("CartPole-v1")).isa, "baseline":
        monkeypatch.setenv("SHOAL_ISA", isa)
        pool = started(shoal.load_env(path), 11)
        *arrays, info = stack([pool.step(row) for row in draw_actions(pool, 50)])
        assert (info["lanes"] == {"baseline": 2, "avx2": 4, "avx512": 8}[isa]).all()
        outcomes.append(arrays)
    assert_same(*outcomes)


def test_texts_tell_models_apart(tmp_path):
    env_id = shoal.load_env(write(tmp_path / "drift.c", DRIFT))
    envs = [shoal.jax.make(env_id, prize=prize) for prize in ("a", "abcd")]
    first, second = (env.step(env.reset(seed=0)[0], 0.0)[1].reward for env in envs)
    assert second == 4 * first != 0


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a b/$HOME `x`; é'\"\\.c", STARTER),
        ("-rf.c", STARTER.replace("\n", "\r\n")),
        ("bom.c", "\ufeff" + STARTER.rstrip("\n")),
    ],
    ids=["odd name", "CRLF", "byte-order mark"],
)
def test_odd_paths_and_files(name, text, tmp_path, monkeypatch, for_a_card):
    write(tmp_path / name, text)
    monkeypatch.chdir(tmp_path)
    env = shoal.jax.make(shoal.load_env(name), resident=True)
    assert "resident" in str(jax.make_jaxpr(lambda: env.reset(seed=0))())
    assert started(env.id, 1).step([0])[1] == np.float32(-0.01)


def test_an_edit_to_the_file_or_its_header_replaces_the_env(tmp_path):
    header = write(tmp_path / "deep é/prize.h", "#define PRIZE 2")
    included = '#include "deep é/prize.h"\n#include <math.h>'
    path = write(tmp_path / "env.c", STARTER, "#include <math.h>", included, PRIZE, "PRIZE")
    assert first_reward(shoal.load_env(path)) == 2
    old = started("Starter-v0", 1)
    write(header, "#define PRIZE 3")
    assert first_reward(shoal.load_env(path)) == 3
    write(path, STARTER, PRIZE, "PRIZE")
    assert first_reward(shoal.load_env(path, flags=["-DPRIZE=4"])) == 4
    assert old.step([0])[1] == 2


def test_a_gpu_never_gets_other_code_than_was_loaded(tmp_path, for_a_card, monkeypatch):
    header = write(tmp_path / "more/prize.h", "#define PRIZE 1234.5")
    path = write(tmp_path / "env.c", '#include "prize.h"\n' + STARTER, PRIZE, "PRIZE")
    monkeypatch.chdir(tmp_path)
    env = shoal.jax.make(shoal.load_env("env.c", flags=["-Imore"]))
    path.unlink()
    header.unlink()
    monkeypatch.chdir(tmp_path.parent)
    kernel = _resident.compiled(env._kernel_source, "step", False, (80,))
    _, ptx = images.unpack(kernel["_images"])
    # the bits of 1234.5, as a float or a double, in hex or in decimal
    assert re.search(rb"0f449A5000|1150963712|0d40934A0000000000|4653144203864309760", ptx.code)
    write(path, STARTER, PRIZE, "5; float* implicit = (void*)self; *implicit = 0")
    with pytest.raises(shoal.CompileError, match=r"env\.c\(3\d\): error"):
        shoal.jax.make(shoal.load_env(path)).reset(seed=0)


def test_a_cached_env_is_not_compiled_again(tmp_path, monkeypatch):
    path = write(tmp_path / "env.c", STARTER)
    shoal.load_env(path)
    monkeypatch.delattr(subprocess, "run")
    assert shoal.load_env(path, id="Other-v1") == "Other-v1"


def test_processes_share_a_private_cache_at_once(tmp_path):
    path, cache = write(tmp_path / "env.c", STARTER), tmp_path / "new/cache"
    code = "import shoal, sys; print(shoal.make(shoal.load_env(sys.argv[1])).reset(seed=0)[0])"
    settings = {"env": os.environ | {"SHOAL_CACHE_DIR": str(cache)}, "stdout": subprocess.PIPE}
    children = [subprocess.Popen([sys.executable, "-c", code, path], **settings) for _ in range(3)]
    assert len({child.communicate()[0] for child in children}) == 1
    assert [child.returncode for child in children] == [0] * 3
    assert (cache.stat().st_mode & 0o777, len(list(cache.iterdir()))) == (0o700, 1)


def test_a_pickle_loads_its_env_in_another_process(tmp_path):
    path = write(tmp_path / "env.c", STARTER, PRIZE, "PRIZE")
    envs = shoal.make(shoal.load_env(path, id="Mine-v3", flags=["-DPRIZE=6"]))
    envs.reset(seed=0)
    data = pickle.dumps(envs)
    code = "import pickle, sys; print(pickle.loads(bytes.fromhex(sys.argv[1])).step([0])[1])"
    assert run_python(code, data.hex()) == "[6.]\n"
    path.unlink()
    del shoal._registry.ENTRIES["Mine-v3"]
    assert pickle.loads(data).step([0])[1] == first_reward("Mine-v3") == 6


def test_a_prebuilt_library_needs_no_compiler(tmp_path, monkeypatch):
    library = prebuild(write(tmp_path / "env.c", STARTER))
    monkeypatch.setenv("CC", "no-such-cc")
    assert first_reward(shoal.load_env(library)) == np.float32(-0.01)
    with pytest.raises(FileNotFoundError, match=r"env\.c needs the compiler 'no-such-cc'"):
        shoal.load_env(tmp_path / "env.c")


@pytest.mark.parametrize("name", ["starter.c", "drift.c", "every_space.c"])
def test_an_env_built_with_the_first_releases_headers_still_plays(name, tmp_path):
    with tarfile.open(ROOT / "tests/fixtures/env_abi1.tar.gz") as archive:
        archive.extractall(tmp_path, filter="data")
    old = shoal.make(
        shoal.load_env(prebuild(tmp_path / name, f"-I{tmp_path}", "-ffp-contract=off"), id="Old"), 3
    )
    new = shoal.make(
        shoal.load_env(write(tmp_path / "new" / name, (tmp_path / name).read_text())), 3
    )
    assert (old.observation_space, old.action_space) == (new.observation_space, new.action_space)
    for envs in old, new:
        envs.reset(seed=0)
    for _ in range(60):
        actions = new.action_space.sample()
        assert_same(old.step(actions)[:4], new.step(actions)[:4])


def test_an_env_built_for_a_later_release(tmp_path):
    later = "#undef SHOAL_ENV_ABI\n#define SHOAL_ENV_ABI 99\ntypedef struct"
    library = prebuild(write(tmp_path / "env.c", STARTER, "typedef struct", later))
    with pytest.raises(ValueError, match=r"env\.so: it was built for env ABI 99, .* upgrade Shoal"):
        shoal.load_env(library)


def test_an_id_that_is_taken(tmp_path):
    first = write(tmp_path / "first.c", STARTER)
    shoal.load_env(first)
    with pytest.raises(ValueError, match=r"'Starter-v0' is already taken, by .*first\.c; change"):
        shoal.load_env(write(tmp_path / "second.c", STARTER, PRIZE, "9"))
    with pytest.raises(ValueError, match="'CartPole-v1' is already taken, by a built-in env"):
        shoal.load_env(first, id="CartPole-v1")
    assert first_reward("Starter-v0") == np.float32(-0.01)


def test_files_that_are_no_env(tmp_path):
    for name, text, error, match in [
        ("empty.c", "", ValueError, "has neither SHOAL_ENV nor SHOAL_PLAIN_ENV"),
        ("text.so", "not a library" * 9, OSError, r"text\.so: it could not be loaded"),
        ("env.py", STARTER, ValueError, r"must end in \.c or \.so"),
    ]:
        with pytest.raises(error, match=match):
            shoal.load_env(write(tmp_path / name, text))
    for name in "absent.c", "absent.so":
        with pytest.raises(FileNotFoundError, match=name):
            shoal.load_env(tmp_path / name)
    with pytest.raises(ValueError, match=r"cut\.so is cut short"):
        shoal.load_env(truncated(prebuild(write(tmp_path / "cut.c", STARTER))))


def truncated(library):
    library.write_bytes(library.read_bytes()[:5000])
    return library


OBS = '{"obs", SHOAL_FLOAT32, {2}, .range = {-1, 1}'
MISTAKES = [
    (PRIZE, "prize", shoal.CompileError, r"env\.c:31:\d+: error: .*prize"),
    ("const int32_t* action", "const int64_t* action", shoal.CompileError, "_Generic|generic"),
    (PRIZE, "({ double absent(void); absent(); })", OSError, "undefined symbol: absent"),
    ('.name = "Starter-v0",', "", ValueError, "needs a .name"),
    (".step_nanos", ".can_fail = true, .step_nanos", ValueError, "can neither have scratch nor"),
    ("Starter-v0", "a;b", ValueError, "'a;b' cannot be an id"),
    ('"speed"', '"num_envs"', ValueError, "option cannot be called 'num_envs'"),
    ('"speed"', '"noise"', ValueError, "declares the option noise twice"),
    ('"speed", 0.1', '"speed", 2', ValueError, "preset of option speed must be from 0.01 to 1"),
    (
        "SHOAL_INT32, .choices = 4",
        "SHOAL_FLOAT32",
        ValueError,
        "action is float32, but its step takes int32",
    ),
    (", .choices = 4", "", ValueError, "'action' is an action, and so must be int32 with choices"),
    (OBS, OBS.replace("{2}", "{3}"), ValueError, "'obs' takes 12 bytes .* its member has 8"),
    (OBS, OBS.replace("-1, 1", "1, -1"), ValueError, "'obs' has a range that does not run"),
    (OBS, OBS + ", .choices = 2", ValueError, "'obs' has choices, and so needs an integer dtype"),
    (OBS, OBS.replace("obs", "a//b"), ValueError, "do not make a tree"),
    (", SHOAL_MEMBER(state, obs)", "", ValueError, "'obs' needs a SHOAL_MEMBER"),
    ('"distance"', '"env_id"', ValueError, "'env_id' has the name of an info that Shoal gives"),
    (
        '"distance", SHOAL_FLOAT32, .is_info = true',
        '"obs", SHOAL_FLOAT32',
        ValueError,
        "declared twice",
    ),
]


@pytest.mark.parametrize(("old", "new", "error", "match"), MISTAKES, ids=[m[3] for m in MISTAKES])
def test_mistakes_in_the_file(old, new, error, match, tmp_path):
    with pytest.raises(error, match=match):
        shoal.make(shoal.load_env(write(tmp_path / "env.c", STARTER, old, new), flags=["-O0"]))


@pytest.mark.parametrize(
    "edits",
    [
        ("SHOAL_UINT8", "SHOAL_FLOAT32"),
        ("*model = ", "layout->frame.dtype = SHOAL_INT16;\n  *model = "),
    ],
    ids=["declared", "set by open"],
)
def test_a_frame_must_be_uint8(edits, tmp_path):
    env_id = shoal.load_env(write(tmp_path / "env.c", DRIFT, *edits), flags=["-O0"])
    for make in shoal.make, shoal.Pool, shoal.jax.make:
        with pytest.raises(ValueError, match="'frame' is a frame, and so must be uint8"):
            make(env_id)
