"""The kernels with which a pure env runs on a GPU. src/engine/resident.h describes them."""

import functools
import warnings

from shoal import _build, _core, _images, _nvrtc


def source(core: _core.Pure, env_id: str, resident: bool | None) -> bytes | None:
    """Return the source of an env's kernels, or None if it is to be stepped on the host."""
    if not isinstance(resident, bool | None):
        raise TypeError(f"resident must be True, False or None, not {resident!r}")
    text = None if resident is False else core.kernel_source()
    if resident and not text:
        raise ValueError(f"{env_id} cannot be resident: it has no code for a GPU")
    return text


@functools.cache
def compiled(
    text: bytes, call: str, has_params: bool, archs: tuple[int, ...]
) -> dict[str, bytes | str]:
    flags = [*_nvrtc.AS_C, f"-DSHOAL_CALL={call}", f"-DSHOAL_WITH_PARAMS={has_params:d}"]
    return _images.attributes(_nvrtc.build(text, _build.SOURCES / "env.cu", flags, archs))


def attributes(
    text: bytes | None, call: str, has_params: bool, is_required: bool
) -> dict[str, bytes | str]:
    """Return the kernel for one call, or nothing if there is no GPU to compile it for."""
    if not text or not (archs := _images.archs()):
        return {}
    try:
        _nvrtc.find(min(archs))
    except FileNotFoundError as error:
        if is_required:
            raise
        warnings.warn(f"this env is stepped on the host, which is slower: {error}", stacklevel=2)
        return {}
    return compiled(text, call, has_params, archs)
