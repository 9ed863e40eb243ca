"""Measure every family, or some, and rewrite the figures in docs/performance.md and the README."""

import argparse

import atari
import classic

FAMILIES = {"classic_control": classic.main, "atari": atari.main}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("family", nargs="?", choices=FAMILIES)
    chosen = parser.parse_args().family
    for family, measure in FAMILIES.items():
        if chosen in (None, family):
            measure()


if __name__ == "__main__":
    main()
