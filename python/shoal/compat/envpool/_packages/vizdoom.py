"""EnvPool's ViZDoom ids, from vizdoom, with EnvPool's frames, actions, rewards and infos."""

import itertools
import re
from collections import deque
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import cv2
import gymnasium
import numpy as np
import vizdoom
from numpy.typing import NDArray

from shoal._engine import arguments
from shoal.compat.envpool._form import Form
from shoal.compat.envpool._packages.source import Source

INFOS = (
    *(f"AMMO{slot}" for slot in range(2, 8)),
    *("ARMOR", "DAMAGECOUNT", "DEATHCOUNT", "FRAGCOUNT", "HEALTH", "HITCOUNT", "KILLCOUNT"),
    *("SELECTED_WEAPON", "SELECTED_WEAPON_AMMO", "USER2"),
)

# For each game variable, the reward for a unit gained and for a unit lost.
WEAPON_WORTH = dict(enumerate((1, 1, 1, 5, 5, 5, 10, 10)))
REWARDS = {
    **{f"AMMO{slot}": (2e-4 * worth, -1e-4 * worth) for slot, worth in WEAPON_WORTH.items()},
    "ARMOR": (0.005, -0.001),
    "DAMAGECOUNT": (0.003, -0.003),
    "DEATHCOUNT": (-0.75, 0.75),
    "FRAGCOUNT": (1.0, -1.5),
    "HEALTH": (0.005, -0.003),
    "HITCOUNT": (0.01, -0.01),
    "KILLCOUNT": (1.0, 0.0),
    **{f"WEAPON{slot}": (0.02 * worth, -0.01 * worth) for slot, worth in WEAPON_WORTH.items()},
}

DEFAULTS: dict[str, Any] = {
    "img_height": 84,
    "img_width": 84,
    "stack_num": 4,
    "frame_skip": 4,
    "force_speed": False,
    "use_combined_action": False,
    "use_inter_area_resize": True,
    "weapon_duration": 5,
    "reward_config": REWARDS,
    "selected_weapon_reward_config": {slot: 2e-4 * worth for slot, worth in WEAPON_WORTH.items()},
    "cfg_path": "",
    "wad_path": "",
    "game_args": "",
    "map_id": "map01",
}
ONLY_DEFAULTS: dict[str, Any] = {
    "lmp_save_dir": "",
    "episodic_life": False,
    "delta_button_config": {},
}

# A combined action presses at most one button of each group.
EXCLUSIVE = (
    {"MOVE_FORWARD", "MOVE_BACKWARD"},
    {"MOVE_LEFT", "MOVE_RIGHT"},
    {"MOVE_UP", "MOVE_DOWN"},
    {"TURN_LEFT", "TURN_RIGHT"},
    {"LOOK_UP", "LOOK_DOWN"},
    {"SELECT_NEXT_WEAPON", "SELECT_PREV_WEAPON"},
    {f"SELECT_WEAPON{slot}" for slot in range(10)},
)


def combined_actions(buttons: Sequence[str], force_speed: bool) -> NDArray[np.float64]:
    """Return the buttons' values in each combined action, in EnvPool's order."""
    groups: dict[str, list[str]] = {}
    for name in sorted(buttons, key=lambda name: getattr(vizdoom.Button, name).value):
        if not name.endswith("_DELTA"):
            key = min(next((group for group in EXCLUSIVE if name in group), {name}))
            groups.setdefault(key, [""]).append(name)
    if force_speed and "SPEED" in groups:
        groups["SPEED"].remove("")
    choices = itertools.product(*groups.values())
    return np.array([[name in pressed for name in buttons] for pressed in choices], float)


class Shaping:
    """EnvPool's reward, which is for changes in game variables and ignores the scenario's own."""

    def __init__(self, config: Mapping[str, Any]) -> None:
        self.rewards = config["reward_config"]
        self.weapon_rewards = config["selected_weapon_reward_config"]
        self.duration = config["weapon_duration"]

    def start(self, variables: Mapping[str, float]) -> None:
        self.last, self.steps_held = variables, 1

    def reward(self, variables: Mapping[str, float]) -> float:
        total = 0.0
        for name, (for_gain, for_loss) in self.rewards.items():
            change = variables[name] - self.last[name]
            total += change * for_gain if change > 0 else -change * for_loss
        weapon = variables["SELECTED_WEAPON"]
        self.steps_held = self.steps_held + 1 if weapon == self.last["SELECTED_WEAPON"] else 1
        if self.steps_held >= self.duration and variables["SELECTED_WEAPON_AMMO"] > 0:
            total += self.weapon_rewards.get(int(weapon), 0)
        self.last = variables
        return total


def load_game(config: Mapping[str, Any]) -> Any:
    """Return a game that is set up but not started."""
    for name in "cfg_path", "wad_path":
        if not Path(config[name]).is_file():
            raise ValueError(
                f"{name} must be a file, not {config[name]!r}; VizdoomCustom-v1 needs both paths, "
                "and so do D1Basic-v1 to D4Battle2-v1, whose maps the vizdoom package lacks"
            )
    game = vizdoom.DoomGame()
    game.set_render_screen_flashes(False)  # EnvPool's default, which a config may change
    game.load_config(str(config["cfg_path"]))
    game.set_doom_scenario_path(str(config["wad_path"]))
    game.set_doom_map(config["map_id"])
    game.add_game_args(config["game_args"])
    game.set_window_visible(False)
    game.set_mode(vizdoom.Mode.PLAYER)
    game.set_episode_timeout(0)  # the pool has the time limit
    game.set_audio_buffer_enabled(False)  # no observation has it, and it needs OpenAL
    if game.get_screen_channels() > 1:
        game.set_screen_format(vizdoom.ScreenFormat.CRCGCB)
    return game


class Doom(gymnasium.Env[Any, Any]):
    """One game, whose observation is its last frames, resized and joined on the channel axis."""

    metadata = {"render_modes": ["rgb_array"], "render_fps": 35}  # noqa: RUF012

    def __init__(self, render_mode: str | None = None, **config: Any) -> None:
        self.render_mode = render_mode
        self.width, self.height, stack_num, self.frame_skip = (
            arguments.read_size(name, config[name])
            for name in ("img_width", "img_height", "stack_num", "frame_skip")
        )
        self.filter = cv2.INTER_AREA if config["use_inter_area_resize"] else cv2.INTER_LINEAR
        self.shaping = Shaping(config)
        self.variables = {}
        for name in (*INFOS, *config["reward_config"]):
            if name not in vizdoom.GameVariable.__members__:
                raise ValueError(f"reward_config has {name!r}, which is no game variable")
            self.variables[name] = getattr(vizdoom.GameVariable, name)
        self.game = load_game(config)

        self.frames: deque[NDArray[np.uint8]] = deque(maxlen=stack_num)
        shape = stack_num * self.game.get_screen_channels(), self.height, self.width
        self.observation_space = gymnasium.spaces.Box(0, 255, shape, np.uint8)
        buttons = [button.name for button in self.game.get_available_buttons()]
        self.actions = None
        self.action_space = gymnasium.spaces.Box(-np.inf, np.inf, (len(buttons),), np.float64)
        if config["use_combined_action"]:
            self.actions = combined_actions(buttons, config["force_speed"])
            self.action_space = gymnasium.spaces.Discrete(len(self.actions))

    def look(self) -> dict[str, float]:
        """Add the game's frame to the stack, and return its variables."""
        screen = self.game.get_state().screen_buffer
        self.screen = screen.reshape(-1, *screen.shape[-2:])
        size = self.width, self.height
        planes = [cv2.resize(plane, size, interpolation=self.filter) for plane in self.screen]
        self.frames.append(np.stack(planes))
        return {name: self.game.get_game_variable(each) for name, each in self.variables.items()}

    def info(self) -> dict[str, float]:
        return {name: self.shaping.last[name] for name in INFOS}

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> Any:
        super().reset(seed=seed)
        if not self.game.is_running():
            self.game.init()
        if seed is not None:
            self.game.set_seed(seed % 2**32)
        self.game.new_episode()
        self.shaping.start(self.look())
        self.frames.extend([self.frames[-1]] * (self.frames.maxlen or 0))
        return np.concatenate(self.frames), self.info()

    def step(self, action: Any) -> Any:
        values = action if self.actions is None else self.actions[action]
        self.game.make_action(np.asarray(values, float).tolist(), self.frame_skip)
        # a finished game has no state, so as in EnvPool its last step shows and earns nothing new
        has_ended = self.game.is_episode_finished()
        reward = 0.0 if has_ended else self.shaping.reward(self.look())
        return np.concatenate(self.frames), reward, has_ended, False, self.info()

    def render(self) -> Any:
        return np.broadcast_to(self.screen, (3, *self.screen.shape[1:])).transpose(1, 2, 0).copy()

    def close(self) -> None:
        self.game.close()


def task(task_id: str) -> Source:
    if task_id.startswith("Vizdoom") and task_id != "VizdoomCustom-v1":
        raise ValueError(
            f"EnvPool has no {task_id}; "
            f"use shoal.register_env('vizdoom.gymnasium_wrapper:{task_id}')"
        )
    name = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", task_id.removesuffix("-v1")).lower()
    defaults = dict(DEFAULTS, game_args="-deathmatch" if name in ("cig", "multi_duel") else "")
    if (path := Path(vizdoom.scenarios_path, f"{name}.cfg")).exists():
        defaults |= {"cfg_path": str(path), "wad_path": str(path.with_suffix(".wad"))}
    options: dict[str, tuple[str | None, Any]] = {key: (key, v) for key, v in defaults.items()}
    options |= {key: (None, value) for key, value in ONLY_DEFAULTS.items()}
    return Source(Doom, 525, None, Form(options))
