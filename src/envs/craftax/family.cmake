# -fwrapv: signed sums must wrap, since a game's state may be arbitrary bytes.
shoal_family(VARIANTS classic/classic.c classic/mob_draws.c classic/world.c
             FLAGS -fwrapv)
