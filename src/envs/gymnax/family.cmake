# The envs are compiled for each instruction set, as splitting keys is most of a cheap step.
file(GLOB gymnax_envs CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_LIST_DIR}
     ${CMAKE_CURRENT_LIST_DIR}/*/*.c)
shoal_family(VARIANTS ${gymnax_envs} PORTABLE)
