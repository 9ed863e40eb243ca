"""Plays one game in Shoal and in ALE, and compares them after every frame."""

import ale_py
import numpy as np

import shoal
from shoal import _registry

ale_py.ALEInterface.setLoggerMode(ale_py.LoggerMode.Error)

GAMES = {
    entry.implied["_game"]: entry.id
    for entry in _registry.ENTRIES.values()
    if entry.id[:4] == "ALE/"
}
RAM_BYTES = 128


class Lockstep:
    """One game in both emulators, whose RAM, screen, reward and counters must always be equal.

    `rom` is the path of any image. It must be named tetris.bin, or ALE would refuse it.
    `setting` is an index into `self.settings`, which cover every mode and every difficulty.
    """

    def __init__(self, game, seed=0, rom=None, setting=None, stickiness=0.25):
        self.theirs = ale = ale_py.ALEInterface()
        ale.setInt("random_seed", int(np.random.SeedSequence(seed).generate_state(2).view("i4")[1]))
        ale.setFloat("repeat_action_probability", stickiness)
        ale.loadROM(str(rom or ale_py.roms.get_rom_path(game)))
        choices = ale.getAvailableModes(), ale.getAvailableDifficulties()
        self.settings = [[c[i % len(c)] for c in choices] for i in range(max(map(len, choices)))]
        mode, difficulty = (None, None) if setting is None else self.settings[setting]
        if setting is not None:
            ale.setMode(mode)
            ale.setDifficulty(difficulty)

        self.label = f"{rom or game}, seed {seed}, mode {mode}, difficulty {difficulty}"
        self.frame = 0
        self.ours = shoal.Pool(
            GAMES[game],
            autoreset="disabled",
            frameskip=1,
            full_action_space=True,
            repeat_action_probability=stickiness,
            max_num_frames_per_episode=None,
            mode=mode,
            difficulty=difficulty,
            **({"rom": rom, "_any_rom": True} if rom else {}),
        )
        self.actions = ale.getLegalActionSet()
        self.screen = ale.getScreenRGB()
        self.reset(seed)

    def reset(self, seed=None):
        self.theirs.reset_game()
        self.compare(*self.ours.reset(seed=seed))

    def compare(self, obs, info):
        ale = self.theirs
        where = f"{self.label}, frame {self.frame}"
        assert self.ours.get("ram").tobytes() == ale.getRAM().tobytes(), f"RAM: {where}"
        ale.getScreenRGB(self.screen)
        if obs.tobytes() != self.screen.tobytes():
            pixels = np.argwhere((obs[0] != self.screen).any(-1))
            raise AssertionError(f"{len(pixels)} pixels, from {pixels[0]} to {pixels[-1]}: {where}")
        counters = [info[key][0] for key in ("lives", "episode_frame_number", "frame_number")]
        assert counters == [ale.lives(), ale.getEpisodeFrameNumber(), ale.getFrameNumber()], where

    def step(self, action):
        """Play a frame, and return whether it ended the game."""
        self.frame += 1
        obs, reward, terminated, _, info = self.ours.step([action])
        expected = np.float32(self.theirs.act(self.actions[action])), self.theirs.game_over()
        self.compare(obs, info)
        assert (reward[0], terminated[0]) == expected, f"{self.label}, frame {self.frame}"
        return terminated[0]

    def poke(self, values):
        """Set some bytes of RAM, given by index."""
        ram = self.ours.get("ram")
        # Write the last byte last: ALE's getRAM reads it last, which leaves it on the data bus.
        last = RAM_BYTES - 1
        for index, value in [*values.items(), (last, values.get(last, ram[0, last]))]:
            ram[0, index] = value
            self.theirs.setRAM(int(index), int(value))
        self.ours.set({"ram": ram})

    def play(self, frames, random, poke_every=None, reset_every=None):
        """Play random and held actions, resetting at game over. Return the number of resets."""
        resets, action, held = 0, 0, 0
        for frame in range(1, frames + 1):
            if held == 0:
                action = random.integers(len(self.actions))
                held = random.choice([1, 1, 1, 1, 4, 4, 15, 70])
            held -= 1
            if poke_every and frame % poke_every == 0:
                self.poke({random.integers(RAM_BYTES - 1): random.integers(256)})
            if self.step(action) or (reset_every and frame % reset_every == 0):
                self.reset()
                resets += 1
        return resets
