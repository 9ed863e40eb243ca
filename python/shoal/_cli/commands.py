"""The command line's parser, the call that each subcommand stands for, and its exit status."""

import argparse
import contextlib
import os
import shlex
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

import shoal
from shoal._cli import bench, check, doctor, info, listing, new, record, target
from shoal._cli.policies import Policy
from shoal._system import native

Run = Callable[[argparse.Namespace], int | None]

SUMMARY = "Batches of reinforcement-learning environments, stepped in C."
BUILT = native.LIBRARY_SUFFIX


def add_env_arguments(command: argparse.ArgumentParser, help: str = "") -> None:
    """Add the arguments that name an env. `help` is for a command that takes only some kinds."""
    any_kind = f"an id such as Ant-v5; a .c or {BUILT} file; or python/ID, python/FILE.py:FUNCTION"
    command.add_argument("env", help=help or f"{any_kind} or python/MODULE:FUNCTION")
    command.add_argument(
        "--option",
        action="append",
        default=[],
        type=target.read_option,
        metavar="NAME=VALUE",
        help="for the env; the value is a Python literal or a word; may be repeated",
    )
    command.add_argument("--flags", default="", help="for the compiler, as in --flags='-lz -DFAST'")


def target_of(args: argparse.Namespace) -> target.Target:
    return target.resolve(args.env, shlex.split(args.flags), dict(args.option))


def run_bench(args: argparse.Namespace) -> None:
    bench.report(target_of(args), args.num_envs, args.num_threads, args.physics)


def run_record(args: argparse.Namespace) -> None:
    env = target_of(args)
    policy = None if args.policy is None else Policy(args.policy)
    path = args.output or Path(f"{env.id.replace('/', '-')}.gif")
    num_envs = env.count_envs(record.NUM_ENVS) if args.num_envs is None else args.num_envs
    frames = record.record(env, policy, path, num_envs, args.steps, args.height, args.seed)
    print(f"Wrote {frames} frames to {path}.")


def run_check(args: argparse.Namespace) -> int:
    if not 0 < args.timeout < 1e6:
        raise ValueError(
            f"--timeout must be above 0 and under a million seconds, not {args.timeout}"
        )
    return check.check(args.env, shlex.split(args.flags), dict(args.option), args.timeout)


def make_parser() -> argparse.ArgumentParser:
    """Return the parser. Each command sets `run`, which returns an exit status or None for 0."""
    epilog = "Each command has its own --help."
    parser = argparse.ArgumentParser(prog="shoal", description=SUMMARY, epilog=epilog)
    parser.add_argument("--version", action="version", version=f"shoal {shoal.__version__}")
    parser.set_defaults(run=lambda _: parser.print_help())
    commands = parser.add_subparsers(title="commands", metavar="command")

    def add_command(name: str, summary: str, run: Run) -> argparse.ArgumentParser:
        description = f"{summary[0].upper()}{summary[1:]}."
        command = commands.add_parser(name, help=summary, description=description)
        command.set_defaults(run=run)
        return command

    command = add_command(
        "list", "list the env ids, or search them", lambda args: listing.print_ids(args.word)
    )
    command.add_argument("word", nargs="?", help="a family such as atari, or a part of an id")

    command = add_command(
        "info",
        "show an env's spaces, options and fields",
        lambda args: info.print_info(target_of(args)),
    )
    add_env_arguments(command)

    command = add_command("bench", "time one env beside the peers that are installed", run_bench)
    add_env_arguments(command)
    command.add_argument("--num-envs", type=int, help="default: 4096, or 64 of a costly env")
    command.add_argument(
        "--num-threads", type=int, help="Shoal's threads or workers; default: one per core"
    )
    command.add_argument("--physics", help="Shoal's, for a MuJoCo task: mujoco, fast or fast32")

    command = add_command("record", "film a few envs side by side", run_record)
    add_env_arguments(command)
    command.add_argument(
        "--policy",
        help="MODULE:FUNCTION or FILE.py:FUNCTION, which maps a batch's (obs) or (obs, info) to "
        "its actions; default: random legal actions",
    )
    command.add_argument("--output", type=Path, help="a .gif, .mp4, .mkv or .mov; default: ID.gif")
    command.add_argument("--num-envs", type=int, help=f"default: {record.NUM_ENVS}")
    command.add_argument("--steps", type=int, default=200, help="default: %(default)s")
    command.add_argument(
        "--height", type=int, default=200, help="of each env, in pixels; default: %(default)s"
    )
    command.add_argument("--seed", type=int, default=0, help="default: %(default)s")

    command = add_command(
        "new", "write a small working env to start from", lambda args: new.write_starter(args.name)
    )
    command.add_argument("name", help="the file will be NAME.c")

    command = add_command("check", "test an env of your own against the contract", run_check)
    add_env_arguments(command, f"a .c file, or a {BUILT} that is built already")
    command.add_argument("--timeout", type=float, default=60, help="seconds for each check")

    add_command("doctor", "check this installation", lambda _: doctor.report())
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    args = make_parser().parse_args(argv)
    try:
        status = args.run(args) or 0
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
        with contextlib.suppress(BrokenPipeError):
            sys.stdout.flush()  # so that the error comes last
        print(f"shoal: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130  # as a shell reports SIGINT
