# Each test_*.c is one program. The Python tests beside them are pytest's.

include_directories(.)
add_library(probe OBJECT envs/probe.c)

# Each family's cases for the fuzzers and the digests. See envs/cases.h.
file(GLOB case_sources CONFIGURE_DEPENDS envs/*/cases.c)
list(TRANSFORM case_sources REPLACE ".*/(.*)/cases.c" "FAMILY(\\1)" OUTPUT_VARIABLE case_list)
list(JOIN case_list "" case_list)
add_library(family_cases STATIC envs/cases.c ${case_sources})
target_compile_definitions(family_cases PRIVATE FAMILIES=${case_list})

file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS test_*.c)
# These need the stand-in for NVIDIA's driver, and one the GNU linker's --wrap, so they need Linux.
set(on_the_stand_in test_stand_in test_staging test_stages test_no_memory)
if(NOT LINUX)
  list(JOIN on_the_stand_in "|" names)
  list(FILTER test_sources EXCLUDE REGEX "/(${names})\\.c$")
endif()
foreach(source IN LISTS test_sources)
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE shoal probe family_cases)
  add_test(NAME ${name} COMMAND ${name})
  # Some tests fork for each trial, and ThreadSanitizer would sleep for a second at each exit.
  set_tests_properties(${name} PROPERTIES ENVIRONMENT TSAN_OPTIONS=halt_on_error=1:atexit_sleep_ms=0)
endforeach()

# The tests that take minutes under a sanitizer. They start first, so that none ends up running alone.
set_tests_properties(test_any_bytes test_pipelines test_sequences PROPERTIES COST 100)

if(LINUX)
  add_subdirectory(cuda/stand_in)
  target_include_directories(test_stand_in SYSTEM PRIVATE ${SHOAL_CUDA_INCLUDE})
  foreach(name IN LISTS on_the_stand_in)
    target_link_libraries(${name} PRIVATE stand_in)
  endforeach()

  # Every way in which the library asks for memory or a thread goes through soak/shortage.c.
  # The wrappers cannot be hidden, as the linker also counts the shared libraries' calls as theirs.
  target_sources(test_no_memory PRIVATE soak/shortage.c)
  set_target_properties(test_no_memory PROPERTIES C_VISIBILITY_PRESET default)
  foreach(name malloc calloc aligned_alloc free mmap munmap mprotect open_memstream pthread_create)
    target_link_options(test_no_memory PRIVATE LINKER:--wrap=${name})
  endforeach()

  # The backends' test again, on the plain POSIX forms of the system layer, which macOS gets.
  file(GLOB system_layer ../src/base/system*.c)
  add_library(posix_system OBJECT ${system_layer})
  target_compile_options(posix_system PRIVATE -U__linux__)
  add_executable(test_backends_on_posix engine/test_backends.c)
  target_link_libraries(test_backends_on_posix PRIVATE posix_system shoal probe family_cases)
  add_test(NAME test_backends_on_posix COMMAND test_backends_on_posix)
endif()

shoal_add_variants(test_lanes test_lanes include/lanes_kernels.c)
target_sources(test_pipelines PRIVATE physics/robot.c)
target_sources(test_renderer PRIVATE render/scenes.c)
if(SHOAL_SANITIZE STREQUAL thread)  # they have one thread, so those minutes could find nothing
  set_tests_properties(test_any_bytes test_any_grid test_pipelines PROPERTIES DISABLED ON)
endif()

# Only `make fuzz` builds these.
foreach(input snapshot state)
  add_executable(fuzz_${input} EXCLUDE_FROM_ALL fuzz/fuzzer.c)
  target_compile_definitions(fuzz_${input} PRIVATE TRY_INPUT=try_${input})
  target_link_libraries(fuzz_${input} PRIVATE shoal probe family_cases)
  target_link_options(fuzz_${input} PRIVATE -fsanitize=fuzzer)
endforeach()

# These are compiled elsewhere. Listing them gives clang-tidy their flags.
file(GLOB ops CONFIGURE_DEPENDS gpu/*.c op/*.c pixels/*.c user_envs/*.c ../examples/ops/*.c)
add_library(lint_only OBJECT EXCLUDE_FROM_ALL xla/abi_check.c cuda/driver_check.c
            include/threefry_draws.c
            ${ops} ../examples/coin.c ../examples/nim.c ../examples/starter.c ../bench/bare_steps.c ../bench/empty_handler.c)
target_include_directories(lint_only SYSTEM PRIVATE ${SHOAL_JAX_INCLUDE} ${SHOAL_CUDA_INCLUDE})

add_executable(cartpole ../examples/cartpole.c)
target_link_libraries(cartpole PRIVATE shoal)
add_test(NAME example COMMAND cartpole)
set_tests_properties(example PROPERTIES PASS_REGULAR_EXPRESSION "1024 episodes, mean return 500.0")
