"""Array params reach each env by every route, and bad ones are refused. weights.c shows them."""

import copy
import pickle

import jax
import jax.numpy as jnp
import numpy as np
import pytest

import shoal
from shoal._cli import main
from shoal.compat import envpool, gymnax
from support import ROOT, assert_same, rows

SOURCE = ROOT / "tests/user_envs/weights.c"
BAD_PARAM = 3
MASSES = np.random.default_rng(0).uniform(0, 100, (600, 4))  # more envs than a span has
OFFSETS = np.random.default_rng(1).normal(size=(600, 2, 3))
GO_ON = np.zeros(600, np.int32)


@pytest.fixture
def weights():
    return shoal.load_env(SOURCE)


def seen(count, masses=(1,) * 4, offsets=((1,) * 3,) * 2, scale=1.0):
    """Return what each of `count` envs observes when it finds these params."""
    parts = np.broadcast_to(masses, (count, 4)), np.broadcast_to(offsets, (count, 2, 3))
    return np.c_[parts[0], parts[1].reshape(count, 6), np.broadcast_to(scale, count)]


def doubles(state, name):
    """Return a column of a pure env's state with all its 64 bits."""
    return np.asarray(state[name]).view(np.float64)[..., 0]


@pytest.mark.parametrize(
    "given",
    [{}, {"masses": MASSES[7]}, {"offsets": OFFSETS}, {"masses": MASSES, "offsets": OFFSETS[3]}],
    ids=["none", "shared", "per env", "mixed"],
)
def test_a_pool_gives_each_env_its_own_by_every_route(weights, given):
    own = copy.deepcopy(given)
    pool, expected = shoal.Pool(weights, 600, **own), seen(600, **given)
    for array in own.values():
        array[...] = 0  # the pool has a copy
    assert_same(pool.reset()[0]["at_reset"], expected)
    sender, jitted = (pickle.loads(pickle.dumps(pool)) for _ in range(2))

    ids = np.random.default_rng(0).permutation(600)
    obs, has_arrays, *_ = pool.step(GO_ON, ids)
    assert_same(obs["at_step"], expected[ids])
    assert has_arrays.tolist() == [bool(given)] * 600
    sender.send(GO_ON, ids)
    assert_same(sender.recv()[0], obs)
    handle, _, _, step = jitted.xla()
    assert_same(step(handle, GO_ON)[1][0]["at_step"], expected.astype(np.float32))

    assert_same(shoal.make(weights, 600, **given).reset()[0]["at_reset"], expected)
    theirs = envpool.make_gymnasium(weights, num_envs=600, **given)
    assert_same(theirs.reset()[0]["at_reset"], expected)


def test_a_restored_env_keeps_its_own(weights):
    source, target = (shoal.Pool(weights, 2, masses=MASSES[i : i + 2]) for i in (0, 2))
    source.reset()
    target.restore(source.snapshot())
    obs = target.step(GO_ON[:2])[0]
    assert_same(obs, {"at_reset": seen(2, MASSES[:2]), "at_step": seen(2, MASSES[2:4])})


@pytest.mark.parametrize(
    ("given", "kind", "words"),
    [
        ({"masses": np.ones(2)}, ValueError, r"masses must have shape \(4,\), not \(2,\)"),
        ({"masses": np.ones((2, 3))}, ValueError, r"shape \(4,\) for each env, not \(3,\)"),
        ({"masses": np.ones((3, 4))}, ValueError, "masses has 3 arrays for 2 envs"),
        ({"masses": np.ones((2, 2, 4))}, ValueError, r"shape \(4,\), not \(2, 2, 4\)"),
        ({"offsets": np.ones(6)}, ValueError, r"offsets must have shape \(2, 3\), not \(6,\)"),
        ({"offsets": np.ones((3, 2))}, ValueError, r"shape \(2, 3\), not \(3, 2\)"),
        ({"masses": [1, 1, np.nan, 1]}, ValueError, "masses must be a finite number, not .*NaN"),
        ({"masses": [[1] * 4, [1, 1, 1, -2]]}, ValueError, "masses must be from 0 to 100, not -2"),
        ({"offsets": np.full((2, 3), np.inf)}, ValueError, "offsets must be a finite .*, not inf"),
        ({"masses": 1}, TypeError, "masses must be an array of numbers"),
        ({"masses": None}, TypeError, "masses must be an array of numbers"),
        ({"masses": "heavy"}, TypeError, "masses must be an array of numbers"),
        ({"masses": [[1] * 4, [1]]}, TypeError, "masses cannot be"),
        ({"masses": np.ones(4, complex)}, TypeError, "masses cannot be"),
        ({"masses": np.broadcast_to(1.0, (2**20, 2**20))}, ValueError, "masses has more than"),
        ({"scale": np.ones((2, 1))}, TypeError, "scale cannot be an array with 2 axes"),
        ({"mases": np.ones(4)}, ValueError, "unknown option 'mases'.*masses"),
    ],
)
def test_make_refuses(weights, given, kind, words):
    with pytest.raises(kind, match=words):
        shoal.Pool(weights, 2, **given)


def test_an_array_may_be_empty(weights):
    assert shoal.Pool(weights, 2, length=0, masses=np.ones((2, 0))).reset()[0]["at_reset"].all()
    env = shoal.jax.make(weights, length=0, masses=[])
    _, timestep = env.reset(seed=[0, 1], params={"masses": np.ones((2, 0))})
    assert timestep.obs["at_reset"].all()


def test_a_calls_params_override_those_of_make_for_that_call(weights):
    env = shoal.jax.make(weights, masses=MASSES[0], offsets=OFFSETS[0])
    state, timestep = env.reset(seed=np.arange(600), params={"masses": MASSES, "scale": 0.1})
    first = seen(600, MASSES, OFFSETS[0], 0.1)
    assert_same(doubles(state, "at_reset"), first)
    assert not timestep.info["error"].any()

    ends = np.arange(600) % 2
    state, _ = env.step(state, ends, {"offsets": OFFSETS})
    second = seen(600, MASSES[0], OFFSETS)
    assert_same(doubles(state, "at_step"), second)
    assert_same(doubles(state, "at_reset"), np.where(ends[:, None], second, first))
    state, _ = env.step(state, GO_ON)
    assert_same(doubles(state, "at_step"), seen(600, MASSES[0], OFFSETS[0]))


def test_traced_params_under_vmap_and_export(weights, x64):
    env = shoal.jax.make(weights)

    def play(key, masses, offsets):
        params = {"masses": masses, "offsets": offsets}
        return env.step(env.reset(key, params=params)[0], 0, params)[1].obs

    given = jax.random.split(jax.random.PRNGKey(0), 5), jnp.array(MASSES[:5]), jnp.array(OFFSETS[0])
    exported = shoal.jax.export(jax.jit(jax.vmap(play, (0, 0, None))))(*given)
    expected = seen(5, MASSES[:5], OFFSETS[0]).astype(np.float64 if x64 else np.float32)
    assert_same(exported.call(*given), {"at_reset": expected, "at_step": expected})


def test_an_env_with_a_bad_param_gets_a_code_alone(weights):
    env = shoal.jax.make(weights, masses=MASSES[9])
    masses, scale = MASSES[:6].copy(), np.array([2, 2, 2, 2, 2, 10.0])
    masses[[1, 2, 4], [0, 3, 1]] = np.nan, -1, np.inf
    is_bad = np.array([0, 1, 1, 0, 1, 1], bool)
    params = {"masses": masses, "scale": scale}

    state, timestep = env.reset(seed=np.arange(6), params=params)
    assert timestep.info["error"].tolist() == (is_bad * BAD_PARAM).tolist()
    expected = np.where(is_bad[:, None], seen(6, MASSES[9]), seen(6, masses, scale=scale))
    assert_same(doubles(state, "at_reset"), expected)
    after, timestep = jax.jit(env.step)(state, GO_ON[:6], params)
    assert timestep.info["error"].tolist() == (is_bad * BAD_PARAM).tolist()
    assert_same(rows(after, is_bad), rows(state, is_bad))


def test_a_pure_env_refuses_wrong_shapes(weights):
    with pytest.raises(ValueError, match="masses must be one env's array here"):
        shoal.jax.make(weights, masses=MASSES)
    env = shoal.jax.make(weights)
    for masses in 1.0, np.ones(1), jnp.ones((4, 2)):
        with pytest.raises(ValueError, match=r"masses must have shape \(4,\) after any env axes"):
            env.reset(seed=[0, 1], params={"masses": masses})
    with pytest.raises(ValueError, match=r"masses has shape \(3,\) over envs, but .* \(2,\)"):
        env.reset(seed=[0, 1], params={"masses": MASSES[:3]})


def test_pure_envs_are_equal_only_if_their_arrays_are(weights):
    nudged = np.nextafter(MASSES[0], [0, 0, 0, 100])
    envs = [shoal.jax.make(weights, masses=masses) for masses in (MASSES[0], nudged)]
    assert len({*envs, shoal.jax.make(weights)}) == 3
    assert envs[0] == shoal.jax.make(weights, masses=MASSES[0].tolist())
    assert envs[1] == pickle.loads(pickle.dumps(envs[1]))
    start = jax.jit(lambda env: env.reset(seed=[0])[0], static_argnums=0)
    for env, masses in zip(envs, (MASSES[0], nudged), strict=True):
        assert_same(doubles(start(env), "at_reset"), seen(1, masses))


def test_gymnax_takes_them_in_make_and_in_params(weights):
    env, params = gymnax.make(weights, offsets=OFFSETS[0])
    assert params.masses is None
    params, key = params.replace(masses=MASSES[0]), jax.random.key(0)
    _, state = jax.jit(env.reset)(key, params)
    expected = seen(1, MASSES[0], OFFSETS[0])[0].astype(np.float32)
    obs = jax.jit(env.step)(key, state, 0, params)[0]
    assert_same(obs, {"at_reset": expected, "at_step": expected})


def test_the_list_of_ids_names_them(weights, capsys, monkeypatch):
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    main(["list", "user"])
    assert "length scale masses offsets" in capsys.readouterr().out


@pytest.mark.long
@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('"offsets", SHOAL_FLOAT64', '"offsets", SHOAL_FLOAT32', "must be float64 with a shape"),
        ("{2, 3}", "{2, -3}", "needs a dtype and positive sizes"),
        ("{0, 100}", "{100, 0}", "does not run from low to high"),
        ('{"scale", 1', '{"masses", 1', "has the name of an option"),
        (".layout.array_params_ = declared,", "", "in the layout before `open` too"),
        (".open =", ".is_portable = true, .open =", "a portable env cannot have"),
    ],
)
def test_a_wrong_declaration_is_refused(tmp_path, old, new, words):
    (tmp_path / "wrong.c").write_text(SOURCE.read_text().replace(old, new))
    with pytest.raises(ValueError, match=words):
        shoal.Pool(shoal.load_env(tmp_path / "wrong.c"))
