"""The kernels with which a pure env runs on a GPU. src/engine/pure/resident.h describes them."""

import functools
import warnings
from typing import NamedTuple

from shoal import _core
from shoal._engine.origin import Origin
from shoal._toolchain import build, images, nvrtc, sources


class Source(NamedTuple):
    """The source of an env's kernels."""

    generated: bytes  # the engine's part, which follows the env's own code
    origin: Origin | None  # of an env that is not built in


def source(
    core: _core.Pure, env_id: str, origin: Origin | None, resident: bool | None
) -> Source | None:
    """Return the source of an env's kernels, or None if it is to be stepped on the host."""
    if not isinstance(resident, bool | None):
        raise TypeError(f"resident must be True, False or None, not {resident!r}")
    is_prebuilt = origin and origin.path.suffix != ".c"
    generated = None if resident is False or is_prebuilt else core.kernel_source()
    if resident and not generated:
        raise ValueError(
            f"{env_id} cannot be resident: it has no code for a GPU, too many arrays, or pixels"
        )
    return Source(generated, origin) if generated else None


def read_users_file(snapshot: sources.Snapshot) -> bytes:
    """Return a user's source, after a #line directive that puts its name in error messages."""
    code = snapshot.text.removeprefix(b"\xef\xbb\xbf")
    return b"%s%s\n\n" % (nvrtc.first_line(snapshot.path), code)


@functools.cache
def compiled(
    text: Source, call: str, has_params: bool, archs: tuple[int, ...]
) -> dict[str, bytes | str]:
    """Compile one call's kernel with NVRTC, and return the attributes that carry it."""
    flags = [*nvrtc.AS_C, f"-DSHOAL_CALL={call}", f"-DSHOAL_WITH_PARAMS={has_params:d}"]
    snapshot, own = sources.Snapshot(build.SOURCES / "env.cu", b""), b""
    if text.origin:
        snapshot = text.origin.code.snapshots[0]
        flags += snapshot.macros
        own = read_users_file(snapshot)
    whole = b'#include "engine/pure/resident_head.cu"\n' + own + text.generated
    return images.attributes(nvrtc.build_images(whole, snapshot, flags, archs))


def attributes(
    text: Source | None, call: str, has_params: bool, is_required: bool
) -> dict[str, bytes | str]:
    """Return the kernel for one call, or nothing if there is no GPU to compile it for."""
    if not text or not (archs := images.archs()):
        return {}
    try:
        nvrtc.find(min(archs))
    except FileNotFoundError as error:
        if is_required:
            raise
        warnings.warn(f"this env is stepped on the host, which is slower: {error}", stacklevel=2)
        return {}
    return compiled(text, call, has_params, archs)
