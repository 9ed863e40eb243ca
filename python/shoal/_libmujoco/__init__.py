"""Access to the MuJoCo that the user has installed, which Shoal neither bundles nor links.

`models` loads a task's model through MuJoCo's Python bindings. `binding` finds the addresses of the
library's functions and the offsets of the model's arrays, and passes them to the engine as a text
option. `renderer` draws frames. The `mujoco` package itself is imported on first use.
"""
