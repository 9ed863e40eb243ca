"""Prints the table in include/shoal/normal.h, by measuring NumPy's normal sampler."""

import numpy as np

MULTIPLIER = 0x2360ED051FC65DA44385DF649FCCF645


def draw_from(bits):
    """Return the normal that NumPy makes of these 64 random bits."""
    # PCG64 outputs a state's low half unchanged when its high half is zero.
    before = (bits - 1) * pow(MULTIPLIER, -1, 2**128) % 2**128
    source = np.random.PCG64()
    source.state = source.state | {"state": {"state": before, "inc": 1}}
    return np.random.Generator(source).standard_normal()


# The low byte picks a layer of the ziggurat, and the bits from bit 9 up multiply its width.
print(", ".join(float(draw_from(1 << 9 | layer)).hex() for layer in range(256)))
