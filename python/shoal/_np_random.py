"""One env's random stream in the engine, as a NumPy generator that wrappers can draw from too."""

import contextlib
from collections.abc import Iterator

import numpy as np

from shoal import _core
from shoal._engine.streams import as_numpy_state, as_stream

FIELD = "_np_random"


class SharedStream:
    """A generator, and the stream that the reference calls `np_random`, in a pool of one env.

    In the reference they are one object, so a wrapper's draw changes the env's next one. Here the
    state is copied over whenever either side has drawn.
    """

    def __init__(self, pool: _core.Pool, generator: np.random.Generator | None) -> None:
        """Make a generator that continues the env's stream, or else make that follow one."""
        self.pool = pool
        self.stream = self.read()  # as the engine has it
        self.generator = np.random.default_rng(0) if generator is None else generator
        if not isinstance(getattr(self.generator, "bit_generator", None), np.random.PCG64):
            raise TypeError(f"np_random must be a NumPy Generator on PCG64, not {generator!r}")
        if generator is None:
            self.generator.bit_generator.state = as_numpy_state(self.stream)

    def read(self) -> bytes:
        return self.pool.get(FIELD, None).tobytes()

    @contextlib.contextmanager
    def lent(self) -> Iterator[None]:
        """Let the env draw from the generator."""
        bits = self.generator.bit_generator
        if (stream := as_stream(bits.state)) != self.stream:
            self.pool.set({FIELD: np.frombuffer(stream, np.uint64)[None]}, None)
            self.stream = stream
        yield
        if (stream := self.read()) != self.stream:
            bits.state, self.stream = as_numpy_state(stream), stream
