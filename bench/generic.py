"""The report of a family that has none of its own: a NumPy loop, against its reference's."""

from gymnasium.vector import AutoresetMode
from tqdm import tqdm

import headline
from declarations import FAMILIES
from figures import Rates, machine, ratio
from pages import family_page, fill, table
from shoal._cli import bench

ROUNDS = 15


def race(family: str, env_id: str) -> tuple[Rates, int, int]:
    """Race Shoal, the reference and any EnvPool. Return the rates, and the first two's envs."""
    scale = bench.scale_of(env_id)
    scale = scale._replace(num_envs=FAMILIES[family].bench.num_envs or scale.num_envs)
    actions = bench.draw_actions(env_id, scale.num_envs)
    theirs = FAMILIES[family].reference.make(env_id, scale.max_sync_envs, AutoresetMode.NEXT_STEP)
    theirs.reset(seed=0)
    contenders = [
        bench.loop("Shoal", bench.shoal_envs(env_id, scale.num_envs, None), actions),
        bench.loop("reference", theirs, actions[:, : theirs.num_envs]),
        *(bench.loop("EnvPool", envs, actions) for envs in bench.envpools(env_id, scale.num_envs)),
    ]
    return bench.race(contenders, ROUNDS), scale.num_envs, theirs.num_envs


def speed_row(env_id: str, rates: Rates, our_envs: int, their_envs: int) -> list[str]:
    sizes = f"{our_envs}, {their_envs}"
    leads = ratio(rates, "reference"), ratio(rates, "EnvPool")
    return [env_id, sizes, f"{rates['Shoal'] / 1e3:.0f}", *leads]


def main(family: str) -> None:
    header = ["NumPy loop", "envs: Shoal's, the reference's", "Shoal, k steps/s"]
    header += ["vs the reference", "vs EnvPool"]
    found = {env_id: race(family, env_id) for env_id in tqdm(FAMILIES[family].bench.ids, family)}
    speeds, sizes, _ = zip(*found.values(), strict=True)
    headline.record(family, f"{max(sizes)} envs, NumPy loop", speeds)
    rows = [speed_row(env_id, *own) for env_id, own in found.items()]
    section = (
        f"`make bench PART={family}`, on {machine('gymnasium', 'envpool')}\n\n{table(header, rows)}"
    )
    fill(family_page(family), speed=section)
    print(section)
