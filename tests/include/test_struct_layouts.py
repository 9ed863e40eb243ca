"""Built envs, ops and C programs rely on every offset, size and constant of the public headers.

fixtures/struct_layouts.txt pins them, for any 64-bit Linux. No line of it ever changes. A new
member takes `reserved_` room or, in a struct that may grow, starts at or after its pinned size.
"""

from elftools.elf.elffile import ELFFile

from support import ROOT, compile_c

PINNED = (ROOT / "tests/fixtures/struct_layouts.txt").read_text().splitlines()

# Callers pass the sizes of the first three (see pool.h). The last never leaves the env that makes
# it, and only the engine makes the others.
MAY_GROW = ["pool_desc", "reset_desc", "timestep", "data", "listing", "op_call", "pool_spec"]
MAY_GROW += ["transition", "env_call"]


def attribute(entry, name):
    found = entry.attributes.get(f"DW_AT_{name}")
    return found and (found.value.decode() if isinstance(found.value, bytes) else found.value)


def size_of(entry):
    """Return the bytes in the type that a DWARF entry describes or has."""
    if size := attribute(entry, "byte_size"):
        return size
    if entry.tag == "DW_TAG_pointer_type":
        return entry.cu["address_size"]
    size = size_of(entry.get_DIE_from_attribute("DW_AT_type"))
    for axis in entry.iter_children() if entry.tag == "DW_TAG_array_type" else ():
        size *= attribute(axis, "count") or attribute(axis, "upper_bound") + 1
    return size


def describe(entry):
    name = attribute(entry, "name") or ""
    if name in ("shoal_run_", "SHOAL_RUN_ROWS_"):  # these never leave an env's own file
        return
    if entry.tag == "DW_TAG_enumerator" and name.startswith("SHOAL_"):
        yield f"{name} = {attribute(entry, 'const_value')}"
    if entry.tag == "DW_TAG_structure_type" and name.startswith("shoal_") and entry.has_children:
        yield f"{name} has {size_of(entry)} bytes"
        for member in entry.iter_children():
            offset, own = attribute(member, "data_member_location"), attribute(member, "name")
            if own != "reserved_":
                yield f"{name}.{own} at {offset} has {size_of(member)} bytes"


def read_layouts(include, folder):
    """Compile a folder's headers, and describe them from the compiler's debugging information."""
    choices = "lanes_scalar.h", "lanes_vector.h"  # lanes.h picks one, here the baseline's vectors
    headers = [path for path in sorted(include.glob("shoal/*.h")) if path.name not in choices]
    source, built = folder / "headers.c", folder / "headers.o"
    source.write_text("".join(f'#include "{path}"\n' for path in headers))
    compile_c("-c", "-g", "-fno-eliminate-unused-debug-types", source, "-o", built)
    with built.open("rb") as file:
        (unit,) = ELFFile(file).get_dwarf_info().iter_CUs()
        return [line for entry in unit.iter_DIEs() for line in describe(entry)]


def test_every_member_of_every_public_struct_stays_where_it_is(tmp_path):
    may_change = tuple(f"shoal_{name} has " for name in MAY_GROW)
    found = set(read_layouts(ROOT / "include", tmp_path))
    moved = [line for line in PINNED if line not in found and not line.startswith(may_change)]
    assert moved == [], "built code relies on these"
    new = sorted(line for line in found - set(PINNED) if not line.startswith(may_change))
    assert new == [], "pin these, as they will have to stay"
