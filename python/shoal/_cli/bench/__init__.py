"""`shoal bench`: steps per second, for Shoal and for whichever peer libraries are installed.

The benchmarks in bench/ are built from the names here too.
"""

from shoal._cli.bench.command import report
from shoal._cli.bench.contenders import loop_contenders, scan_contenders
from shoal._cli.bench.peers import envpools, gymnax_scan, is_installed
from shoal._cli.bench.timing import Contender, loop, race, replaying, scan, wait_until_idle
from shoal._cli.bench.workload import draw_actions, scale_of, shoal_envs

__all__ = [
    "Contender",
    "draw_actions",
    "envpools",
    "gymnax_scan",
    "is_installed",
    "loop",
    "loop_contenders",
    "race",
    "replaying",
    "report",
    "scale_of",
    "scan",
    "scan_contenders",
    "shoal_envs",
    "wait_until_idle",
]
