"""An env keeps the files and the code that it was made with, and is known by their content."""

import copy
import gzip
import os
import pickle
import shutil
import subprocess
import zlib
from pathlib import Path

import gymnasium
import jax
import numpy as np
import pytest

import shoal
from fixtures.stored import FOLDER, PROGRAM, rom_options
from shoal._engine import files
from shoal._libmujoco.models import ASSETS
from shoal._toolchain import loader
from shoal.compat import envpool, gymnax
from support import assert_same, draw_actions, run_python, started
from user_envs.sources import LEVEL, STARTER, write, write_hopper, write_level

pytestmark = pytest.mark.usefixtures("forget_loaded_envs")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """The working folder, from which tests name their files by relative paths."""
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    return tmp_path / "work"


def write_game(version):
    rom = rom_options(".")["rom"]
    rom.write_bytes(rom.read_bytes().replace(b"\xa2\xf0", bytes([0xA2, 0xF1 - version])))
    return "ALE/Tetris-v5", {"rom": "tetris.bin", "_any_rom": True}


# Each writes one version of an env's files to the working folder, and returns its id and options.
every_writer = pytest.mark.parametrize("write_env", [write_hopper, write_game, write_level])


def twins(env):
    return copy.copy(env), copy.deepcopy(env), pickle.loads(pickle.dumps(env))


def play(pool):
    return [pool.reset(seed=0), *map(pool.step, draw_actions(pool, 3))]


def pure_results(env):
    action = np.ones(env.action_space.shape, env.action_space.dtype)
    timestep = env.step(env.reset(seed=0)[0], action)[1]
    return np.asarray(timestep.obs), np.asarray(timestep.reward)


@every_writer
@pytest.mark.parametrize("change", ["edit", "remove", "move away"])
def test_copies_play_on_the_same(write_env, change, folder, tmp_path):
    env_id, options = write_env(1)
    pool, env = started(env_id, 2, **options), shoal.jax.make(env_id, **options)
    if change == "remove":
        shutil.rmtree(folder)
    if change != "edit":
        os.chdir(tmp_path)
    if change == "edit":
        write_env(2)
        other = shoal.jax.make(env_id, **options)
        assert other != env
        assert not all(map(np.array_equal, pure_results(other), pure_results(env)))

    saved, expected = pool.snapshot(), play(pool)
    for twin in twins(pool):
        assert twin.snapshot() == pool.snapshot()
        twin.restore(saved)
        assert_same(play(twin), expected)
        assert_same(play(copy.deepcopy(twin)), expected)
    for twin in twins(env):
        assert (twin, hash(twin)) == (env, hash(env))


@pytest.mark.long
def test_pickles_play_on_where_neither_the_files_nor_the_cache_are(folder, tmp_path, monkeypatch):
    monkeypatch.setenv("SHOAL_CACHE_DIR", str(folder / "cache"))
    made = [write_env(1) for write_env in (write_hopper, write_game, write_level)]
    pools = [started(env_id, 2, **options) for env_id, options in made]
    actions = [draw_actions(pool, 1)[0] for pool in pools]
    envs = [shoal.jax.make(env_id, **options) for env_id, options in made]
    (tmp_path / "stored").write_bytes(pickle.dumps((pools, actions, envs)))
    os.chdir(tmp_path)
    shutil.rmtree(folder)
    code = """
        import pathlib, pickle
        pools, actions, envs = pickle.loads(pathlib.Path("stored").read_bytes())
        results = [pool.step(row) for pool, row in zip(pools, actions)]
        print(pickle.dumps((results, [env._env_key for env in envs])).hex())
    """
    printed = run_python(code, SHOAL_CACHE_DIR=str(tmp_path / "other"))
    results, keys = pickle.loads(bytes.fromhex(printed))
    assert_same(results, [pool.step(row) for pool, row in zip(pools, actions, strict=True)])
    assert keys == [env._env_key for env in envs]


def test_adapters_keep_the_code_after_the_id_is_loaded_again():
    env_id, options = write_level(1)
    vector = shoal.make(env_id, render_mode="rgb_array", **options)
    pool, spec = envpool.make_gymnasium(env_id, **options), envpool.make_spec(env_id, **options)
    env, params = gymnax.make(env_id, **options)
    write_level(2)
    Path("level.txt").unlink()

    for envs in copy.deepcopy(vector), copy.deepcopy(pool), envpool.GymnasiumEnvPool(spec):
        envs.reset()
        obs, reward, *_ = envs.step(np.zeros(1, int))
        assert (obs[0, 0], reward[0]) == (111, 1)
    twin = pickle.loads(pickle.dumps(vector))
    twin.reset()
    assert twin.render()[0].tolist() == [[[1, 1, 111]]]
    key = jax.random.key(0)
    for twin in twins(env):
        assert twin.observation_space(params.replace(size=2.0)).shape == (2,)
        obs, _, reward, *_ = twin.step(key, twin.reset(key)[1], 0)
        assert (obs[0], reward) == (111, 1)
    assert started(vector.pool.id, 1).step([0])[0][0, 0] == 222


def test_an_envpool_spec_keeps_its_model():
    env_id, options = write_hopper(1)
    spec, first = (make(env_id, **options) for make in (envpool.make_spec, envpool.make_gymnasium))
    write_hopper(2)
    pools = first, copy.deepcopy(first), envpool.GymnasiumEnvPool(copy.deepcopy(spec))
    expected, *others = [(pool.reset(), pool.step(np.zeros((1, 3)))) for pool in pools]
    assert_same(others, [expected] * 2)


def test_a_pickle_keeps_a_prebuilt_library_and_replaces_no_id():
    def load(stride):
        include = Path(shoal._core.__file__).with_name("include")
        command = ["cc", "-shared", "-fPIC", f"-DSTRIDE={stride}", f"-I{include}", "env.c"]
        subprocess.run([*command, "-o", "env.so"], check=True)
        return shoal.load_env("env.so")

    write(Path("env.c"), LEVEL)
    data = pickle.dumps(started(load(3), 1))
    env_id = load(4)
    assert pickle.loads(data).step([0])[0][0, 0] == 3
    assert started(env_id, 1).step([0])[0][0, 0] == 4


@pytest.mark.long
def test_a_gpu_never_reads_a_header_again_by_its_absolute_path(folder, for_a_card):
    header = write(folder / "own.h", "#define UNUSED 1")
    write(Path("env.c"), f'#include "{header}"\n{STARTER}')
    env = shoal.jax.make(shoal.load_env("env.c"))
    write(header, "#error the GPU's compiler must not read this")
    assert "resident" in str(jax.make_jaxpr(lambda: env.reset(seed=0))())


@pytest.mark.long
def test_code_is_compiled_again_as_it_was_however_it_found_its_files(folder, tmp_path):
    headers = ["absolute.h", "real/linked.h", "forced.h", "more/sought.h", "deep/computed.inc"]

    def write_headers(number):
        for index, name in enumerate(headers):
            write(folder / name, f"#define PART_{index} {number * 10**index}")
        write(folder / "flags.txt", f"-DPART_5={number * 10**5}")
        write(folder / "second.c", f"int part_6(void) {{ return {number * 10**6}; }}")

    write_headers(1)
    Path("link").symlink_to("real")
    head = f"""
        #include "{folder}/absolute.h"
        #include "../link/linked.h"
        #include WHICH
        int part_6(void);
        #define STRIDE (PART_0 + PART_1 + PART_2 + PART_3 + PART_4 + PART_5 + part_6())
    """
    flags = ["-includeforced.h", "-isystem", "more", "-include", "sought.h", "@flags.txt"]
    flags += ["second.c", "-I.", '-DWHICH="deep/computed.inc"']
    pool = started(shoal.load_env(write(Path("src/env.c"), head + LEVEL), flags=flags), 1)
    write_headers(2)
    os.chdir(tmp_path)
    with pytest.MonkeyPatch.context() as patch:  # as on another machine
        patch.setattr("platform.node", lambda: "another")
        patch.setattr(loader, "has_loaded", lambda _: False)
        assert pickle.loads(pickle.dumps(pool)).step([0])[0][0, 0] == 1_111_111


@pytest.mark.long
@pytest.mark.parametrize("library", [["-l", "own"], ["-l:libown.a"]])
def test_a_pickle_has_what_the_build_read_and_no_data_beside_it(library, folder, monkeypatch):
    write_level(1)
    Path("headers/empty").mkdir()
    Path("weights.h5").write_bytes(b"\0private")
    write(Path("level.c"), Path("level.c").read_text(), '"tens.h"', "WHICH")
    flags = ["-Iheaders/empty", "-DWHICH=<../tens.h>", "-Llib", *library]
    data = pickle.dumps(started(shoal.load_env("level.c", flags=flags), 1))
    assert b"private" not in data
    os.chdir("..")
    shutil.rmtree(folder)
    monkeypatch.setattr("platform.node", lambda: "another")
    monkeypatch.setattr(loader, "has_loaded", lambda _: False)
    assert pickle.loads(data).step([0])[0][0, 0] == 111


def test_a_file_too_large_to_keep_is_found_from_another_folder(monkeypatch):
    monkeypatch.setattr(files, "MOST_KEPT_BYTES", 0)
    env_id, options = write_level(1)
    pool = started(env_id, 1, **options)
    os.chdir("..")
    assert copy.deepcopy(pool).step([0])[1] == 1
    write(Path("work/level.txt"), "2")
    with pytest.raises(RuntimeError, match="has changed since the env was made"):
        copy.deepcopy(pool)


def test_a_file_whose_content_is_not_kept_is_refused_once_it_changes(monkeypatch):
    env_id, options = write_level(1)
    write(Path("word"), "1")
    pools = [started(env_id, 1, level="word")]
    monkeypatch.setattr(files, "MOST_KEPT_BYTES", 0)
    pools.append(started(env_id, 1, **options))
    for pool, name in zip(pools, ["word", "level.txt"], strict=True):
        assert copy.deepcopy(pool).step([0])[1] == 1
        write(Path(name), "2")
        with pytest.raises(RuntimeError, match=f"the file {name} has changed since the env was"):
            copy.deepcopy(pool)


@pytest.mark.long
def test_a_pickle_from_another_mujoco_compiles_an_unchanged_file_again(monkeypatch):
    env_id, options = write_hopper(1)
    pool = started(env_id, **options)
    with monkeypatch.context() as patch:
        patch.setattr("mujoco.__version__", "3.3.0")
        data = pickle.dumps(pool)
    with pytest.warns(UserWarning, match="compiled by MuJoCo 3.3.0"):
        assert_same(play(pickle.loads(data)), play(pool))
    write(Path(options["xml_file"]), (ASSETS / "hopper.xml").read_text())
    with pytest.raises(ValueError, match="but it has changed or is gone"):
        pickle.loads(data)


def test_a_stored_pickle_has_its_code_and_files():
    level = pickle.loads(gzip.decompress((FOLDER / "files.pickle1.gz").read_bytes()))
    obs, reward, *_ = level.step([0])
    assert (obs[0, 0], reward[0]) == (3, 7)


def test_a_released_pickle_loads_the_file_that_it_names(folder):
    path = write(folder / "env.c", LEVEL)
    state = started(shoal.load_env(path, flags=["-DSTRIDE=5"]), 1).__getstate__()
    state |= {"arguments": ("Level-v0", 1, 1), "file": ("Level-v0", str(path), ("-DSTRIDE=5",))}
    del shoal._registry.ENTRIES["Level-v0"]
    pool = shoal.Pool.__new__(shoal.Pool)
    pool.__setstate__(state)
    assert pool.step([0])[0][0, 0] == 5
    path.unlink()
    del shoal._registry.ENTRIES["Level-v0"]
    with pytest.raises(FileNotFoundError, match=r"first load Level-v0 with shoal\.load_env"):
        pool.__setstate__(state)


def test_a_path_to_a_file_is_never_a_built_in_of_its_name():
    def check(ours, theirs):
        envs, reference = (
            shoal.make("Hopper-v5", xml_file=ours),
            gymnasium.make("Hopper-v5", **theirs),
        )
        reference.reset(seed=0)
        expected = reference.step(np.zeros(3, np.float32))[0]
        for each in envs, pickle.loads(pickle.dumps(envs)), gymnasium.make_vec(envs.spec):
            each.reset(seed=0)
            assert_same(each.step(np.zeros((1, 3), np.float32))[0][0], expected)

    check(Path("hopper.xml"), {})
    write_hopper(1)
    check(Path("hopper.xml"), {"xml_file": "./hopper.xml"})
    check("hopper.xml", {"xml_file": "hopper.xml"})


def with_crc(crc, head, tail=b""):
    """Return `head`, 48 letters F or H, and `tail`, with the letters chosen to give this CRC-32."""

    def text(bits):
        return head + bytes(b"FH"[bits >> i & 1] for i in range(48)) + tail

    # a CRC is affine in the letters, so Gaussian elimination finds them
    base, basis = zlib.crc32(text(0)), []
    for effect, bits in [
        *((zlib.crc32(text(1 << i)) ^ base, 1 << i) for i in range(48)),
        (crc ^ base, 0),
    ]:
        for known, its_bits in basis:
            if effect ^ known < effect:
                effect, bits = effect ^ known, bits ^ its_bits
        basis.append((effect, bits))
    assert zlib.crc32(text(bits)) == crc
    return text(bits)


def test_maps_with_one_crc_are_different_envs():
    first = b"SH" + b"F" * 48 + b"G"
    maps = [[row.decode()] for row in (first, with_crc(zlib.crc32(first), b"SF", b"G"))]
    envs = [shoal.jax.make("FrozenLake-v1", desc=desc, is_slippery=False) for desc in maps]
    short_key = envs[0]._core.env_key()
    assert envs[1]._core.env_key() == short_key
    assert envs[0] != envs[1]

    go_right = jax.jit(
        lambda env: env.step(env.reset(seed=0)[0], 2)[1].terminated, static_argnums=0
    )
    for env, desc in zip(envs, maps, strict=True):
        reference = gymnasium.make("FrozenLake-v1", desc=desc, is_slippery=False)
        reference.reset(seed=0)
        assert go_right(env) == reference.step(2)[2]

    envs[0]._env_key = short_key
    with pytest.raises(Exception, match="cannot tell apart the models of FrozenLake-v1"):
        jax.block_until_ready(envs[0].reset(seed=0))


def test_roms_with_one_crc_are_different_envs():
    path, envs = rom_options(".")["rom"], []
    first = path.read_bytes()
    head = first[: len(PROGRAM)].replace(b"\xa2\xf0", b"\xa2\xe0")
    for content in first, with_crc(zlib.crc32(first), head, first[len(head) + 48 :]):
        path.write_bytes(content)
        options = {"rom": path, "_any_rom": True}
        envs.append(shoal.jax.make("ALE/Tetris-v5", **options))
        assert_same(
            pure_results(envs[-1])[0], started("ALE/Tetris-v5", 1, **options).step([1])[0][0]
        )
    assert envs[0]._core.env_key() == envs[1]._core.env_key()
    assert envs[0] != envs[1]
    assert not np.array_equal(pure_results(envs[0])[0], pure_results(envs[1])[0])


def test_code_with_one_short_hash_is_different_envs(monkeypatch):
    load = shoal._core.load_env
    monkeypatch.setattr(shoal._core, "load_env", lambda path, env_id, _: load(path, env_id, 7))
    path = write(Path("env.c"), LEVEL)
    envs = [shoal.jax.make(shoal.load_env(path, flags=[f"-DSTRIDE={n}"])) for n in (3, 5)]
    assert envs[0]._core.env_key() == envs[1]._core.env_key()
    assert [pure_results(env)[0][0] for env in envs] == [3, 5]


@every_writer
def test_a_released_program_finds_its_env_by_a_key_without_a_digest(write_env):
    env_id, options = write_env(3)
    env = shoal.jax.make(env_id, max_episode_steps=77, **options)
    expected, env._env_key = pure_results(env), env._core.env_key()
    assert_same(pure_results(env), expected)


def test_one_model_is_one_env_wherever_its_file_is():
    shutil.copy(ASSETS / "hopper.xml", "mine.xml")
    assert shoal.jax.make("Hopper-v5", xml_file="./mine.xml") == shoal.jax.make("Hopper-v5")
    assert shoal.jax.make("Pong-v5", preset="envpool", rom=None) == shoal.jax.make("Pong-v5")
