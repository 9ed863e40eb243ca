"""The command line's parser, and a function for each subcommand that returns its exit status."""

import argparse
import ast
import contextlib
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
from shoal._cli import bench, check, doctor, python_envs, record
from shoal._engine import arguments
from shoal._env_base import describe
from shoal._toolchain import build


def run_list(args: argparse.Namespace) -> int:
    """Print the ids: with their families and options on a terminal, and bare into a pipe."""
    ids = shoal.list_envs(args.family)
    if not sys.stdout.isatty():
        print(*ids, sep="\n")
        return 0
    width = max(map(len, ids))
    for entry in map(_registry.find, ids):
        options = " ".join(arguments.public(entry.option_names))
        print(f"{entry.id:{width}}  {entry.family}  {options}".rstrip())
    return 0


def print_rates(title: str, contenders: list[bench.Contender]) -> None:
    rates = bench.race(contenders)
    print(f"\n{title}")
    unit, prefix = (1e6, "M") if rates["Shoal"] >= 1e6 else (1e3, "k")
    for name, rate in rates.items():
        decimals = max(0, 2 - math.floor(math.log10(rate / unit)))
        ratio = "" if name == "Shoal" else f"   Shoal is {rates['Shoal'] / rate:.1f}x as fast"
        print(f"  {name:10}{rate / unit:9.{decimals}f} {prefix} steps/s{ratio}", flush=True)


def run_python_bench(args: argparse.Namespace) -> int:
    if args.physics:
        raise ValueError("--physics is for Shoal's own MuJoCo tasks")
    num_envs = python_envs.NUM_ENVS if args.num_envs is None else args.num_envs
    with contextlib.closing(shoal.make(args.id, num_envs, num_threads=args.num_threads)) as envs:
        print(f"{envs.pool.id}: {envs.num_envs} envs")
        print_rates("NumPy loop", python_envs.contenders(envs))
    return 0


def run_bench(args: argparse.Namespace) -> int:
    args.id = python_envs.resolve(args.id)
    if _registry.find(args.id).factory:
        return run_python_bench(args)
    scale = bench.scale_of(args.id)
    num_envs = scale.num_envs if args.num_envs is None else args.num_envs
    case = args.id, num_envs, args.num_threads
    bench.check_size(args.id, num_envs)
    with shoal.Pool(args.id, num_envs, num_threads=args.num_threads) as pool:
        isa = describe(pool).isa
        print(f"{pool.id}: {pool.num_envs} envs, {pool.num_threads} threads, {isa}")
    print_rates("NumPy loop", bench.loop_contenders(*case, physics=args.physics))
    if bench.is_installed("jax"):
        print_rates(
            f"jitted scan of {scale.steps} steps",
            bench.scan_contenders(*case, physics=args.physics),
        )
    absent = [name for name in ("jax", "envpool", "gymnax") if not bench.is_installed(name)]
    if absent:
        print(f"\nNot installed, so not measured: {', '.join(absent)}")
    return 0


def run_new(args: argparse.Namespace) -> int:
    """Write a copy of the starter env under a new name."""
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
    """Parse NAME=VALUE. The value is a Python literal, or failing that a string."""
    name, has_value, value = text.partition("=")
    if not has_value:
        raise argparse.ArgumentTypeError(f"an option is NAME=VALUE, not {text!r}")
    try:
        return name, ast.literal_eval(value)
    except (ValueError, SyntaxError):
        return name, value


def run_check(args: argparse.Namespace) -> int:
    if not 0 < args.timeout < 1e6:
        raise ValueError(f"--timeout must be from 0 to a million seconds, not {args.timeout}")
    return check.check(args.file, shlex.split(args.flags), dict(args.option), args.timeout)


def run_record(args: argparse.Namespace) -> int:
    args.id = python_envs.resolve(args.id)
    path = args.output or Path(f"{args.id.replace('/', '-')}.gif")
    frames = record.record(args.id, path, args.num_envs, args.steps, args.height, args.seed)
    print(f"Wrote {frames} frames to {path}.")
    return 0


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="shoal", description=shoal.__doc__)
    parser.add_argument("--version", action="version", version=f"shoal {shoal.__version__}")
    commands = parser.add_subparsers(required=True, metavar="command")

    command = commands.add_parser("list", help="list the env ids")
    command.add_argument("family", nargs="?", help="such as classic_control")
    command.set_defaults(run=run_list)

    command = commands.add_parser("bench", help="time one env beside the peers that are installed")
    command.add_argument("id", help="such as CartPole-v1, or python/LunarLander-v3")
    command.add_argument("--num-envs", type=int, help="default: 4096, or 64 of a costly env")
    command.add_argument(
        "--num-threads", type=int, help="Shoal's threads or workers; default: one per core"
    )
    command.add_argument("--physics", help="Shoal's, for a MuJoCo task: mujoco, fast or fast32")
    command.set_defaults(run=run_bench)

    command = commands.add_parser("record", help="film a few envs side by side, acting at random")
    command.add_argument("id", help="such as Ant-v5, or python/my_module:make_env")
    command.add_argument("--output", type=Path, help="a .gif, .mp4, .mkv or .mov; default: ID.gif")
    command.add_argument("--num-envs", type=int, default=4)
    command.add_argument("--steps", type=int, default=200)
    command.add_argument("--height", type=int, default=200, help="of each env, in pixels")
    command.add_argument("--seed", type=int, default=0)
    command.set_defaults(run=run_record)

    command = commands.add_parser("new", help="write a small working env to start from")
    command.add_argument("name", help="the file will be NAME.c")
    command.set_defaults(run=run_new)

    command = commands.add_parser("check", help="test an env of your own against the contract")
    command.add_argument("file", help="C, or a library that is built already")
    command.add_argument(
        "--option", action="append", default=[], type=read_option, help="NAME=VALUE, for the env"
    )
    command.add_argument("--flags", default="", help="for the compiler, as in --flags='-lz -DFAST'")
    command.add_argument("--timeout", type=float, default=60, help="seconds for each check")
    command.set_defaults(run=run_check)

    command = commands.add_parser("doctor", help="check this installation")
    command.set_defaults(run=lambda _: doctor.report())

    args = parser.parse_args(argv)
    try:
        status = int(args.run(args))
        sys.stdout.flush()
        return status
    except BrokenPipeError:  # the reader, such as `head`, has closed the pipe
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or the exit flush fails
        return 141  # as a shell reports SIGPIPE
    except (
        ValueError,
        TypeError,
        RuntimeError,
        MemoryError,
        ModuleNotFoundError,
        OSError,
    ) as error:
        print(f"shoal: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130  # as a shell reports SIGINT
