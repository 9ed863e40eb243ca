cmake_minimum_required(VERSION 3.26)
project(shoal LANGUAGES C)

option(SHOAL_PYTHON "Build the Python extension module" OFF)
option(SHOAL_TESTS "Build the C tests and the C example" OFF)
option(SHOAL_WERROR "Treat warnings as errors" OFF)
set(SHOAL_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# Fused or reordered arithmetic would give other bits than the reference's.
add_compile_options(-fno-fast-math -ffp-contract=off)
add_compile_options(-Wall -Wextra -Wshadow -Wstrict-prototypes -Wvla
                    -Wno-missing-field-initializers $<$<BOOL:${SHOAL_WERROR}>:-Werror>)
add_compile_definitions(_GNU_SOURCE=1)
include_directories(src include)
if(SHOAL_SANITIZE)
  add_compile_options(-fsanitize=${SHOAL_SANITIZE} -fno-sanitize-recover=all -g)
  add_link_options(-fsanitize=${SHOAL_SANITIZE})
endif()

# The instruction sets, as src/base/isa.c tests for them.
set(isas baseline)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64)$")
  list(APPEND isas avx2 avx512)
  set(flags_avx2 -mavx2 -mbmi -mbmi2)
  set(flags_avx512 ${flags_avx2} -mavx512f -mavx512dq -mavx512bw -mavx512vl
                   -mprefer-vector-width=512)
endif()

list(JOIN flags_avx2 " " avx2)
list(JOIN flags_avx512 " " avx512)
set_source_files_properties(src/base/isa.c PROPERTIES COMPILE_DEFINITIONS
                            "SHOAL_FLAGS_AVX2=\"${avx2}\";SHOAL_FLAGS_AVX512=\"${avx512}\"")

# Compiles sources into a target once per instruction set.
function(shoal_add_variants target)
  foreach(isa IN LISTS isas)
    add_library(${target}_${isa} OBJECT ${ARGN})
    target_compile_definitions(${target}_${isa} PRIVATE SHOAL_ISA=${isa})
    target_compile_options(${target}_${isa} PRIVATE ${flags_${isa}})
    target_sources(${target} PRIVATE $<TARGET_OBJECTS:${target}_${isa}>)
  endforeach()
endfunction()

file(GLOB sources CONFIGURE_DEPENDS src/base/*.c src/envs/*.c src/engine/*.c src/cuda/*.c
     src/xla/*.c)
file(GLOB_RECURSE atari_sources CONFIGURE_DEPENDS src/envs/atari/*.c)
file(GLOB variant_sources CONFIGURE_DEPENDS
     src/envs/classic_control/*.c src/engine/cast.c src/engine/episodes.c
     src/envs/atari/console/tia.c src/envs/atari/image/pixels.c)
file(GLOB toy_text_sources CONFIGURE_DEPENDS src/envs/toy_text/*.c)
file(GLOB_RECURSE other_env_sources CONFIGURE_DEPENDS src/envs/minigrid/*.c src/envs/mujoco/*.c)
list(APPEND sources ${atari_sources} ${toy_text_sources} ${other_env_sources})
list(REMOVE_ITEM sources ${variant_sources})

# Sums must wrap, as a console's state may be any bytes. Strips are passed only to inlined functions.
set_source_files_properties(${atari_sources} PROPERTIES COMPILE_OPTIONS "-fwrapv;-Wno-psabi")

# These are written as a user's env is. The one in NAME.c is called shoal_NAME.
foreach(source IN LISTS toy_text_sources)
  get_filename_component(name ${source} NAME_WE)
  set_source_files_properties(${source} PROPERTIES COMPILE_DEFINITIONS SHOAL_BUILT_IN_=shoal_${name})
endforeach()

find_package(Threads REQUIRED)
add_library(shoal STATIC ${sources})
shoal_add_variants(shoal ${variant_sources})
target_include_directories(shoal INTERFACE include)
target_link_libraries(shoal PUBLIC Threads::Threads m ${CMAKE_DL_LIBS})

if(SHOAL_PYTHON)
  find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.SABIModule NumPy)
  file(GLOB module_sources CONFIGURE_DEPENDS src/python/*.c)
  python_add_library(_core MODULE USE_SABI 3.11 WITH_SOABI ${module_sources})
  target_include_directories(_core SYSTEM PRIVATE ${Python_NumPy_INCLUDE_DIRS})
  target_link_libraries(_core PRIVATE shoal)
  install(TARGETS _core LIBRARY DESTINATION shoal)

  # What is compiled at run time: users' files need the headers, and a GPU's kernels these sources.
  install(DIRECTORY include DESTINATION shoal)
  install(DIRECTORY src/envs/classic_control DESTINATION shoal/sources/envs)
  install(FILES examples/starter.c DESTINATION shoal/sources)
  foreach(source base/isa.h cuda/libc.h engine/batch.h engine/cast.c engine/cast.h engine/episodes.c
                 engine/episodes.h engine/folded.h engine/layout.h engine/pure_spans.h engine/resident.cu
                 engine/resident.h engine/resident_head.cu)
    get_filename_component(folder ${source} DIRECTORY)
    install(FILES src/${source} DESTINATION shoal/sources/${folder})
  endforeach()
else()
  install(TARGETS shoal)
  install(DIRECTORY include/shoal TYPE INCLUDE)
endif()

if(SHOAL_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(tests/arm64)
endif()
