"""The operator `shoal::step`, by which a compiled graph steps an env.

A graph names its env by a handle. That is a tensor and so an input, which lets equal envs share
one compilation. The operator also takes `TOKEN`, another input, and returns a token to be stored
there. Each step then depends on the one before, and the caller on the last, so none can be dropped,
merged or moved. It cannot just mutate the token, as PyTorch then refuses a list of results.
"""

import json
import secrets
import weakref
from collections.abc import Callable

import torch

# Takes the leaves of the actions and the envs' ids, and returns the leaves of the timestep.
FlatStep = Callable[[list[torch.Tensor], torch.Tensor | None], list[torch.Tensor]]

STEPS: dict[int, weakref.WeakMethod[FlatStep]] = {}  # by handle


def host_scalar(value: int) -> torch.Tensor:
    """Return a CPU tensor that may be used both inside and outside inference mode."""
    with torch.inference_mode(False):
        return torch.tensor(value, dtype=torch.int64, device="cpu")


TOKEN = host_scalar(0)


def new_handle(method: FlatStep) -> torch.Tensor:
    """Return a handle for a bound method, which lasts as long as its object."""
    key, steps = secrets.randbits(63), STEPS  # random, so that no other process has it
    steps[key] = weakref.WeakMethod(method, lambda _: steps.pop(key))
    return host_scalar(key)


def run(
    token: torch.Tensor,
    handle: torch.Tensor,
    actions: list[torch.Tensor],
    env_id: torch.Tensor | None,
    rows: int,
    types: str,
    device: torch.device,
) -> list[torch.Tensor]:
    """Step, and return a token and the results. Only `describe_results` needs the last three."""
    reference = STEPS.get(int(handle))
    method = reference() if reference else None
    if method is None:
        raise RuntimeError("this graph steps an env that was freed, or is in another process")
    return [token.clone(), *method(actions, env_id)]


def describe_results(
    token: torch.Tensor,
    handle: torch.Tensor,
    actions: list[torch.Tensor],
    env_id: torch.Tensor | None,
    rows: int,
    types: str,
    device: torch.device,
) -> list[torch.Tensor]:
    """Return empty tensors like those of `run`, for the compiler to trace with."""
    return [torch.empty_like(token)] + [
        torch.empty((rows, *shape), dtype=getattr(torch, dtype), device=device)
        for dtype, shape in json.loads(types)
    ]


# The tag keeps a step out of CUDA graphs, whose replay would skip the work on the host.
OPERATOR = torch.library.custom_op(
    "shoal::step", run, mutates_args=(), tags=[torch.Tag.cudagraph_unsafe]
)
OPERATOR.register_fake(describe_results)


def step(
    handle: torch.Tensor,
    actions: list[torch.Tensor],
    env_id: torch.Tensor | None,
    rows: int,
    types: str,
    device: torch.device,
) -> list[torch.Tensor]:
    """Add a step to the graph that is being traced, after every step so far."""
    results: list[torch.Tensor] = OPERATOR(TOKEN, handle, actions, env_id, rows, types, device)
    TOKEN.copy_(results[0])
    return results[1:]
