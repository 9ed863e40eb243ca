"""Other libraries' interfaces over Shoal's envs: EnvPool's, gymnax's and Stable-Baselines3's.

Each adapter wraps a pool or a pure env, and learns about it only from its description. What is
particular to a library, such as its ids, option names and defaults, stays in its adapter.
"""
