# With -fwrapv the timers wrap, as the reference's do, so that any bytes are safe as state. With
# -fno-builtin an observation is cleared by vector stores, which at its size beat memset's way.
shoal_family(VARIANTS asterix.c breakout.c freeway.c seaquest.c space_invaders.c
             FLAGS -fwrapv -fno-builtin PORTABLE)
