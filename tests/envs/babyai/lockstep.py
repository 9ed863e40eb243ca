"""Plays one level in Shoal and in the minigrid package, with the package's bot as the player."""

import contextlib
import itertools
import random
from unittest import mock

from minigrid.envs.babyai.core import verifier
from minigrid.utils.baby_ai_bot import BabyAIBot, DisappearedBoxError

import shoal
from envs.minigrid import lockstep, policy
from envs.minigrid.lockstep import assert_same_world

IDS = shoal.list_envs("babyai")


def full_id(name):
    return f"BabyAI-{name}" if name[-3:-1] == "-v" else f"BabyAI-{name}-v0"


def clauses(instruction):
    if isinstance(instruction, verifier.SeqInstr):
        return [*clauses(instruction.instr_a), *clauses(instruction.instr_b)]
    return [instruction]


class Bot(BabyAIBot):
    """The package's bot. It gives up in states where it would fail or plan for ever."""

    def suggest(self, last_action):
        """Return the next action, or None."""
        self.searches_left = 100
        with contextlib.suppress(AssertionError, DisappearedBoxError, TimeoutError, TypeError):
            return self.replan(last_action)

    def _breadth_first_search(self, *arguments, **options):
        self.searches_left -= 1
        if self.searches_left < 0 or len(self.stack) > 100:
            raise TimeoutError
        return super()._breadth_first_search(*arguments, **options)


class Pair(lockstep.Pair):
    """One level in Shoal and in the reference, which has done actions as a global."""

    def __init__(self, env_id, done_actions=False, **options):
        super().__init__(env_id, **options)
        self.done_actions = done_actions
        if done_actions:
            self.ours = shoal.make(env_id, 1, autoreset="disabled", done_actions=True, **options)

    def step(self, action):
        with mock.patch.object(verifier, "use_done_actions", self.done_actions):
            return super().step(int(action))

    def actions(self, dice, whim):
        """Yield the bot's actions. With probability `whim`, or if it gives up, run an errand."""
        env, bot, action = self.theirs, Bot(self.theirs), None
        while True:
            action = bot.suggest(action)
            is_finished = action == env.actions.done and not self.done_actions
            if action is None or is_finished or dice.random() < whim:
                yield from policy.plan(env, dice, whim=0.5)
                bot, action = Bot(env), None
                continue
            yield action

    def with_done_actions(self, actions):
        """Yield the actions, and `done` after each that fulfils a clause, if that is needed."""
        for action in actions:
            before = self.fulfilled()
            yield action
            if self.fulfilled() - before:
                yield self.theirs.actions.done

    def fulfilled(self):
        return {clause for clause in clauses(self.theirs.instrs) if clause.lastStepMatch}

    def play_on(self, dice, whim, steps):
        """Play at most `steps` steps, and return whether the episode has ended."""
        actions = self.with_done_actions(self.actions(dice, whim))
        has_ended = any(map(self.step, itertools.islice(actions, steps)))
        assert_same_world(self.ours.pool, self.theirs)
        return has_ended

    def play_episodes(self, count, seed=0, whim=0.0, steps=400, until=None):
        """Play `count` episodes, or until all of `until` have happened. Return the events seen."""
        dice = random.Random(seed)
        for i in range(count):
            self.reset(None if i else seed)
            self.play_on(dice, whim, steps)
            if until and until <= set(+self.events):
                break
        return set(+self.events)

    def check_time_limit(self):
        """Skip to the last steps of an episode, where turning may also end it."""
        self.reset()
        self.theirs.step_count = self.theirs.max_steps - 2
        self.ours.pool.set({"step_count": self.theirs.step_count})
        assert self.step(0) or self.step(0)


# An id for each of the reference's classes.
LEVELS = list({type(lockstep.reference(i)): i for i in reversed(IDS)}.values())

# Options that no id uses, including the ends of their ranges.
OPTIONS = [
    ("ActionObjDoor", {"num_rows": 4, "num_cols": 5}),
    ("BossLevel", {"room_size": 4, "num_dists": 0, "locked_room_prob": 1}),
    ("BossLevel", {"room_size": 5, "num_rows": 1, "num_cols": 2, "num_dists": 2}),
    ("BossLevel", {"room_size": 5, "unblocking": False, "locations": False, "num_dists": 5}),
    ("BossLevel", {"room_size": 5, "implicit_unlock": False, "max_steps": 30}),
    ("BossLevelNoUnlock", {"room_size": 64, "num_rows": 1, "num_cols": 1, "num_dists": 256}),
    ("FindObjS5", {"room_size": 4, "num_rows": 2, "num_cols": 2}),
    ("GoTo", {"room_size": 4, "num_rows": 1, "num_cols": 21, "num_dists": 2, "doors_open": True}),
    ("GoToDoor", {"num_cols": 4, "agent_view_size": 3}),
    ("GoToImpUnlock-v1", {"room_size": 6, "num_rows": 1, "num_cols": 2}),
    ("GoToLocal", {"room_size": 5, "num_dists": 4}),
    ("GoToObjDoor", {"num_rows": 4, "agent_view_size": 9}),
    ("GoToRedBall", {"room_size": 4, "num_dists": 0, "max_steps": 2}),
    ("GoToRedBallGrey", {"room_size": 12, "num_dists": 30}),
    ("GoToRedBlueBall", {"room_size": 10, "num_dists": 15}),
    ("GoToSeqS5R2", {"instr_kinds": ("seq", "seq", "and"), "implicit_unlock": False}),
    ("KeyCorridorS3R1", {"obj_type": "key"}),
    ("KeyCorridorS3R2", {"obj_type": None, "num_cols": 4}),
    ("KeyInBox", {"room_size": 4, "num_rows": 2, "num_cols": 2}),
    ("MiniBossLevel", {"action_kinds": ["pickup", "putnext"], "instr_kinds": ["seq"]}),
    ("MiniBossLevel", {"action_kinds": ["open"], "instr_kinds": ["and"], "locations": False}),
    ("MoveTwoAcrossS5N2", {"room_size": 6, "objs_per_room": 5}),
    ("OneRoomS8", {"room_size": 5}),
    ("Open", {"room_size": 7, "num_rows": 2, "num_cols": 4}),
    ("OpenDoorLoc", {"room_size": 4, "debug": True}),
    ("OpenDoorsOrderN2", {"num_doors": 3, "num_rows": 2}),
    ("OpenTwoDoors", {"first_color": "grey", "second_color": "grey", "num_rows": 2}),
    ("OpenTwoDoors", {"second_color": "green", "strict": True}),
    ("Pickup", {"num_rows": 2, "num_cols": 1}),
    ("PickupAbove", {"num_rows": 2, "num_cols": 4}),
    ("PickupLoc", {"room_size": 6, "implicit_unlock": False}),
    ("PutNextLocal", {"room_size": 10, "num_objs": 18}),
    ("PutNextS4N1", {"start_carrying": True}),
    ("Synth", {"room_size": 5, "action_kinds": ["goto"], "locked_room_prob": 2, "num_dists": 3}),
    ("SynthLoc", {"room_size": 5, "num_rows": 2, "locked_room_prob": -1, "num_dists": 4}),
    ("SynthSeq", {"room_size": 5, "num_cols": 2, "num_dists": 1}),
    ("UnblockPickup", {"room_size": 6, "num_rows": 2}),
    ("Unlock-v1", {"room_size": 6, "num_rows": 3, "num_cols": 2}),
    ("UnlockLocalDist", {"room_size": 5, "num_rows": 2, "num_cols": 2}),
]
