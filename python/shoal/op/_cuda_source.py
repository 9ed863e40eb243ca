"""Compiles a kernel in CUDA C++, and finds the types of its parameters."""

from __future__ import annotations

import functools
import re
from pathlib import Path
from typing import TYPE_CHECKING, Any

from shoal import _core
from shoal._toolchain import flags as flag_parser
from shoal._toolchain import images, nvrtc, sources
from shoal.op._compiled import Compiled

if TYPE_CHECKING:
    from collections.abc import Sequence

# C++ that is appended to the source to reveal a kernel's parameter types. PTX does not tell a
# pointer from an integer, nor always an integer from a float. So this encodes each type as a number
# (size << 9 | letter << 1 | is_pointer), and instantiates a template kernel with those numbers.
PROBE = """
namespace shoal_probe {
template <class T> struct kind { enum { letter = __is_enum(T) ? 'i' : 'b', size = 0 }; };
template <class T> struct kind<const T> : kind<T> {};
template <class T> struct kind<volatile T> : kind<T> {};
template <class T> struct kind<const volatile T> : kind<T> {};
#define SHOAL_KIND(T, l) template <> struct kind<T> { enum { letter = l, size = sizeof(T) }; };
#define SHOAL_WHOLE(T) SHOAL_KIND(signed T, 'i') SHOAL_KIND(unsigned T, 'i')
SHOAL_KIND(float, 'f') SHOAL_KIND(double, 'f') SHOAL_KIND(bool, 'i') SHOAL_KIND(char, 'i')
SHOAL_WHOLE(char) SHOAL_WHOLE(short) SHOAL_WHOLE(int) SHOAL_WHOLE(long) SHOAL_WHOLE(long long)
template <class T> struct code { enum { value = sizeof(T) << 9 | kind<T>::letter << 1 }; };
template <class T> struct code<T*> {
  enum { value = kind<T>::size << 9 | kind<T>::letter << 1 | 1 };
};
template <int... codes> __global__ void list() {}
template <class... T> __device__ void* ask(void (*)(T...)) {
  return (void*)list<code<T>::value...>;
}
}
__device__ void* shoal_answer;
extern "C" __global__ void shoal_question() { shoal_answer = shoal_probe::ask((decltype(&%s))0); }
"""


def read_type(code: int) -> str:
    """Decode one of the probe's numbers into a type as `Compiled` spells it."""
    is_pointer, letter, size = code & 1, chr(code >> 1 & 0xFF), code >> 9
    if is_pointer and (letter == "b" or size <= 1):
        return "*"
    return f"{'*' * is_pointer}{letter}{8 * size}"


class Source:
    """CUDA source, which is compiled once for each set of compute capabilities."""

    def __init__(self, text: bytes, path: Path, name: str | None, flags: list[str]) -> None:
        """Read the headers now. They are also searched for in the working folder."""
        self.name = name
        self.snapshot = sources.take_snapshot(path, text, [*flags, "-I."])
        # The snapshot stands in for the flags that name the user's folders and headers.
        forced = flag_parser.values(flags, flag_parser.FORCED_INCLUDE)
        own = {header.name for header in self.snapshot.forced}
        self.flags = [
            *flag_parser.without(
                flags, f"{flag_parser.INCLUDE_FOLDER}|{flag_parser.FORCED_INCLUDE}"
            ),
            *(f"--pre-include={header}" for header in forced if Path(header).name not in own),
        ]
        self.build = functools.cache(self.build_for)

    def compile(
        self, arguments: Sequence[Any], options: dict[str, Any], archs: tuple[int, ...]
    ) -> Compiled:
        block, shared_bytes = options.pop("block", None), options.pop("shared_bytes", 0)
        if block is None or options:
            raise TypeError(
                "a CUDA kernel needs block=, and its only other option is shared_bytes="
            )
        return Compiled(*self.build(archs), arguments, block, shared_bytes)

    def build_for(self, archs: tuple[int, ...]) -> tuple[bytes, str, list[str]]:
        """Return the packed images, the kernel's name and its parameters' types."""
        text = self.snapshot.text
        packed = nvrtc.build_images(text, self.snapshot, self.flags, archs)
        names = [name for name in images.kernels(packed) if not name.startswith("_Z")]
        if not names:
            raise ValueError('the source has no kernel that is declared extern "C" __global__')
        if self.name is None and len(names) != 1:
            raise ValueError(
                f'the source has the extern "C" kernels {names}; choose one with name='
            )
        name = self.name or names[0]
        if name not in names:
            _core.fail_unknown('extern "C" kernel', name, names)

        # The numbers are template arguments, so they appear in the probe kernel's mangled name.
        probed = nvrtc.build_images(
            text + (PROBE % name).encode(), self.snapshot, self.flags, archs[:1]
        )
        (answer,) = (name for name in images.kernels(probed) if "shoal_probe" in name)
        return packed, name, [read_type(int(code)) for code in re.findall(r"Li(\d+)E", answer)]
