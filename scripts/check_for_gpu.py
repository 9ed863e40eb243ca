"""Fails, and says why, unless this Python can build Shoal offline and run it on a GPU."""

import importlib.util
import sys

NEEDED = {"jax": "jax[cuda13]", "ale_py": "ale-py", "dm_env": "dm-env"}
NEEDED |= {"scikit_build_core": "scikit-build-core", "pytest_timeout": "pytest-timeout"}
NEEDED |= {name: name for name in ("cloudpickle", "gymnasium", "pytest", "triton")}

faults = []
if absent := [name for module, name in NEEDED.items() if not importlib.util.find_spec(module)]:
    faults.append(f"These packages are not installed: {' '.join(absent)}")
try:
    import jax

    print("GPUs:", ", ".join(device.device_kind for device in jax.devices("cuda")))
except (ImportError, RuntimeError) as error:
    faults.append(f"JAX has no CUDA device: {error}")
if faults:
    sys.exit(
        "\n".join(
            [f"This needs a GPU. With {sys.executable} (set GPU_PYTHON for another):", *faults]
        )
    )
