"""Batches of reinforcement-learning environments, stepped in C from NumPy, PyTorch or `jax.jit`.

`make` returns a Gymnasium vector env. `Pool` is the batch of envs under it, which can also step
subsets, run asynchronously and take snapshots. `Env` is the single env that
`gymnasium.make("shoal/ID")` returns. `list_envs` names the built-in envs, `load_env` adds one from
a C file, and `register_env` adds one that is written in Python.

`shoal.jax` has the same envs as pure functions, `shoal.torch` takes and returns tensors, and
`shoal.ray` spreads a pool over a cluster. `shoal.wrappers` has the wrappers that run in C,
`shoal.op` puts your own native code in `jax.jit`, and `shoal.compat` has other libraries'
interfaces.

An env's *reference* is the library whose episodes it reproduces, such as Gymnasium or ALE.

# The precision of actions

Actions may have any real dtype, and may be a list, a strided or read-only array, or any object
with `__array__`.

Gymnasium's Pendulum, MountainCarContinuous, Box2D and MuJoCo tasks compute in the dtype of the
action that they are given, although their action space is float32. So do Shoal's, in every
interface: float32 and float64 actions each give the reference's episode for that dtype, and the two
episodes differ. Integers and Python lists count as float64, and 16-bit floats as float32.

- JAX with x64 off rounds actions to float32 before Shoal sees them.
- An info keeps one dtype, so a float32 `reward_ctrl` stays float32. The reward has the unrounded
  cost.
- A [Python env](python-envs.md) gets a `Box` action in the precision that it was given. Any other
  env, [your own in C](own-envs.md) included, gets it in the dtype of its action space.

# Errors

A call that is refused changes nothing, and the pool stays usable. Under JAX, errors that depend on
values arrive as JAX's runtime errors, with the same text.

| Cause                                            | Result                                        |
| ------------------------------------------------ | --------------------------------------------- |
| an unknown id or option                          | `ValueError` with the nearest names           |
| a model array: wrong shape, NaN or out of range  | `ValueError` naming the array                 |
| an action of the wrong shape, or with a NaN      | `ValueError` naming the env and the value     |
| a discrete action out of range or fractional     | the same                                      |
| an `env_id` out of range or repeated             | `ValueError`                                  |
| an env that is in flight, or was never reset     | `RuntimeError`                                |
| an env that has ended, with autoreset disabled   | `RuntimeError`                                |
| `recv` with too few envs in flight               | `RuntimeError`, at once                       |
| a closed pool; a stale or invented handle        | an error that says so                         |
| more envs than the process has memory for        | `MemoryError`, before allocating              |

The limits are 2²⁸ envs and 512 threads per pool, 65,536 open pools with handles, and seeds below
2¹²⁸.

# Threads and forks

Several threads may share a pool. Their calls run one at a time, in the order of arrival.

After a `fork`, an idle pool works in the child. A pool that was in use, or had envs in flight,
raises `RuntimeError` there.

# Ctrl-C

A call on the main thread runs Python's signal handlers every 0.1 s, between two envs. So a shorter
call always finishes, and so does one env's own reset or step. Compiled JAX programs run to their
end. If a handler raises, as Ctrl-C's does with `KeyboardInterrupt`, the call stops there:

- **An interrupted wait**, for envs or for another thread, leaves the envs in flight.
- **An interrupted step still counts**, though its results are lost. The pool's next call first
  steps the envs that were not reached, so a snapshot taken after Ctrl-C is consistent. Closing the
  pool, or resetting or restoring all of it, skips that work.
- **An interrupted reset or restore** leaves its envs as never reset. They raise `RuntimeError`
  until you reset or restore them.

Give the next reset a seed to get reproducible episodes again. A signal handler that returns changes
no result. A handler that uses the pool first waits for the interrupted call to finish.
"""

import importlib as _importlib
import typing as _typing

from shoal import wrappers as wrappers
from shoal._engine.snapshot import Snapshot
from shoal._pool import Pool
from shoal._python_envs import register_env
from shoal._registry import list_envs
from shoal._single_env import Env
from shoal._toolchain.build import CompileError
from shoal._user_envs import load_env
from shoal._vector_env import VectorEnv, make

__all__ = [
    "CompileError",
    "Env",
    "Pool",
    "Snapshot",
    "VectorEnv",
    "list_envs",
    "load_env",
    "make",
    "register_env",
]
__version__ = "0.2.0"

if _typing.TYPE_CHECKING:
    from shoal import jax as jax
    from shoal import op as op
    from shoal import ray as ray
    from shoal import torch as torch
else:

    def __getattr__(name: str) -> object:
        if name in ("jax", "op", "ray", "torch"):  # each needs an extra, so is imported on use
            return _importlib.import_module(f"shoal.{name}")
        raise AttributeError(f"module 'shoal' has no attribute {name!r}")
