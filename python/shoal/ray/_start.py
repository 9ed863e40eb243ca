"""Joins a Ray cluster, or starts a local one that sends nothing off the machine."""

from typing import Any
from unittest import mock

import ray


def start(**options: Any) -> None:
    """Call `ray.init`, and leave out the head's API server if that starts a local Ray.

    Without the dashboard, that process has one job: usage statistics. It asks the clouds' metadata
    servers where it is even when they are turned off, and Ray has no option that prevents it.
    """
    with mock.patch("ray._private.node.Node.start_api_server", create=True):
        ray.init(include_dashboard=False, **options)
