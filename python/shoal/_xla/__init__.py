"""XLA custom calls, which a pool's handle, pure envs and ops share. The modules need JAX.

`ffi` registers the handlers of src/xla and emits calls to them, through JAX's public interface
alone. `barriers` keeps XLA from fusing such a call with its neighbours. `sharding` places its
results on a mesh, and `timesteps` lists and nests a step's arrays. `handle` builds the functions
that `Pool.xla()` returns.
"""
