# -fwrapv: signed sums must wrap, since a console's state may be arbitrary bytes.
# -Wno-psabi: GCC warns about the ABI of vector arguments, but only inlined functions take them.
shoal_family(VARIANTS console/tia.c image/pixels.c FLAGS -fwrapv -Wno-psabi INTRINSICS)
