"""Envs that are Python objects, behind the engine's pool. See src/engine/model/host.h.

A `Factory` makes the envs, and a `Host` has those of one process and answers the engine's calls.
`layout` turns their spaces into the engine's arrays. Whatever has no fixed size, such as an info or
an exception, goes beside those as `Notes`. `HostedPool` is the caller's side of all that. With
workers, `Children` starts the processes, each of which runs `worker.main`.

`dm` and `parallel` give Gymnasium's interface to dm_env's and PettingZoo's envs, and `agents` joins
the latter's spaces.
"""
