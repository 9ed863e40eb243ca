# The stand-in for NVIDIA's driver. stand_in.h describes it.

if(NOT EXISTS "${SHOAL_CUDA_INCLUDE}/cuda.h")
  message(FATAL_ERROR "The tests need CUDA 13's cuda.h. Name its folder in SHOAL_CUDA_INCLUDE.")
endif()
include_directories(SYSTEM ${SHOAL_CUDA_INCLUDE})

# NVIDIA's prototypes have many parameters that a stand-in has no use for. The interpreter changes
# the rounding mode.
add_compile_options(-Wno-unused-parameter -frounding-math)

# Shoal and XLA ask for the driver by this name, and so find the stand-in loaded already.
file(GLOB sources CONFIGURE_DEPENDS *.c ptx/*.c)
add_library(stand_in SHARED ${sources})
target_link_libraries(stand_in PRIVATE Threads::Threads m)
set_target_properties(stand_in PROPERTIES OUTPUT_NAME cuda SOVERSION 1)

# What else JAX's plugin needs. Only `make test-cuda` builds it.
add_executable(ptxas EXCLUDE_FROM_ALL for_jax/ptxas.c)
set_target_properties(ptxas PROPERTIES RUNTIME_OUTPUT_DIRECTORY bin)
add_custom_target(stand_in_for_jax DEPENDS ptxas)
foreach(file cudart.so.12 cudart.so.13 cudnn.so.9 nvidia-ml.so.1)
  add_library(${file} SHARED EXCLUDE_FROM_ALL for_jax/libraries.c)
  target_link_libraries(${file} PRIVATE stand_in)
  set_target_properties(${file} PROPERTIES SUFFIX "")
  add_dependencies(stand_in_for_jax ${file})
endforeach()
