"""Tests of the README and docs/: every code block is run or checked, and every name exists.

Links and anchors are checked by `make site`.
"""

import ast
import functools
import importlib
import inspect
import os
import pkgutil
import re
import shlex
import subprocess
import sys
import tomllib
from pathlib import Path

import griffe
import gymnasium
import pytest

import manual
import shoal
from families import FAMILIES
from manual import API, BLOCKS, PAGES, blocks, code, pages_with
from shoal._cli import main
from support import ROOT, long_but, run_python

TUTORIAL = "docs/tutorial.md"
PROJECT = tomllib.loads(manual.read("pyproject.toml"))
EXTRAS = set(PROJECT["project"]["optional-dependencies"])
ALL_CODE = [text for page in PAGES for text in code(page)]

# The programs that a line of a shell block may start with. pip and make would install or build all
# of Shoal, so their lines are not run: other tests check the extras and the targets that they name.
RUN_IN_A_SHELL = {"shoal", "sed", "cmake", "cc"}
ONLY_CHECKED = {"pip", "make"}

PAGE_OF_MODULE = {
    "shoal": API,
    "shoal.jax": "docs/jax.md",
    "shoal.op": "docs/ops.md",
    "shoal.torch": "docs/torch.md",
    "shoal.wrappers": "docs/wrappers.md",
    "shoal.ray": "docs/ray.md",
    "shoal.compat.craftax": "docs/envs/craftax.md",
    "shoal.compat.envpool": "docs/envpool.md",
    "shoal.compat.gymnasium": "docs/one-env.md",
    "shoal.compat.gymnax": "docs/jax.md",
    "shoal.compat.pettingzoo": "docs/pettingzoo.md",
    "shoal.compat.pgx": "docs/envs/pgx.md",
    "shoal.compat.sb3": "docs/clients.md",
}


def shell_lines(page, programs):
    lines = [line for text in blocks(page, "sh") for line in text.splitlines()]
    return [line for line in lines if line.split()[0] in programs]


def found_in(texts, pattern):
    return {match for text in texts for match in re.findall(pattern, text)}


def from_docstrings(page):
    """Return the modules and names whose docstrings mkdocstrings puts on a page."""
    return re.findall(r"^::: (.*)", manual.read(page), re.M)


def words_in(page):
    return found_in([*code(page), *from_docstrings(page)], r"\w+")


@pytest.fixture
def run_shell(tmp_path, monkeypatch):
    """Return a function that runs a page's shell lines, in a temporary folder of symlinks."""
    for name in ("CMakeLists.txt", "examples", "include", "src"):
        (tmp_path / name).symlink_to(ROOT / name)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    if "CMAKE_C_COMPILER_LAUNCHER" not in os.environ:  # whose cache has the usual objects
        monkeypatch.setenv("CMAKE_BUILD_TYPE", "Debug")  # which compiles several times faster

    def run(page):
        script = "\n".join(shell_lines(page, RUN_IN_A_SHELL))
        return subprocess.check_output(["sh", "-ec", script], text=True)

    return run


# Fenced blocks


@pytest.mark.parametrize("page", PAGES)
def test_no_block_escapes_the_tests(page):
    assert not re.search(r"```|~~~|<pre|\n\n( {4}|\t)", manual.prose(page))
    assert {block.language for block in BLOCKS if block.page == page} <= {"python", "py", "sh", "c"}
    assert (
        shell_lines(page, RUN_IN_A_SHELL | ONLY_CHECKED) == "".join(blocks(page, "sh")).splitlines()
    )


@pytest.mark.parametrize(
    "page", long_but(["README.md"], [page for page in pages_with("python") if page != TUTORIAL])
)
def test_python_runs_and_prints_what_its_comments_say(page):
    script = "\n".join([*blocks(page, "python"), "print('done')"])
    printed = run_python(script).splitlines()
    assert printed[-1] == "done"
    assert set(re.findall(r"^print\(.*\)  # (.*)", script, re.M)) <= set(printed)


def test_only_the_blocks_that_need_a_client_library_are_left_to_make_test_clients():
    for block in (block for block in BLOCKS if block.language == "py"):
        ast.parse(block.text)
        if block.page in ("docs/getting-started.md", "docs/torch.md"):
            assert block.page in manual.read("tests/compat/check_torch.py")
        else:
            check = "clients" if "sb3" in block.text else "jax_clients"
            assert block.page in manual.read(f"tests/compat/check_{check}.py")
            assert re.search("stable_baselines3|sb3|rejax|stoa", block.text)


@pytest.mark.parametrize("page", pages_with("c"))
def test_c_is_quoted_from_an_example(page):
    examples = [path.read_text() for path in (ROOT / "examples").rglob("*.c")]
    for text in blocks(page, "c"):
        assert any(text in example for example in examples), text


@pytest.mark.long
def test_the_tutorial_goes_from_a_new_file_to_a_trained_agent(run_shell):
    assert "Seeker-v0 passed" in run_shell(TUTORIAL)
    returns = re.findall(r"mean return (\S+)", run_python("".join(blocks(TUTORIAL, "python"))))
    assert float(returns[0]) < 0
    assert float(returns[-1]) > 1.8


@pytest.mark.long
@pytest.mark.parametrize(
    "page", [page for page in PAGES if page != TUTORIAL and shell_lines(page, RUN_IN_A_SHELL)]
)
def test_shell_commands_run(page, run_shell):
    assert run_shell(page)


# What the manual names


def test_make_targets_exist():
    targets = re.findall(r"^([a-z][\w%-]*):", manual.read("Makefile"), re.M)
    named = found_in(ALL_CODE, r"^make ([\w.-]+)(?![\w.*-])")  # but not `make verify-*`
    assert {"run", "test"} <= named
    assert {re.sub(r"-\d[\d.]*$", "-%", name) for name in named} <= set(targets)


def test_the_pins_are_plain_versions_of_every_dependency():
    _, *lines = manual.read("constraints.txt").splitlines()
    assert [line for line in lines if not re.fullmatch(r"[a-z0-9-]+==[\w.]+", line)] == []
    wanted = [item for group in PROJECT["dependency-groups"].values() for item in group]
    names = {re.match(r"[\w-]+", item)[0] for item in wanted if isinstance(item, str)}
    assert names <= {line.partition("==")[0] for line in lines}, "run `make pins`"


def test_the_extras_are_those_of_the_package():
    def extras_in(texts):
        lists = found_in(texts, r"(?:shoal|'\.)\[([\w,-]+)\]")
        return {extra for names in lists for extra in names.split(",")}

    assert extras_in(ALL_CODE) == extras_in(code("docs/install.md")) == EXTRAS
    sources = [path.read_text() for path in (ROOT / "python").rglob("*.py")]
    assert found_in(sources, r'extra="([\w-]+)"') == EXTRAS - {"minigrid"}  # it was released


def test_each_family_asks_at_once_for_the_extra_that_its_row_gives():
    script = """
        import sys
        sys.modules.update(ale_py=None, dm_control=None, jax=None, minigrid=None, mujoco=None)
        import shoal
        for family in sys.argv[1:]:
            try:
                shoal.make(shoal.list_envs(family)[0]).reset()
            except ModuleNotFoundError as error:
                print(error)
    """
    asked_for = re.findall(r"pip install 'shoal\[(.*)\]'", run_python(script, *FAMILIES))
    assert asked_for == [family.docs.extra for family in FAMILIES.values() if family.docs.extra]


def test_pip_is_given_only_packages_that_the_tests_install():
    groups = PROJECT["dependency-groups"]
    known = {*groups["dm-control"], *PROJECT["project"]["optional-dependencies"]["dm-control"]}
    for line in (line for page in PAGES for line in shell_lines(page, {"pip"})):
        _, command, *arguments = shlex.split(line, comments=True)
        assert command == "install"
        assert {word for word in arguments if not word.startswith((".", "--"))} <= known


def test_python_names_exist():
    names = found_in(ALL_CODE, r"(?<![\w./])shoal(?:\.\w+)+")
    assert "shoal.jax.make" in names
    for name in names:
        if found := re.match(r"shoal.compat.sb3|shoal.torch", name):  # whose imports need torch
            assert name[found.end() :] in ("", *(f".{n}" for n in exports()[found[0]]))
        else:
            pkgutil.resolve_name(name)


# What the manual must name


def exports():
    """Read each public module's __all__ from its source, as some cannot be imported here."""
    found = {}
    for path in (ROOT / "python").rglob("*.py"):
        parts = path.relative_to(ROOT / "python").with_suffix("").parts
        module = ".".join(parts).removesuffix(".__init__")
        if "._" not in module and module != "shoal.compat":
            found[module] = ast.literal_eval(
                re.search(r"__all__ = (\[.*?\])", path.read_text(), re.S)[1]
            )
    return found


@pytest.mark.parametrize(("module", "names"), sorted(exports().items()))
def test_every_public_name_is_on_its_modules_page(module, names):
    page = PAGE_OF_MODULE[max((m for m in PAGE_OF_MODULE if module.startswith(m)), key=len)]
    assert {module.rpartition(".")[2], *names} <= words_in(page)


@functools.cache
def read_package():
    return griffe.load("shoal", search_paths=[ROOT / "python"], allow_inspection=False)


def test_every_public_module_is_on_the_api_page():
    assert set(PAGE_OF_MODULE) <= set(from_docstrings(API))


@pytest.mark.parametrize("module", sorted(PAGE_OF_MODULE))
def test_every_public_function_and_class_has_a_docstring(module):
    """The API page leaves out whatever has none."""
    package = read_package()
    for name in exports()[module]:
        value = package[f"{module}.{name}".removeprefix("shoal.")]
        assert value.is_attribute or value.docstring, name
        if value.is_class:
            for key, member in value.members.items():
                if key[0] != "_" and (member.is_function or "property" in member.labels):
                    assert member.docstring, f"{name}.{key}"


def test_the_commands_and_their_flags_are_those_of_help(capsys):
    def help_of(*command):
        with pytest.raises(SystemExit):
            main([*command, "--help"])
        return capsys.readouterr().out

    commands = set(re.findall(r"^ {4}(\w+) ", help_of(), re.M))
    assert found_in(ALL_CODE, r"^shoal (\w+)") == commands
    for command in commands:
        usages = [text for text in code("docs/cli.md") if text.startswith(f"shoal {command}")]
        assert usages, command
        assert found_in(usages, r"--[\w-]+") | {"--help"} == found_in(
            [help_of(command)], r"--[\w-]+"
        )


def test_the_environment_variables_are_those_that_are_read():
    paths = [*(ROOT / "python").rglob("*.py"), *(ROOT / "src").rglob("*.c")]
    read = found_in(
        map(Path.read_text, paths), r'(?:getenv\(|environ\.get\(|environ\[)"(SHOAL_\w+)"'
    )
    assert found_in(code("docs/install.md"), r"SHOAL_\w+") == read


def test_the_readme_lists_the_pages_in_the_sites_order():
    nav = re.findall(r": (\S+\.md)$", manual.read("mkdocs.yml"), re.M)
    table = manual.read("README.md").partition("## Documentation")[2]
    assert re.findall(r"\]\(docs/(.*?)\)", table) == nav


def test_every_example_is_listed():
    examples = [*(ROOT / "examples").rglob("*.py"), *(ROOT / "examples").glob("*.c")]
    listed = set(manual.links("docs/examples.md"))
    assert {f"../{path.relative_to(ROOT)}" for path in examples} <= listed


# The list of envs


@pytest.fixture
def list_envs(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "scripts")
    return importlib.import_module("list_envs")


@pytest.mark.parametrize("family", FAMILIES)
def test_every_id_is_listed(family):
    assert set(shoal.list_envs(family)) <= set(code(f"docs/envs/{family}.md"))


def test_the_index_of_families_is_current(list_envs):
    section = f"<!-- families -->\n{list_envs.index_section()}\n<!-- end -->"
    assert section in manual.read("docs/envs.md"), "run make docs"


# The families that need an extra load a model or a ROM for each id, which takes seconds.
@pytest.mark.parametrize(
    "family", long_but([name for name in FAMILIES if not FAMILIES[name].docs.extra], FAMILIES)
)
def test_the_list_of_envs_is_current(family, list_envs):
    section = f"<!-- ids -->\n{list_envs.family_section(family)}\n<!-- end -->"
    assert section in manual.read(f"docs/envs/{family}.md"), "run make docs"


@pytest.mark.parametrize(
    "env_id",
    ["ALE/Pong-v5", "Ant-v5", "FrozenLake8x8-v1", "MiniGrid-KeyCorridorS4R3-v0", "Taxi-v4"],
)
def test_the_listed_defaults_are_the_references(env_id, list_envs):
    importlib.import_module("minigrid")
    reference, facts = gymnasium.make(env_id), list_envs.read_facts(env_id)
    signature = inspect.signature(type(reference.unwrapped).__init__)
    theirs = {name: p.default for name, p in signature.parameters.items()} | reference.spec.kwargs
    listed = dict(found_in(facts.options, r"`(\w+)=([^`]+)`"))
    shared = listed.keys() & theirs.keys()
    assert len(shared) >= 3
    for name in shared:
        assert ast.literal_eval(listed[name]) == theirs[name], name
    limit = reference.spec.max_episode_steps or theirs.get("max_num_frames_per_episode")
    assert int(facts.time_limit[0].split()[0]) == (limit or reference.unwrapped.max_steps)
