"""BabyAI, for the shared tests, the docs and the benchmarks."""

from envs.declaration import Bench, Case, ContractCase, Docs, Family, Restoring
from envs.minigrid.family import FAMILY as MINIGRID
from shoal._env_base import describe

# What a snapshot does under each option; see `Restoring`.
REFUSED = ["room_size", "num_rows", "num_cols"]
CHANGE_PLAY = ["num_dists", "num_objs", "objs_per_room", "num_doors", "distractors", "obj_type"]
CHANGE_PLAY += ["doors_open", "start_carrying", "select_by", "first_color", "second_color"]
CHANGE_PLAY += ["locked_room_prob", "locations", "unblocking", "implicit_unlock"]
CHANGE_PLAY += ["action_kinds", "instr_kinds", "debug", "strict", "done_actions", "max_steps"]
# Between them, these have every option.
WITH_EVERY_OPTION = ["BossLevel", "GoToObjMazeS4R2", "KeyCorridorS3R1", "OpenDoor", "OpenTwoDoors"]
WITH_EVERY_OPTION += ["OpenDoorsOrderN2", "PutNextLocal", "PutNextS5N2", "UnlockLocal"]


def describe_time_limit(envs):
    spec = describe(envs.pool)
    longest = int(spec.column("steps").range[1])
    varies = "instr_kinds" in spec.options or "action_kinds" in spec.options
    return f"up to {longest}" if varies else str(longest)


FAMILY = Family(
    reference=MINIGRID.reference,
    # One level stands for all, which test_episodes.py compares.
    contract=[ContractCase("BabyAI-GoToLocalS5N2-v0")],
    stored=[Case("BabyAI-MiniBossLevel-v0"), Case("BabyAI-KeyInBox-v0", {"room_size": 4})],
    restoring=Restoring(
        refused=REFUSED,
        change_play=CHANGE_PLAY,
        values={"action_kinds": ["open"], "instr_kinds": ["and"]},
        cases=[Case(f"BabyAI-{name}-v0") for name in WITH_EVERY_OPTION],
    ),
    docs=Docs("BabyAI", describe_time_limit=describe_time_limit),
    bench=Bench(
        [f"BabyAI-{name}-v0" for name in ("GoToLocal", "PutNextLocal", "BossLevel")],
        num_envs=1024,
    ),
)
