"""The error for each id that a reference has and Shoal lacks, over the references' registries."""

import ast
import re

import ale_py
import envpool as wheel
import gymnasium
import minigrid  # noqa: F401  # registers its ids
import pytest

import shoal
from shoal import _cli, _registry
from shoal.compat import envpool, gymnax
from support import assert_same, draw_actions, long_but

OURS = set(shoal.list_envs())
GYMNASIUM = {
    env_id: spec
    for env_id, spec in gymnasium.registry.items()
    if env_id not in OURS and not env_id.startswith("shoal/")
}
OLDER_ATARI = [env_id for env_id, spec in GYMNASIUM.items() if "ale_py" in str(spec.entry_point)]


def refusal(env_id, make=shoal.Pool):
    with pytest.raises(ValueError, match=re.escape(env_id)) as error:
        make(env_id)
    assert "nearest" not in str(error.value)
    return str(error.value).replace(env_id, "")


def named_call(env_id):
    """Return the id and the options of the call that an id's error names."""
    call = ast.parse(re.search(r"shoal\.make\(.*\)", refusal(env_id))[0], mode="eval").body
    return call.args[0].value, {word.arg: ast.literal_eval(word.value) for word in call.keywords}


def test_each_of_gymnasiums_ids_gets_its_reason():
    words = {
        "ale_py": "frameskip=",
        "box2d": "Box2D",
        "mujoco": "no longer runs",
        "phys2d": "rewrite in JAX",
        "shimmy": "Shimmy",
        "tabular": "rewrite in JAX",
        "wfc": "wave function collapse",
    }
    for env_id, spec in GYMNASIUM.items():
        (word,) = (word for source, word in words.items() if source in str(spec.entry_point))
        assert word in refusal(env_id)


@pytest.mark.long
def test_each_of_envpools_ids_gets_its_reason():
    words = {
        "box2d": "Box2D|use LunarLander",
        "classic_control": "rewrite in JAX|use Pendulum-v1",
        "gfootball": "Football",
        "gym": "no longer runs",
        "minigrid": "WFC|no longer in the minigrid package",
        "toy_text": "rewrite in JAX|no longer runs",
    }
    adapted = set(envpool.list_all_envs())
    for env_id, (module, *_) in wheel.registration.registry.specs.items():
        family = module.rpartition(".")[2]
        if env_id not in OURS:
            assert re.search(words.get(family, family), refusal(env_id), re.I), env_id
        assert env_id in adapted or env_id not in OURS


def test_an_older_atari_id_names_the_options_that_ale_py_registers_for_it():
    assert len(OLDER_ATARI) >= 124
    for env_id in OLDER_ATARI:
        own_id, options = named_call(env_id)
        assert own_id in OURS
        assert gymnasium.spec(own_id).kwargs | options == GYMNASIUM[env_id].kwargs


ATARI_KINDS = ["Breakout-v0", "PongNoFrameskip-v0"]


@pytest.mark.parametrize("env_id", long_but(ATARI_KINDS[:1], ATARI_KINDS))
def test_the_named_call_plays_the_older_ids_episodes(env_id):
    own_id, options = named_call(env_id)
    ours, theirs = shoal.make(own_id, **options), gymnasium.make_vec(env_id, 1, "sync")
    assert_same(ours.reset(seed=3)[0], theirs.reset(seed=3)[0])
    for actions in draw_actions(ours, 100):
        assert_same(ours.step(actions)[:4], theirs.step(actions)[:4])


@pytest.mark.parametrize(
    ("env_id", "game", "obs_type", "frameskip", "sticky"),
    [  # as ale-py 0.10.2 registers them; later versions do not
        ("ALE/Pong-ram-v5", "Pong", "ram", 4, 0.25),
        ("Pong-ram-v0", "Pong", "ram", (2, 5), 0.25),
        ("Pong-ramNoFrameskip-v4", "Pong", "ram", 1, 0),
        ("PongDeterministic-v4", "Pong", "rgb", 4, 0),
        ("SpaceInvaders-ramDeterministic-v0", "SpaceInvaders", "ram", 3, 0.25),
    ],
)
def test_the_ids_that_ale_py_has_dropped(env_id, game, obs_type, frameskip, sticky):
    own_id, options = named_call(env_id)
    options = {"obs_type": "rgb"} | gymnasium.spec(own_id).kwargs | options
    assert own_id == f"ALE/{game}-v5"
    names = "obs_type", "frameskip", "repeat_action_probability"
    assert [options[name] for name in names] == [obs_type, frameskip, sticky]


def test_the_roms_without_an_id_are_multi_player():
    games = {entry.implied.get("_game") for entry in _registry.ENTRIES.values()}
    others = set(ale_py.roms.get_all_rom_ids()) - games
    assert len(others) == 4
    for rom in others:
        name = rom.title().replace("_", "")
        for env_id in f"ALE/{name}-v5", f"ALE/{name}-ram-v5", f"{name}-v5":
            assert "multi-player" in refusal(env_id)


def test_a_domain_and_a_task_of_dm_controls_suite_name_their_id():
    from dm_control import suite

    for domain, task in suite.ALL_TASKS:
        for env_id in f"{domain}-{task}", f"{domain}_{task}", f"dm_control/{domain}-{task}-v0":
            defaults = wheel.registration.registry.specs[refusal(env_id).split()[-1]]
            assert defaults[1].lower() == f"dmc{domain.replace('_', '')}envspec".lower()
            assert defaults[2]["task_name"] == task


@pytest.mark.long
def test_dm_controls_manipulation_tasks():
    from dm_control import manipulation

    for task in manipulation.ALL:
        assert "manipulation" in refusal(task)
        assert "manipulation" in refusal(f"dm_control/{task}-v0")


@pytest.mark.parametrize("env_id", ["MinAtar/Breakout-v1", "bsuite/catch-v0"])
def test_a_suite_that_gymnax_has_rewritten_names_an_id_that_exists(env_id):
    assert refusal(env_id).split()[-1] in OURS


@pytest.mark.parametrize(
    "env_id", ["BigfishEasy-v0", "Pong-v0", "cheetah-run", "MinAtar/Breakout-v1", "Ant-v3"]
)
def test_every_entry_point_gives_the_same_reason(env_id, capsys):
    makers = shoal.make, shoal.jax.make, gymnax.make, envpool.make_spec, envpool.make_dm
    assert {refusal(env_id, make) for make in makers} == {refusal(env_id)}
    for command in "bench", "record":
        assert _cli.main([command, env_id]) == 1
        assert refusal(env_id) in capsys.readouterr().err.replace(env_id, "")


def test_the_envpool_adapter_points_to_make_for_ids_that_only_shoal_has():
    only_ours = sorted(OURS - set(envpool.list_all_envs()))
    assert "ALE/Pong-v5" in only_ours
    for env_id in only_ours[:: len(only_ours) // 10]:
        assert "use shoal.make('')" in refusal(env_id, envpool.make_spec)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [("Pongg-v5", "Pong-v5"), ("Pong-v6", "Pong-v5"), ("CheetahRn-v1", "CheetahRun-v1")],
)
def test_a_misspelling_still_gets_the_nearest_ids(typed, meant):
    with pytest.raises(ValueError, match=f"the nearest: '{meant}'"):
        shoal.make(typed)
