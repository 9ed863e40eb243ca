"""Other libraries' interfaces over Shoal's envs.

They are EnvPool's, gymnax's, craftax's, PettingZoo's, Stable-Baselines3's, and Gymnasium's own ids.
Each adapter wraps a pool or a pure env, and learns about it only from its description. What is
particular to a library, such as its ids, option names and defaults, stays in its adapter.
"""
