"""The `shoal` command."""

import argparse
import ast
import math
import os
import re
import shlex
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import shoal
from shoal import _registry
from shoal._cli import bench as _bench
from shoal._cli import check as _check
from shoal._cli import doctor
from shoal._cli import record as _record
from shoal._engine import arguments
from shoal._toolchain import build


def list_ids(args: argparse.Namespace) -> int:
    ids = shoal.list_envs(args.family)
    if not sys.stdout.isatty():
        print(*ids, sep="\n")
        return 0
    width = max(map(len, ids))
    for entry in map(_registry.find, ids):
        options = " ".join(arguments.public(entry.option_names))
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
        print(f"{pool.id}: {pool.num_envs} envs, {pool.num_threads} threads, {pool._spec.isa}")
    print_race("NumPy loop", _bench.loop_contenders(*case))
    if _bench.is_installed("jax"):
        print_race(f"jitted scan of {scale.steps} steps", _bench.scan_contenders(*case))
    absent = [name for name in ("jax", "envpool", "gymnax") if not _bench.is_installed(name)]
    if absent:
        print(f"\nNot installed, so not measured: {', '.join(absent)}")
    return 0


def new(args: argparse.Namespace) -> int:
    path = Path(args.name.removesuffix(".c") + ".c")
    words = re.findall(r"[^\W_]+", path.name.removesuffix(".c"))
    if not words:
        raise ValueError(f"the name must have a letter or a digit in it, not be {args.name!r}")
    title = "".join(word[0].upper() + word[1:] for word in words)
    if f"{title}-v0" in _registry.ENTRIES:
        raise ValueError(f"{title}-v0 is a built-in env; choose another name")
    text = (build.SOURCES / "starter.c").read_text().replace("Starter", title)
    try:
        with path.open("x", encoding="utf-8") as file:
            file.write(text)
    except FileExistsError:
        raise ValueError(f"{path} exists already, and has been left as it is") from None
    print(f"Wrote {path}, which defines {title}-v0. Next: shoal check {shlex.quote(str(path))}")
    return 0


def read_option(text: str) -> tuple[str, Any]:
    name, has_value, value = text.partition("=")
    if not has_value:
        raise argparse.ArgumentTypeError(f"an option is NAME=VALUE, not {text!r}")
    try:
        return name, ast.literal_eval(value)
    except (ValueError, SyntaxError):
        return name, value


def check(args: argparse.Namespace) -> int:
    if not 0 < args.timeout < 1e6:
        raise ValueError(f"--timeout must be from 0 to a million seconds, not {args.timeout}")
    return _check.check(args.file, shlex.split(args.flags), dict(args.option), args.timeout)


def record(args: argparse.Namespace) -> int:
    path = args.output or Path(f"{args.id.replace('/', '-')}.gif")
    frames = _record.record(args.id, path, args.num_envs, args.steps, args.height, args.seed)
    print(f"Wrote {frames} frames to {path}.")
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

    command = commands.add_parser("record", help="film a few envs side by side, acting at random")
    command.add_argument("id", help="such as Ant-v5")
    command.add_argument("--output", type=Path, help="a .gif, .mp4, .mkv or .mov; default: ID.gif")
    command.add_argument("--num-envs", type=int, default=4)
    command.add_argument("--steps", type=int, default=200)
    command.add_argument("--height", type=int, default=200, help="of each env, in pixels")
    command.add_argument("--seed", type=int, default=0)
    command.set_defaults(run=record)

    command = commands.add_parser("new", help="write a small working env to start from")
    command.add_argument("name", help="the file will be NAME.c")
    command.set_defaults(run=new)

    command = commands.add_parser("check", help="test an env of your own against the contract")
    command.add_argument("file", help="C, or a library that is built already")
    command.add_argument(
        "--option", action="append", default=[], type=read_option, help="NAME=VALUE, for the env"
    )
    command.add_argument("--flags", default="", help="for the compiler, as in --flags='-lz -DFAST'")
    command.add_argument("--timeout", type=float, default=60, help="seconds for each check")
    command.set_defaults(run=check)

    command = commands.add_parser("doctor", help="check this installation")
    command.set_defaults(run=lambda _: doctor.examine())

    args = parser.parse_args(argv)
    try:
        status = int(args.run(args))
        sys.stdout.flush()
        return status
    except BrokenPipeError:  # the reader, such as `head`, has had enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # for the flush at exit
        return 141
    except (ValueError, RuntimeError, MemoryError, ModuleNotFoundError, OSError) as error:
        print(f"shoal: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
