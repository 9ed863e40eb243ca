"""The report of a family that has none of its own: a NumPy loop, against its reference's."""

from gymnasium.vector import AutoresetMode
from tqdm import tqdm

from declarations import FAMILIES
from figures import machine, ratio
from pages import family_page, fill, table
from shoal._cli import bench

ROUNDS = 15


def speed_row(family: str, env_id: str) -> list[str]:
    """Race Shoal, the reference, and EnvPool if it has the id."""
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
    rates = bench.race(contenders, ROUNDS)
    sizes = f"{scale.num_envs}, {theirs.num_envs}"
    leads = ratio(rates, "reference"), ratio(rates, "EnvPool")
    return [env_id, sizes, f"{rates['Shoal'] / 1e3:.0f}", *leads]


def main(family: str) -> None:
    header = ["NumPy loop", "envs: Shoal's, the reference's", "Shoal, k steps/s"]
    header += ["vs the reference", "vs EnvPool"]
    rows = [speed_row(family, env_id) for env_id in tqdm(FAMILIES[family].bench.ids, family)]
    section = (
        f"`make bench PART={family}`, on {machine('gymnasium', 'envpool')}\n\n{table(header, rows)}"
    )
    fill(family_page(family), speed=section)
    print(section)
