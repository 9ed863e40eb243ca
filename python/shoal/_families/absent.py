"""The envs that the reference libraries have and Shoal lacks, recognised by their ids.

Such an id is no misspelling, so its error names its suite and not the nearest of Shoal's ids.
"""

import re
from typing import NamedTuple

# Each suite, with a regular expression that matches its ids whole. The first match counts.
SUITES = {
    "Box2D's CarRacing envs": r"CarRacing-v\d",
    "Minigrid's WFC (wave function collapse) envs": r"MiniGrid-WFC-.+",
    "Shimmy's wrappers of old gym's envs": r"GymV2\dEnvironment-v0",
    "the original MinAtar's games": r"MinAtar/.+",
    "the original bsuite package's envs": r"bsuite/.+",
    "dm_control's locomotion and soccer tasks": r"Dmc[A-Z]\w+-v1|dm_control/locomotion/.+"
    r"|(cmu_humanoid|rodent)_\w+|dm_control/(CmuHumanoid|Rodent)\w+-v0",
    "dm_control's manipulation tasks": r"(dm_control/)?\w+_(features|vision)(-v0)?",
    "Google Research Football's scenarios": r"gfootball/.+",
    "highway-env's envs": r"(?i:highway(-?fast)?|exit|intersection(-?multi-?agent)?|lane-?keeping"
    r"|(merge|roundabout)(-?generic)?|parking(-?(actionrepeat|parked))?|racetrack(-?(large|oval))?"
    r"|two-?way|u-?turn)-v[0-2]",
    "Jumanji's envs": r"Jumanji/.+|(BinPack|Connector)-v[23]"
    r"|(CVRP|Game2048|GraphColoring|Knapsack|PacMan|Snake|TSP)-v1"
    r"|(Cleaner|FlatPack|JobShop|LevelBasedForaging|MMST|Maze|Minesweeper|MultiCVRP|RobotWarehouse"
    r"|RubiksCube(-partly-scrambled)?|SearchAndRescue|SlidingTilePuzzle|Sokoban|Sudoku(-very-easy)?"
    r"|Tetris)-v0",
    "MarlGrid's envs": r"(MarlGrid|Goalcycle)-.+",
    "MetaWorld's tasks": r"Meta-?World/.+",
    "mjlab's tasks": r"Mjlab-.+",
    "MyoSuite's tasks": r"(MyoSuite/|MyoHand|myo[A-Z]|motorFinger).+",
    "MuJoCo Playground's tasks": r"MuJoCoPlayground/.+|(Aero|Aloha|Apollo|Barkour|BerkeleyHumanoid"
    r"|G1|Go1|H1|Leap|Op3|Panda|Spot|T1)[A-Z]\w+-v1",
    "Gymnasium-Robotics' tasks": r"(AdroitHand|Fetch(Pick|Push|Reach|Slide)|FrankaKitchen"
    r"|Hand(Manipulate|Reach)|(Ant|Point)Maze)\w*-v\d",
    "EnvPool's variants of Pgx's Go": r"(ChineseGo\d+x\d+|Go13x13)-v1",
    "Pgx's mahjong games": r"SparrowMahjong-v1",
    "Procgen's games": r"(Bigfish|Bossfight|Caveflyer|Chaser|Climber|Coinrun|Dodgeball|Fruitbot"
    r"|Heist|Jumper|Leaper|Maze|Miner|Ninja|Plunder|Starpilot)"
    r"(Easy|Hard|Extreme|Memory|Exploration)-v0",
    "ViZDoom's scenarios": r"Vizdoom.+|(D1Basic|D2Navigation|D3Battle|D4Battle2|Cig|DeadlyCorridor"
    r"|Basic(Audio|Notifications)?|Deathmatch|DefendThe(Center|Line)|HealthGathering(Supreme)?"
    r"|MultiDuel|MyWayHome|PredictPosition|(Rocket|Simpler)Basic|TakeCover)-v1",
}


class Package(NamedTuple):
    """The package that has a suite's envs in Python."""

    needs: str  # the module without which they do not run
    install: str  # pip's arguments
    example: str  # an argument for `register_env`


PACKAGES = {
    "Box2D's CarRacing envs": Package("Box2D", "box2d pygame-ce", "'CarRacing-v3'"),
    "highway-env's envs": Package("highway_env", "highway-env", "'highway_env:highway-v0'"),
    "MetaWorld's tasks": Package("metaworld", "metaworld", "a_function_that_makes_one"),
    # mjviser 0.0.17 brings mujoco-core 4, which overwrites files of MyoSuite's MuJoCo 3
    "MyoSuite's tasks": Package(
        "myosuite", "myosuite 'mjviser<0.0.17'", "'myosuite:myoLegWalk-v0'"
    ),
    "Gymnasium-Robotics' tasks": Package(
        "gymnasium_robotics", "gymnasium-robotics", "'gymnasium_robotics:PointMaze_UMaze-v3'"
    ),
    "ViZDoom's scenarios": Package(
        "vizdoom", "vizdoom opencv-python-headless", "'vizdoom.gymnasium_wrapper:VizdoomBasic-v1'"
    ),
}

# The suites that gymnax has rewritten, each with the id of one rewrite.
IN_GYMNAX = {
    "the original MinAtar's games": "Breakout-MinAtar",
    "the original bsuite package's envs": "Catch-bsuite",
}

# Gymnasium's rewrites in JAX, each with the id of the original. EnvPool takes them as aliases.
JAX_REWRITES = {
    "phys2d/CartPole-v0": "CartPole-v0",
    "phys2d/CartPole-v1": "CartPole-v1",
    "phys2d/Pendulum-v0": "Pendulum-v1",
    "tabular/Blackjack-v0": "Blackjack-v1",
    "tabular/CliffWalking-v0": "CliffWalking-v1",
}

# EnvPool's ids for Pgx's games, each with Shoal's.
PGX_IDS = {
    "AnimalShogi-v1": "pgx/animal_shogi",
    "Backgammon-v1": "pgx/backgammon",
    "Chess-v1": "pgx/chess",
    "ConnectFour-v1": "pgx/connect_four",
    "GardnerChess-v1": "pgx/gardner_chess",
    "Go9x9-v1": "pgx/go_9x9",
    "Go19x19-v1": "pgx/go_19x19",
    "Hex-v1": "pgx/hex",
    "KuhnPoker-v1": "pgx/kuhn_poker",
    "LeducHoldem-v1": "pgx/leduc_holdem",
    "Othello-v1": "pgx/othello",
    "Play2048-v1": "pgx/2048",
    "Shogi-v1": "pgx/shogi",
    "TicTacToe-v1": "pgx/tic_tac_toe",
}


def suite_of(env_id: str) -> str:
    return next((suite for suite, ids in SUITES.items() if re.fullmatch(ids, env_id)), "")


def package_of(env_id: str) -> Package | None:
    return PACKAGES.get(suite_of(env_id))


def explain(env_id: str) -> str | None:
    """Return what an id is, if it is one of these."""
    if env_id in JAX_REWRITES:
        return (
            f"{env_id} is Gymnasium's rewrite in JAX, whose episodes Shoal does not play; "
            f"it has the original, {JAX_REWRITES[env_id]}"
        )
    if env_id in PGX_IDS:
        return (
            f"{env_id} is EnvPool's id for one of Pgx's games; outside shoal.compat.envpool, "
            f"use {PGX_IDS[env_id]}"
        )
    if not (suite := suite_of(env_id)):
        return None
    reason = f"{env_id} is one of {suite}, which Shoal does not have"
    if suite in IN_GYMNAX:
        reason += f"; it has gymnax's versions, such as {IN_GYMNAX[suite]}"
    if package := PACKAGES.get(suite):
        reason += (
            f" in C; shoal.register_env runs them in Python, as in shoal.make(shoal.register_env("
            f"{package.example})), after: pip install {package.install}"
        )
    return reason
