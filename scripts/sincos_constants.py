"""Print the constants in include/shoal/lanes_math.h. Needs mpmath."""

import mpmath as mp

mp.mp.prec = 1500
SAMPLES = 120


def fit(target, weight, limit, terms):
    """Fit a polynomial in z = x * x on |x| <= limit, by weighted least squares.

    Each coefficient is rounded to a double before the next is fitted, so later ones make up for
    the rounding of earlier ones.
    """
    top = (limit + mp.mpf("1e-4")) ** 2
    nodes = [top * (1 + mp.cos(mp.pi * (k + 0.5) / SAMPLES)) / 2 for k in range(SAMPLES)]
    found = []
    for first in range(terms):
        basis = mp.matrix([[weight(z) * z**k for k in range(first, terms)] for z in nodes])
        rest = [weight(z) * (target(z) - sum(c * z**k for k, c in enumerate(found))) for z in nodes]
        found.append(float(mp.lu_solve(basis, mp.matrix(rest))[0]))
    return found


def split(value, bits, parts):
    """Cut value into doubles that sum to it, all but the last with only `bits` significant bits."""
    pieces = []
    for _ in range(parts - 1):
        unit = mp.ldexp(1, mp.frexp(value)[1] - bits)
        pieces.append(float(mp.floor(value / unit) * unit))
        value -= pieces[-1]
    return [*pieces, float(value)]


def main():
    for size in (mp.pi / 4, 6), (mp.mpf("0.3"), 5):
        sine = fit(lambda z: (mp.sinc(mp.sqrt(z)) - 1) / z, lambda z: z, *size)
        cosine = fit(lambda z: (mp.cos(mp.sqrt(z)) - 1 + z / 2) / z**2, lambda z: z**2, *size)
        print(f"sine up to {float(size[0]):.3}:", *map(float.hex, sine))
        print(f"cosine up to {float(size[0]):.3}:", *map(float.hex, cosine))
    print("pi / 2:", *map(float.hex, split(mp.pi / 2, 33, 3)))
    print("2 pi:", *map(float.hex, split(2 * mp.pi, 26, 2)))
    print("2 pi as a double:", *map(float.hex, split(mp.mpf(float(2 * mp.pi)), 26, 2)))
    words = [int(mp.ldexp(2 / mp.pi, 64 * k)) % 2**64 for k in range(20)]
    print("2 / pi:", *(f"0x{word:016x}," for word in words))


if __name__ == "__main__":
    main()
