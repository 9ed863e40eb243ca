"""What chooses the actions of `shoal record`: chance, or a function of the user's."""

from __future__ import annotations

import inspect
import operator
import sys
from typing import TYPE_CHECKING, Any

import numpy as np

from shoal._cli import user_code
from shoal._cli.moves import draw_legal
from shoal._engine.description import MASK
from shoal._env_base import describe

if TYPE_CHECKING:
    from collections.abc import Callable

    import shoal

    Info = dict[str, Any]
    # Chooses actions from the latest (obs, info), steps the envs, and returns the next such pair.
    Actor = Callable[[Any, Info], tuple[Any, Info]]


def random_actor(envs: shoal.VectorEnv, seed: int) -> Actor:
    """Return an actor that draws uniformly among the legal actions."""
    envs.action_space.seed(seed)
    has_mask, random = describe(envs.pool).has_mask, np.random.default_rng(seed)

    def act(_: Any, info: Info) -> tuple[Any, Info]:
        actions = draw_legal(info[MASK], random) if has_mask else envs.action_space.sample()
        obs, *_, info = envs.step(actions)
        return obs, info

    return act


class Policy:
    """A user's function from a batch of observations to a batch of actions."""

    def __init__(self, name: str) -> None:
        """Import "module:function" or "file.py:function". The function's name may have dots."""
        source, _, attribute = name.rpartition(":")
        if not source or not attribute:
            raise ValueError(f"a policy is MODULE:FUNCTION or FILE.py:FUNCTION, not {name!r}")
        module = user_code.load(source)
        try:
            self.name, self.function = name, operator.attrgetter(attribute)(module)
        except AttributeError:
            raise ValueError(f"{source} has no function {attribute}") from None
        if not callable(self.function):
            raise TypeError(f"the policy {name} must be a function, not {self.function!r:.100}")
        self.takes_info = self.read_signature()

    def read_signature(self) -> bool:
        """Return whether the function has a parameter `info`. Refuse one that needs any more."""
        try:
            signature = inspect.signature(self.function)
        except ValueError:  # a function in C may have none
            return False
        takes_info = "info" in signature.parameters
        try:
            signature.bind(None, **({"info": None} if takes_info else {}))
        except TypeError:
            raise TypeError(
                f"the policy {self.name} must take (obs) or (obs, info), not {signature}"
            ) from None
        return takes_info

    def __call__(self, obs: Any, info: Info) -> Any:
        with user_code.reporting(f"the policy {self.name}"):
            return self.function(obs, info=info) if self.takes_info else self.function(obs)


class PolicyActor:
    """An actor that follows a policy, and warns once if that makes an illegal move.

    Some games answer such a move by ending as a loss, which a film would not explain.
    """

    def __init__(self, envs: shoal.VectorEnv, policy: Policy) -> None:
        self.envs, self.policy = envs, policy
        self.checks_moves = describe(envs.pool).has_mask
        self.is_resetting = np.zeros(envs.num_envs, bool)  # so that the next action is ignored

    def __call__(self, obs: Any, info: Info) -> tuple[Any, Info]:
        mask = info[MASK].copy() if self.checks_moves else None
        actions = self.policy(obs, info)
        try:
            obs, _, terminated, truncated, info = self.envs.step(actions)
        except (ValueError, TypeError) as error:
            raise ValueError(
                f"the envs refused the actions of {self.policy.name}: {error}\nA policy returns "
                f"one of {self.envs.single_action_space} for each of the {self.envs.num_envs} envs."
            ) from error
        if mask is not None:
            self.check_moves(np.asarray(actions), mask)
            self.is_resetting = (terminated | truncated) & (self.envs.pool.autoreset == "next_step")
        return obs, info

    def check_moves(self, actions: Any, mask: Any) -> None:
        is_chosen = np.arange(mask.shape[-1]) == actions.reshape(*mask.shape[:-1], 1)
        is_illegal = mask.any(-1) & ~(is_chosen & mask).any(-1)
        if is_illegal[~self.is_resetting].any():
            self.checks_moves = False
            advice = f"a policy(obs, info) finds the legal ones in info[{MASK!r}]"
            print(
                f"shoal: warning: {self.policy.name} made an illegal move; {advice}",
                file=sys.stderr,
            )
