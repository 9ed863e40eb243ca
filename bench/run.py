"""Measure everything, or one part, and rewrite the figures in the docs."""

import argparse

import atari
import classic
import grids
import physics
import pure
import sharded

PARTS = {
    "classic_control": classic.main,
    "atari": atari.main,
    "mujoco": physics.main,
    "grids": grids.main,
    "pure": pure.main,
    "ray": sharded.main,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", choices=PARTS)
    chosen = parser.parse_args().part
    for part, measure in PARTS.items():
        if chosen in (None, part):
            measure()


if __name__ == "__main__":
    main()
