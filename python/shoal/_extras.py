"""Optional dependencies, imported on first use."""

import importlib


def require(module: str, extra: str) -> None:
    """Import `module`, or say how to install it."""
    try:
        importlib.import_module(module)
    except ModuleNotFoundError as error:
        if error.name != module:
            raise
        raise ModuleNotFoundError(
            f"this needs {module}; install it with: pip install 'shoal[{extra}]'", name=module
        ) from None
