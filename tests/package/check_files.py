"""Audits of the wheel and the sdist, and tests of their contents. DIST names their folder."""

import email
import io
import os
import re
import subprocess
import sys
import tarfile
import tomllib
import zipfile
from pathlib import Path

from elftools.elf.elffile import ELFFile

ROOT = Path(__file__).parents[2]
(WHEEL,) = (ROOT / os.environ["DIST"]).glob("*.whl")
(SDIST,) = (ROOT / os.environ["DIST"]).glob("*.tar.gz")
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
STEM = f"shoal-{PROJECT['version']}"


def run(*command):
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def checkout_files(*folders):
    return set(run("git", "ls-files", "-co", "--exclude-standard", *folders).splitlines())


def from_wheel(name):
    with zipfile.ZipFile(WHEEL) as wheel:
        return wheel.read(name)


def extension():
    return ELFFile(io.BytesIO(from_wheel("shoal/_core.abi3.so")))


def test_auditwheel():
    report = " ".join(run(sys.executable, "-m", "auditwheel", "show", WHEEL).split())
    earned = re.search(r'consistent with the following platform tag: "manylinux_2_(\d+)_', report)
    assert earned, report
    for claimed in re.findall(r"manylinux_2_(\d+)_", WHEEL.name):
        assert int(earned[1]) <= int(claimed)


def test_abi3audit():
    assert WHEEL.name.startswith(f"{STEM}-cp311-abi3-")
    run(sys.executable, "-m", "abi3audit", "--strict", WHEEL)


def test_no_format_that_the_older_pythons_refuse():
    """No argument format has a `#`, which abi3audit cannot check. See src/python/binding.h."""
    for path in (ROOT / "src/python").glob("*.c"):
        assert not re.search(r'"[^"\s]*[szytuU]#[^"\s]*"', path.read_text()), path


def test_twine():
    run(sys.executable, "-m", "twine", "check", "--strict", WHEEL, SDIST)


def test_the_extension_exports_its_entry_alone():
    symbols = extension().get_section_by_name(".dynsym").iter_symbols()
    defined = {symbol.name for symbol in symbols if symbol["st_shndx"] != "SHN_UNDEF"}
    assert defined == {"PyInit__core"}


def test_the_extension_needs_only_glibc_and_searches_no_folder():
    tags = list(extension().get_section_by_name(".dynamic").iter_tags())
    needed = {tag.needed.partition(".")[0] for tag in tags if tag["d_tag"] == "DT_NEEDED"}
    assert {name for name in needed if not name.startswith("ld-")} <= {
        *("libc", "libdl", "libm", "libpthread")
    }
    assert not {tag["d_tag"] for tag in tags} & {"DT_RPATH", "DT_RUNPATH", "DT_TEXTREL"}


def test_the_stack_is_not_executable():
    """glibc 2.41 refuses to load a library that asks for an executable stack."""
    (stack,) = extension().iter_segments("PT_GNU_STACK")
    assert not stack["p_flags"] & 1  # PF_X


def test_the_wheel_holds_the_package_and_the_headers_and_nothing_stray():
    with zipfile.ZipFile(WHEEL) as wheel:
        names = {name for name in wheel.namelist() if not name.endswith("/")}
    sources = {name for name in names if name.startswith("shoal/sources/")}
    assert {Path(name).suffix for name in sources} == {".c", ".cu", ".h"}
    about = ["METADATA", "RECORD", "WHEEL", "entry_points.txt", "licenses/LICENSE"]
    assert names - sources == {
        "shoal/_core.abi3.so",
        *(name.removeprefix("python/") for name in checkout_files("python")),
        *(f"shoal/{name}" for name in checkout_files("include")),
        *(f"{STEM}.dist-info/{name}" for name in about),
    }
    assert names >= {"shoal/_core.pyi", "shoal/py.typed"}


def test_the_metadata():
    metadata = email.message_from_bytes(from_wheel(f"{STEM}.dist-info/METADATA"))
    assert metadata["License-Expression"] == "Apache-2.0"
    assert metadata["Requires-Python"] == ">=3.11"
    always = [line for line in metadata.get_all("Requires-Dist") if "extra" not in line]
    # These are the oldest versions that `make test-wheel` tries.
    assert always == ["cloudpickle>=3", "gymnasium>=1.1", "numpy>=1.26"]


def test_the_sdist_holds_the_sources_and_nothing_stray():
    with tarfile.open(SDIST) as sdist:
        names = {name.removeprefix(f"{STEM}/") for name in sdist.getnames()}
    assert names - checkout_files() == {"PKG-INFO"}
    assert names >= checkout_files("include", "python", "src", "CMakeLists.txt", "LICENSE")
