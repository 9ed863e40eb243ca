"""The `shoal` command."""

import argparse
import math
import sys
from collections.abc import Sequence

import shoal
from shoal import _arguments, _bench, _doctor, _registry


def list_ids(args: argparse.Namespace) -> int:
    ids = shoal.list_envs(args.family)
    if not sys.stdout.isatty():
        print(*ids, sep="\n")
        return 0
    width = max(map(len, ids))
    for entry in map(_registry.find, ids):
        options = " ".join(_arguments.public(entry.option_names))
        print(f"{entry.id:{width}}  {entry.family}  {options}".rstrip())
    return 0


def print_race(title: str, contenders: list[_bench.Contender]) -> None:
    rates = _bench.race(contenders)
    print(f"\n{title}")
    unit, prefix = (1e6, "M") if rates["Shoal"] >= 1e6 else (1e3, "k")
    for name, rate in rates.items():
        decimals = max(0, 2 - math.floor(math.log10(rate / unit)))
        ratio = "" if name == "Shoal" else f"   Shoal is {rates['Shoal'] / rate:.1f}x as fast"
        print(f"  {name:10}{rate / unit:9.{decimals}f} {prefix} steps/s{ratio}", flush=True)


def bench(args: argparse.Namespace) -> int:
    scale = _bench.scale_of(args.id)
    num_envs = scale.num_envs if args.num_envs is None else args.num_envs
    case = args.id, num_envs, args.num_threads
    _bench.check_size(args.id, num_envs)
    with shoal.Pool(args.id, num_envs, num_threads=args.num_threads) as pool:
        print(f"{pool.id}: {pool.num_envs} envs, {pool.num_threads} threads, {pool._spec['isa']}")
    print_race("NumPy loop", _bench.loop_contenders(*case))
    if _bench.is_installed("jax"):
        print_race(f"jitted scan of {scale.steps} steps", _bench.scan_contenders(*case))
    absent = [name for name in ("jax", "envpool", "gymnax") if not _bench.is_installed(name)]
    if absent:
        print(f"\nNot installed, so not measured: {', '.join(absent)}")
    return 0


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="shoal", description=shoal.__doc__)
    parser.add_argument("--version", action="version", version=f"shoal {shoal.__version__}")
    commands = parser.add_subparsers(required=True, metavar="command")

    command = commands.add_parser("list", help="list the env ids")
    command.add_argument("family", nargs="?", help="such as classic_control")
    command.set_defaults(run=list_ids)

    command = commands.add_parser("bench", help="time one env beside the peers that are installed")
    command.add_argument("id", help="such as CartPole-v1")
    command.add_argument("--num-envs", type=int, help="default: 4096, or 64 of a costly env")
    command.add_argument("--num-threads", type=int, help="Shoal's threads; default: one per core")
    command.set_defaults(run=bench)

    command = commands.add_parser("doctor", help="check this installation")
    command.set_defaults(run=lambda _: _doctor.examine())

    args = parser.parse_args(argv)
    try:
        return int(args.run(args))
    except (ValueError, RuntimeError, MemoryError, ModuleNotFoundError) as error:
        print(f"shoal: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
