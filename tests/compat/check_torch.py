"""shoal.torch beside a Pool with the same seed, eager and compiled. `make test-clients` runs it."""

import copy
import gc
import pickle
import re
import weakref

import gymnasium
import numpy as np
import pytest
import torch
from torch._dynamo.testing import CompileCounterWithBackend

import manual
import shoal
from python_envs.parallel_toys import Relay
from python_envs.toys import Walk
from shoal import wrappers
from shoal.torch import _transfer
from support import MODES, ROOT, assert_same, import_example, map_arrays, run_python
from test_public_surface import LISTED, describe

CART, PENDULUM, GRID = "CartPole-v1", "Pendulum-v1", "MiniGrid-Empty-5x5-v0"
STATISTICS = wrappers.RecordEpisodeStatistics()
AS_FLOAT64 = [STATISTICS, wrappers.DtypeObservation(np.float64)]
# Between them: every kind of space, float64 observations and infos, two sets of statistics, and
# players: one alone, several who take turns, and several who move at once.
CASES = {
    CART: [wrappers.RecordEpisodeStatistics(stats_key="inner"), STATISTICS],
    PENDULUM: [wrappers.NormalizeObservation(), wrappers.NormalizeReward(), *AS_FLOAT64],
    "Blackjack-v1": [],
    "Taxi-v4": [],
    GRID: [STATISTICS],
    "Pong-v5": [],
    "every_space": [],
    "pgx/2048": [STATISTICS],
    "pgx/tic_tac_toe": [STATISTICS],
    "mpe2/simple_spread_v4": [wrappers.NormalizeReward(), STATISTICS],
}

torch.set_num_threads(1)


@pytest.fixture(autouse=True)
def forget_compiled_code():
    torch.compiler.reset()


@pytest.fixture(scope="module")
def every_space():
    return shoal.load_env(ROOT / "tests/user_envs/every_space.c", id="TorchEverySpace-v0")


@pytest.fixture(params=CASES)
def case(request):
    name = request.param
    env_id = request.getfixturevalue(name) if name == "every_space" else name
    return {"env_id": env_id, "wrappers": CASES[name], "max_episode_steps": 3}


def pair(env_id=CART, num_envs=4, seed=0, device="cpu", keep_float64=False, **options):
    """Return an Env and a Pool, which have been reset alike."""
    envs = shoal.torch.make(env_id, num_envs, device=device, keep_float64=keep_float64, **options)
    pool = shoal.Pool(env_id, num_envs, **options)
    envs.reset(seed=seed)
    pool.reset(seed=seed)
    return envs, pool


def draw(pool, steps):
    space = gymnasium.vector.utils.batch_space(pool.single_action_space, pool.num_envs)
    space.seed(0)
    return [space.sample() for _ in range(steps)]


def tensors(arrays):
    return map_arrays(torch.tensor, arrays)


def compiled(function, backend="aot_eager"):
    """Compile one graph. The default backend functionalises and prunes it, but builds no code."""
    return torch.compile(function, fullgraph=True, backend=backend)


def assert_results(ours, theirs, keep_float64=False):
    """Compare tensors with a pool's arrays, bit for bit. Wall times need only the same dtype."""

    def narrow(array):
        return array.astype("f4") if array.dtype == "f8" and not keep_float64 else array

    ours, theirs = map_arrays(lambda tensor: tensor.numpy(), (ours,)), map_arrays(narrow, (theirs,))

    def zero_times(tree):
        if isinstance(tree, dict) and set(tree) == {"r", "l", "t"}:
            return tree | {"t": np.zeros_like(tree["t"])}
        if isinstance(tree, dict):
            return {key: zero_times(part) for key, part in tree.items()}
        return tuple(map(zero_times, tree)) if isinstance(tree, tuple) else tree

    assert_same(zero_times(ours), zero_times(theirs))


# Eager


def test_importing_shoal_leaves_torch_alone_until_it_is_used():
    script = """
        import sys, shoal
        assert "torch" not in sys.modules
        sys.modules["torch"] = None
        try:
            shoal.torch
        except ModuleNotFoundError as error:
            print(error)
    """
    assert "pip install 'shoal[torch]'" in run_python(script)


@pytest.mark.parametrize("keep_float64", [False, True])
@pytest.mark.parametrize("mode", MODES)
def test_kept_results_are_a_pools_and_lie_in_the_space(case, mode, keep_float64):
    envs, pool = pair(**case, autoreset=mode, keep_float64=keep_float64)
    ours, theirs = [envs.reset(seed=torch.arange(4))], [pool.reset(seed=0)]
    for actions in draw(pool, 8):
        ours.append(envs.step(tensors(actions)))
        theirs.append(pool.step(actions))
        if mode == "disabled":
            ours.append(envs.reset(options={"reset_mask": ours[-1][2] | ours[-1][3]}))
            theirs.append(pool.reset(options={"reset_mask": theirs[-1][2] | theirs[-1][3]}))
    assert_results(ours, theirs, keep_float64)
    space = envs.single_observation_space
    obs = map_arrays(lambda tensor: tensor.numpy()[0], ours[-1][0])
    assert obs in space
    if isinstance(space, gymnasium.spaces.Box):
        assert space.dtype == obs.dtype


@pytest.mark.parametrize("wrap", [lambda step: step, compiled], ids=["eager", "compiled"])
@pytest.mark.parametrize(
    ("convert", "dtype"),
    [
        (lambda actions: actions.bfloat16(), "f4"),
        (lambda actions: actions.half(), "f4"),
        (lambda actions: actions.double(), "f8"),
        (lambda actions: actions.requires_grad_(), "f4"),
        (lambda actions: actions.repeat(1, 2)[:, :1], "f4"),
        (lambda actions: actions.numpy(), "f4"),
        (lambda actions: actions.tolist(), "f8"),
    ],
)
def test_actions_keep_their_precision(convert, dtype, wrap):
    (envs, pool), actions = pair(PENDULUM), [[0.6875], [-1.3125], [1.75], [0.15625]]
    assert_results(
        wrap(envs.step)(convert(torch.tensor(actions))), pool.step(np.array(actions, dtype))
    )
    assert_same(envs.pool.get("state"), pool.get("state"))


@pytest.mark.parametrize("wrap", [lambda step: step, compiled], ids=["eager", "compiled"])
def test_a_bad_action_is_named_and_changes_nothing(wrap):
    envs, pool = pair()
    step = wrap(envs.step)
    for actions in [0, 1, 2, 0], [0, 0.5, 0, 0], [0, np.nan, 0, 0], [0, 1], [1j] * 4:
        with pytest.raises((ValueError, TypeError)) as wanted:
            pool.step(torch.tensor(actions).numpy())
        with pytest.raises(wanted.type, match=re.escape(str(wanted.value))):
            step(torch.tensor(actions))
    assert_results(step(torch.ones(4)), pool.step([1] * 4))


def test_bad_arguments_are_named(every_space):
    with pytest.raises(RuntimeError, match="gpu"):
        shoal.torch.make(CART, device="gpu")
    with pytest.raises(TypeError, match="use make"):
        shoal.torch.Env(CART)
    with pytest.raises(ValueError, match="action must be a"):
        pair(every_space)[0].step(torch.zeros(4))
    with pair()[0] as envs:
        pass
    with pytest.raises(RuntimeError, match="closed"):
        envs.step(torch.ones(4))


def test_the_pool_gives_snapshots_and_named_state():
    envs, pool = pair(PENDULUM)
    saved = envs.pool.snapshot()
    envs.step(torch.ones(4, 1))
    assert_results(envs.as_tensors(envs.pool.restore(saved)), pool.restore(pool.snapshot()))
    envs.pool.set({"state": torch.ones(4, 2)})
    pool.set({"state": np.ones((4, 2))})
    assert_results(envs.as_tensors(envs.pool.get("state")), pool.get("state"))


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda envs: pickle.loads(pickle.dumps(envs))])
def test_a_copy_goes_on_by_itself(clone):
    envs, pool = pair(PENDULUM, keep_float64=True, wrappers=CASES[PENDULUM])
    twin, step = clone(envs), compiled(lambda envs: envs.step(torch.ones(4, 1)))
    wanted = pool.step(np.ones((4, 1), "f4"))
    assert_results([step(twin), step(envs)], [wanted, wanted], keep_float64=True)


def test_an_env_is_freed_with_its_last_reference():
    envs, _ = pair()
    pool = weakref.ref(envs.pool)
    del envs
    gc.collect()
    assert pool() is None


# Compiled


@pytest.mark.parametrize("mode", MODES)
def test_compiled_steps_are_a_pools_and_have_the_types_that_were_traced(case, mode):
    envs, pool = pair(**case, autoreset=mode, keep_float64=mode == "disabled")

    def zeros(tensor):
        return torch.zeros(tensor.shape, dtype=tensor.dtype)  # of the type that was traced

    @compiled
    def step(actions):
        timestep = envs.step(actions)
        return timestep, map_arrays(zeros, timestep)

    for actions in draw(pool, 1 if mode == "disabled" else 5):
        (timestep, traced), wanted = step(tensors(actions)), pool.step(actions)
        assert_results(timestep, wanted, keep_float64=mode == "disabled")
        assert_results(traced, map_arrays(np.zeros_like, wanted), keep_float64=mode == "disabled")
        assert list(timestep[-1]) == list(wanted[-1])


@pytest.mark.parametrize("backend", ["aot_eager", "inductor"])
def test_no_step_is_dropped_merged_or_moved_and_equal_envs_share_a_graph(backend):
    def play(one, two, left, right):
        one.step(left)
        first, second = one.step(right), one.step(right)
        other = two.step(right)
        last = one.step(left)
        two.step(left)
        return last, other, second, first

    counter = CompileCounterWithBackend(backend)
    program, actions = compiled(play, counter), (np.zeros(4, int), np.ones(4, int))
    for seed in range(0, 30, 10):
        (one, first), (two, second) = pair(seed=seed), pair(seed=seed + 5)
        for _ in range(3):
            assert_results(program(one, two, *tensors(actions)), play(first, second, *actions))
    assert counter.frame_count == 1
    # Two Envs of one pool keep their order too.
    twin = shoal.torch.Env(one.pool)
    assert_results(program(one, twin, *tensors(actions)), play(first, first, *actions))
    assert_same([one.pool.observe(), two.pool.observe()], [first.observe(), second.observe()])


@pytest.mark.parametrize("backend", ["aot_eager", "inductor"])
def test_a_graph_with_no_result_still_steps(backend):
    envs, pool = pair()

    def play(envs, actions):
        envs.step(actions)

    compiled(play, backend)(envs, torch.ones(4))
    play(pool, np.ones(4))
    assert_same(envs.pool.observe(), pool.observe())


@pytest.mark.usefixtures("forget_loaded_envs")
@pytest.mark.parametrize("wrap", [lambda step: step, compiled], ids=["eager", "compiled"])
def test_a_python_env_gives_sync_vector_envs_results_and_only_numbers_in_a_graph(wrap):
    envs = shoal.torch.make(shoal.register_env(Walk), 4, num_workers=2, keep_float64=True)
    theirs = gymnasium.vector.SyncVectorEnv([Walk] * 4)
    assert_results(envs.reset(seed=3)[0], theirs.reset(seed=3)[0])
    step = wrap(envs.step)
    for actions in draw(theirs, 12):
        (obs, _, *flags, info), (wanted, _, *their_flags, their_info) = (
            step(tensors(actions)),
            theirs.step(actions),
        )
        assert_results((obs, *flags), (wanted, *their_flags))
        assert_results(info["place"], their_info["place"], keep_float64=True)
        if wrap is compiled:
            assert "dtype" not in info
        elif "dtype" in their_info:
            assert list(info["dtype"]) == list(their_info["dtype"])
    envs.close()


@pytest.mark.usefixtures("forget_loaded_envs")
@pytest.mark.parametrize("wrap", [lambda step: step, compiled], ids=["eager", "compiled"])
def test_a_pettingzoo_env_gives_a_pools_rewards_and_flags_for_each_agent(wrap):
    envs, pool = pair(shoal.register_env(Relay), num_workers=0)
    step = wrap(envs.step)
    for actions in draw(pool, 8):
        (*ours, info), (*theirs, their_info) = step(tensors(actions)), pool.step(actions)
        assert_results(ours, theirs)
        for key in "in_play", "terminations", "truncations":
            assert_results(info[key], their_info[key])


def test_the_backward_pass_does_not_step_again():
    envs, pool = pair(PENDULUM)
    weight = torch.ones(4, 1, requires_grad=True)
    compiled(lambda: (envs.step(weight)[0] * weight).sum(), "inductor")().backward()
    obs = pool.step(np.ones((4, 1), "f4"))[0]
    torch.testing.assert_close(weight.grad, torch.tensor(obs).sum(1, keepdim=True))
    assert_same(envs.pool.observe(), obs)


def test_a_graph_runs_in_and_out_of_inference_mode():
    with torch.inference_mode():
        envs, pool = pair()
        step = compiled(envs.step)
        assert_results(step(torch.ones(4)), pool.step([1] * 4))
    assert_results(step(torch.ones(4)), pool.step([1] * 4))


def test_a_reset_breaks_the_graph_and_keeps_its_place():
    def play(envs, actions):
        return envs.step(actions), envs.reset(seed=3), envs.step(actions)

    envs, pool = pair(wrappers=[STATISTICS])
    program = torch.compile(play, backend="aot_eager")
    assert_results(program(envs, torch.ones(4)), play(pool, np.ones(4)))


# Subsets and devices


@pytest.fixture
def late_copies(monkeypatch):
    """Take the CUDA path on the CPU, with copies that run only when the result is called.

    This shows that no step writes to a buffer that was handed to a copy. It cannot show that the
    memory is pinned, or that PyTorch's allocator waits for the copy. That takes a GPU.
    """
    copies = []

    def upload(buffer, device):
        copies.append((torch.zeros_like(buffer), buffer))
        return copies[-1][0]

    monkeypatch.setattr(_transfer, "is_staged", lambda device: True)
    monkeypatch.setattr(_transfer, "staging_buffer", lambda *a: torch.empty(a[0], dtype=a[1]))
    monkeypatch.setattr(_transfer, "upload", upload)
    return lambda: [target.copy_(buffer) for target, buffer in copies]


@pytest.mark.parametrize("keep_float64", [False, True])
def test_staged_results_survive_copies_that_run_late(case, keep_float64, late_copies):
    envs, pool = pair(**case, autoreset="same_step", keep_float64=keep_float64)
    ours, theirs = [envs.reset(seed=1)], [pool.reset(seed=1)]
    for actions in draw(pool, 5):
        ours.append(envs.step(tensors(actions)))
        theirs.append(pool.step(actions))
    assert not ours[-1][-1]["env_id"].any()
    late_copies()
    assert_results(ours, theirs, keep_float64)


@pytest.mark.parametrize("path", ["eager", "compiled", "staged"])
@pytest.mark.parametrize("batch_size", [None, 2])
def test_subsets_and_batches(batch_size, path, request):
    finish = request.getfixturevalue("late_copies") if path == "staged" else lambda: None
    envs, pool = pair(batch_size=batch_size, num_threads=1)
    step = compiled(envs.step) if path == "compiled" else envs.step
    subsets = [[3, 1, 0], [2], [1, 3]] if batch_size else [[3, 1, 0], [2, 0], [1], [0, 1, 2, 3]]
    for ids in subsets:
        timestep = step(torch.ones(len(ids)), torch.tensor(ids))
        finish()
        assert_results(timestep, pool.step([1] * len(ids), ids))


@pytest.mark.parametrize("wrap", [lambda step: step, compiled], ids=["eager", "compiled"])
def test_every_result_is_on_the_chosen_device(wrap):
    envs, _ = pair(GRID, device="meta", autoreset="same_step", wrappers=[STATISTICS])
    devices = set()
    results = envs.reset(), wrap(envs.step)(torch.ones(4))
    map_arrays(lambda tensor: devices.add(tensor.device), results)
    assert devices == {envs.device} == {torch.device("meta")}


@pytest.mark.skipif(not torch.cuda.is_available(), reason="PyTorch has no CUDA device")
@pytest.mark.parametrize("mode", [None, "default", "reduce-overhead"])
def test_results_survive_a_busy_gpu(mode):
    envs, pool = pair("Pendulum-v1", 4096, device="cuda", autoreset="same_step")
    step = torch.compile(envs.step, fullgraph=True, mode=mode) if mode else envs.step
    work, ours, theirs = torch.zeros(8192, 8192, device="cuda"), [], []
    for index, actions in enumerate(draw(pool, 24)):
        work = work @ work  # holds the copies back, while steps with CPU actions run ahead
        ours.append(step(torch.tensor(actions, device="cpu" if index < 20 else "cuda")))
        theirs.append(pool.step(actions))
    assert ours[0][0].is_cuda
    assert_results(map_arrays(torch.Tensor.cpu, ours), theirs)


# The manual


@pytest.mark.parametrize("page", ["docs/getting-started.md", "docs/torch.md"])
def test_the_code_of_the_docs_runs(page):
    names = {}
    exec("\n".join(manual.blocks(page, "py")), names)
    assert names["obs"].shape == (64, 4)


def test_the_example_learns_cartpole(monkeypatch, capsys):
    monkeypatch.setattr("sys.argv", ["ppo_torch.py"])
    import_example("ppo_torch").main()
    returns = [float(text) for text in re.findall(r"mean return (\S+)", capsys.readouterr().out)]
    assert returns[0] < 150
    assert returns[-1] > gymnasium.spec(CART).reward_threshold


def test_the_public_names_are_the_listed_ones():
    found = {
        line
        for name in shoal.torch.__all__
        for line in describe(f"shoal.torch.{name}", getattr(shoal.torch, name))
    }
    assert found == {line for line in LISTED if line.startswith("shoal.torch.")}
