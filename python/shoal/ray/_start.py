"""Joins a Ray cluster, or starts a local one that sends nothing off the machine."""

import contextlib
import warnings
from typing import Any
from unittest import mock

import ray


def start(**options: Any) -> None:
    """Call `ray.init`. If that starts a local Ray, leave out the head node's API server.

    Without the dashboard, that server only gathers usage statistics. It queries the cloud
    providers' metadata servers even when the statistics are off, and no option of Ray's stops it.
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
