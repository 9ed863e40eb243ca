"""Conversion between the bytes of a `shoal_random` and the state of NumPy's PCG64."""

from collections.abc import Mapping
from typing import Any

STREAM_BYTES = 40  # of shoal_random in shoal/random.h: the state, the increment and the spare bits


def as_numpy_state(stream: bytes) -> dict[str, Any]:
    state, increment, spare = (int.from_bytes(stream[at : at + 16], "little") for at in (0, 16, 32))
    return {
        "bit_generator": "PCG64",
        "state": {"state": state, "inc": increment},
        "has_uint32": int(spare != 0),
        "uinteger": spare & 0xFFFFFFFF,
    }


def as_stream(state: Mapping[str, Any]) -> bytes:
    spare = 1 << 32 | state["uinteger"] if state["has_uint32"] else 0
    words: int = state["state"]["state"] | state["state"]["inc"] << 128 | spare << 256
    return words.to_bytes(STREAM_BYTES, "little")
