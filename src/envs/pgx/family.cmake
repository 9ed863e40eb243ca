# Each file at the top but ids.c is a game's env. Its variants split keys in wider vectors, and count
# bits in one instruction. With -fwrapv, any bytes are safe as a counter.
file(GLOB games CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_LIST_DIR} ${CMAKE_CURRENT_LIST_DIR}/*.c)
list(REMOVE_ITEM games ids.c)
shoal_family(VARIANTS ${games} FLAGS -fwrapv)
