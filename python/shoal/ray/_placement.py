"""Where Ray is asked to put each worker."""

from __future__ import annotations

import math
from typing import Any, TypeAlias

import ray
from ray.util.scheduling_strategies import PlacementGroupSchedulingStrategy

Placement: TypeAlias = dict[str, Any]  # options of a Ray actor


def choose(num_workers: int, num_threads: int) -> list[list[Placement]]:
    """Return the placements that each worker is to try, in order.

    A placement group, such as a trial of Ray Tune, may have reserved every CPU of the cluster, and
    its tasks may hold all of those. So a worker in the caller's group reserves none, and can always
    start. It leaves a group that is too small only if the cluster has room outside.
    """
    outside = {"num_cpus": num_threads, "scheduling_strategy": "SPREAD"}
    group = ray.util.get_current_placement_group()
    if group is None:
        return [[outside] for _ in range(num_workers)]

    # the bundle of each CPU, from the last, as the caller tends to be in the first
    cpus = [math.ceil(bundle.get("CPU", 0)) for bundle in group.bundle_specs]
    bundles = [index for index, count in enumerate(cpus) for _ in range(count)][::-1] or [0]
    free = ray.available_resources().get("CPU", 0)
    first = [outside] if sum(cpus) < num_workers * num_threads <= free else []
    strategies = [
        PlacementGroupSchedulingStrategy(group, bundles[worker * num_threads % len(bundles)])
        for worker in range(num_workers)
    ]
    return [[*first, {"num_cpus": 0, "scheduling_strategy": each}] for each in strategies]
