"""`shoal new`, and `shoal check` on envs that are broken in each way."""

import re

import pytest

from shoal._cli import main
from support import long_but
from user_envs.sources import DRIFT, EVERY_SPACE, STARTER, write

REWARD_LINE = "call->reward = call->terminated ? 1 : -0.01;"
MATH = "#include <math.h>"
LIBC = "".join(f"#include <{name}.h>\n" for name in ("math", "stdlib", "time", "unistd"))
STATE_STORE = "shoal_store(data->state[0], env, x);"
OBS_STORE = "((double*)outputs[0])[i] = x[i];"
PARTS = '.layout.state[0].parts = (const shoal_part[]){{"x", SHOAL_FLOAT32, 0, 1}, {NULL}}, .name'
THREAD_DEPENDENT = "usleep(100); call->reward = syscall(SYS_gettid) == getpid();"


def starter_with(line, *more):
    """Return the starter env and edits that replace its reward with `line`, followed by `more`."""
    return STARTER, MATH, LIBC + "#include <sys/syscall.h>", REWARD_LINE, line, *more


# For each fault: a source and its edits, the check that must fail, and a pattern for the message.
BROKEN = {
    "an index past a member": (
        starter_with("self->obs[*action] = 0;"),
        "bounds",
        r"env\.c:\d+.* out of bounds",
    ),
    "a write into the next env": (
        starter_with("self[1].distance = 0;"),
        "bounds",
        "step writes out of bounds, past .* 'state'",
    ),
    "a write before the state": (
        (DRIFT, "[row] = options", "[0] = options"),
        "bounds",
        "reset writes out of bounds, before .* 'x'",
    ),
    "the env's row in the call's array": (
        (DRIFT, "(io->reward, row", "(io->reward, env"),
        "bounds",
        "past .* 'reward'",
    ),
    "an output that is too long": (
        (DRIFT, "i < count", "i <= count"),
        "bounds",
        "observe writes out of bounds, past .* 'obs'",
    ),
    "an output left unwritten": (
        (DRIFT, OBS_STORE, f"if (x[i] > 0) {OBS_STORE}"),
        "bounds",
        "observe does not write .* 'obs'",
    ),
    "an observe that writes state": (
        (DRIFT, OBS_STORE, f"{{ {OBS_STORE} ((double*)x)[i] /= 2; }}"),
        "bounds",
        "observe may only read",
    ),
    "a frame that is too long": (
        (DRIFT, "0, 6);", "0, 7);"),
        "renders",
        "render writes out of bounds, past .* 'frame'",
    ),
    "a pixel far before the frame": (
        (DRIFT, "{1, 2, 3}", "{9, 900, 3}", "0, 6);", "0, 9 * 2700); rgb[-2700] = 0;"),
        "renders",
        "render writes out of bounds, before .* 'frame'",
    ),
    "a frame left unwritten": (
        (DRIFT, "0, 6);", "0, 5);"),
        "renders",
        "render does not write .* 'frame'",
    ),
    "a render that writes state": (
        (DRIFT, "0, 6);", "0, 6); ((double*)data->state[0])[row] /= 2;"),
        "renders",
        "render may only read",
    ),
    "a render of another row": (
        (DRIFT, "state[0])[row] > 0 ? 255", "state[0])[row > 9 ? 0 : row] > 0 ? 255"),
        "renders",
        "does not follow from its env's state",
    ),
    "a frame of floats": ((DRIFT, "SHOAL_UINT8", "SHOAL_FLOAT32"), "loads", "must be uint8"),
    "a wild pointer": (
        starter_with("*(volatile int*)(uintptr_t)(8 + *action * 4) = 1;"),
        "bounds",
        "crashed: Segmentation fault",
    ),
    "an exit": (starter_with("exit(0);"), "bounds", "The process was ended"),
    "a static variable": (
        starter_with("static int steps; call->reward = ++steps % 7 == 0;"),
        "global",
        "hidden state: .* static variable",
    ),
    "rand": (
        starter_with("call->reward = rand();"),
        "deterministic",
        "not deterministic.* step 1 of env 0, the reward is",
    ),
    "state in the model": (
        (DRIFT, STATE_STORE, f"{STATE_STORE} *(double*)data->model += 1;"),
        "hidden state",
        "in the model",
    ),
    "the row's number": (
        starter_with("call->reward = (double)call->row;"),
        "batch order",
        "depends on the batch order",
    ),
    "the thread": (
        starter_with(THREAD_DEPENDENT, "step_nanos = 20", "step_nanos = 1e5"),
        "threads",
        "depends on the threads",
    ),
    "a narrow space": (
        (STARTER, "{-1, 1}", "{-1, 0.9}"),
        "space",
        r"outside its space.* obs\[\d\] is 0\.9",
    ),
    "a NaN": (
        starter_with("call->reward = self->distance > 1 ? NAN : 0;"),
        "space",
        "reward is not a finite",
    ),
    "a missing part": (
        (STARTER, ".name", PARTS),
        "snapshot",
        "does not hold the whole state.* differently",
    ),
    "a pointer": (
        starter_with(
            "call->reward = *self->prize;",
            "float distance;",
            "float distance; const double* prize;",
            "  for (int axis",
            "  static const double prize = 3; self->prize = &prize; for (int axis",
        ),
        "snapshot",
        "crashes.*no pointer",
    ),
    "a typo": (starter_with("reward = 1;"), "loads", r"env\.c:\d+:\d+: error"),
}


@pytest.mark.parametrize(
    "fault", long_but(["a frame that is too long", "a write into the next env", "rand"], BROKEN)
)
def test_a_broken_env_is_told_so_in_plain_words(fault, tmp_path, capfd):
    source, title, words = BROKEN[fault]
    assert main(["check", str(write(tmp_path / "env.c", *source))]) == 1
    printed = "".join(capfd.readouterr())
    assert re.search(f"^FAIL .*{title}", printed, re.M), printed
    assert re.search(words, printed, re.S), printed


FORGETFUL = """
#include "shoal/plain.h"
typedef struct state { float obs[1], kept; int steps; } state;
static void reset(state* self, shoal_env_call* call) { self->obs[0] = self->steps = 0; RESET; }
static void step(state* self, const int32_t* action, shoal_env_call* call) {
  call->terminated = ++self->steps == 7;
  STEP;
}
SHOAL_PLAIN_ENV(state, .name = "Forgetful-v0",
    .layout.action = {"action", SHOAL_INT32, .choices = 2},
    .layout.outputs = {{"obs", SHOAL_FLOAT32, {1}, SHOAL_MEMBER(state, obs)}});
"""
# For each way in which the last episode shows: the reset's code, the step's, and the difference.
FORGOTTEN = {
    "at once": ("self->obs[0] = self->kept", "self->kept = 1", r"after the reset .* obs is \[1"),
    "later": ("", "call->reward = self->kept++", "at step 1 of env 0, the reward is 1"),
    "after an end": ("self->obs[0] = self->kept", "self->kept = call->terminated", "the reset"),
}


@pytest.mark.parametrize("way", long_but(["at once"], FORGOTTEN))
def test_a_reset_that_depends_on_the_last_episode_is_warned_of(way, tmp_path, capfd):
    reset, step, words = FORGOTTEN[way]
    path = write(tmp_path / "env.c", FORGETFUL, "RESET", reset, "STEP", step)
    assert main(["check", str(path)]) == 0
    printed = capfd.readouterr().out
    assert re.search(f"^WARN .*depends on the last episode.*{words}", printed, re.M | re.S), printed


@pytest.mark.long
def test_a_frame_without_a_render_function_is_warned_of(tmp_path, capfd):
    frame = '.layout.frame = {"frame", SHOAL_UINT8, {2, 2, 3}}, .name'
    path = write(tmp_path / "env.c", FORGETFUL, "RESET", "", "STEP", "", ".name", frame)
    assert main(["check", str(path)]) == 0
    assert re.search(r"^WARN .*only one of `\.render`", capfd.readouterr().out, re.M | re.S)


def test_a_name_without_its_suffix_is_completed_in_the_error(tmp_path, capfd):
    write(tmp_path / "env.c", STARTER)
    assert main(["check", str(tmp_path / "env")]) == 1
    assert "Did you mean env.c?" in "".join(capfd.readouterr())


@pytest.mark.long
def test_a_hang_is_cut_short(tmp_path, capfd):
    path = write(tmp_path / "env.c", *starter_with("for (;;) sleep(1);"))
    assert main(["check", str(path), "--timeout=2"]) == 1
    assert "The env seems to hang: this took over 2 s." in capfd.readouterr().out


@pytest.mark.long
def test_sound_envs_pass_with_options_and_flags(tmp_path, capfd):
    assert main(["check", str(EVERY_SPACE), "--option", "die_end=9"]) == 0
    assert "echo/move is" in capfd.readouterr().out  # a warning: its reset keeps the last action
    path = write(tmp_path / "env.c", DRIFT, "0.1", "PULL")
    assert main(["check", str(path), "--flags=-DPULL=0.2", "--option", "prize=a b"]) == 0
    printed = capfd.readouterr().out
    assert re.search(r"Drift-v0 passed, .* Declare \.step_nanos = \d+", printed)
    assert "WARN" not in printed
    assert main(["check", str(EVERY_SPACE), "--option", "die_ned=9"]) == 1
    assert "the nearest: 'die_end'" in capfd.readouterr().out


def test_new_writes_a_short_env_and_overwrites_nothing(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert main(["new", "my café"]) == 0
    text = (tmp_path / "my café.c").read_text()
    assert '"MyCafé-v0"' in text
    assert text.count("\n") < 80
    (tmp_path / "my café.c").write_text("mine")
    for name, words in [
        ("my café.c", "exists already"),
        ("..", "a letter or a digit"),
        ("CartPole", "is a built-in env"),
        ("absent/a", "No such file"),
    ]:
        assert main(["new", name]) == 1
        assert words in capsys.readouterr().err
    assert (tmp_path / "my café.c").read_text() == "mine"
