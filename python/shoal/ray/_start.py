"""Joins a Ray cluster, or starts a local one that sends nothing off the machine."""

import contextlib
import warnings
from typing import Any
from unittest import mock

import ray


def start(**options: Any) -> None:
    """Call `ray.init`, and leave out the head's API server if that starts a local Ray.

    Without the dashboard, that process has one job: usage statistics. It asks the clouds' metadata
    servers where it is even when they are turned off, and Ray has no option that prevents it.
    """
    with contextlib.ExitStack() as stack:
        try:
            stack.enter_context(mock.patch("ray._private.node.Node.start_api_server"))
        except (AttributeError, ImportError):
            warnings.warn(
                f"Shoal cannot keep Ray {ray.__version__} from asking cloud metadata servers where "
                "it is; start Ray yourself, with the settings in Shoal's docs/ray.md",
                stacklevel=2,
            )
        ray.init(include_dashboard=False, **options)
