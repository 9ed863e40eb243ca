"""Print, as JSON, what a million envs of one id cost. It needs a process of its own."""

import json
import os
import sys
import time
from pathlib import Path

import numpy as np

import shoal

NUM_ENVS = 10**6


def resident_bytes() -> int:
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE")


def main() -> None:
    space = shoal.Pool(sys.argv[1]).single_action_space
    actions = np.ones((NUM_ENVS, *space.shape), space.dtype)
    before, start = resident_bytes(), time.perf_counter()
    envs = shoal.make(sys.argv[1], NUM_ENVS)
    envs.reset(seed=0)
    seconds = time.perf_counter() - start
    outputs = envs.step(actions)[:4]
    used = resident_bytes() - before - sum(array.nbytes for array in outputs)
    print(json.dumps({"bytes": used / NUM_ENVS, "seconds": seconds}))


if __name__ == "__main__":
    main()
