# Sums must wrap, as a console's state may be any bytes. GCC warns of the ABI of vector arguments,
# but only inlined functions take them.
shoal_family(VARIANTS console/tia.c image/pixels.c FLAGS -fwrapv -Wno-psabi)
