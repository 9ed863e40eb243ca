cmake_minimum_required(VERSION 3.26)
project(shoal LANGUAGES C)

# The folders of src/envs, in the order in which their ids are listed.
set(families classic_control atari mujoco dm_control toy_text minigrid babyai minatar gymnax craftax
             box2d pgx mpe2)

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
  # -g1 has the lines for a report. Full debug information takes far longer to compile.
  add_compile_options(-fsanitize=${SHOAL_SANITIZE} -fno-sanitize-recover=all -g1)
  add_link_options(-fsanitize=${SHOAL_SANITIZE})
endif()

# The instruction sets, as src/base/isa.c tests for them.
# The compiler is asked, because a Mac can build for another processor than its own.
include(CheckSymbolExists)
check_symbol_exists(__x86_64__ "" SHOAL_X86_64)
set(isas baseline)
if(SHOAL_X86_64)
  list(APPEND isas avx2 avx512)
  set(flags_avx2 -mavx2 -mbmi -mbmi2)
  set(flags_avx512 ${flags_avx2} -mavx512f -mavx512dq -mavx512bw -mavx512vl
                   -mprefer-vector-width=512)
endif()

list(JOIN flags_avx2 " " avx2)
list(JOIN flags_avx512 " " avx512)
set_source_files_properties(src/base/isa.c PROPERTIES COMPILE_DEFINITIONS
                            "SHOAL_FLAGS_AVX2=\"${avx2}\";SHOAL_FLAGS_AVX512=\"${avx512}\"")

# Compiles sources into a target once per instruction set, as the libraries NAME_baseline and so on.
function(shoal_add_variants target name)
  foreach(isa IN LISTS isas)
    add_library(${name}_${isa} OBJECT ${ARGN})
    target_compile_definitions(${name}_${isa} PRIVATE SHOAL_ISA=${isa})
    target_compile_options(${name}_${isa} PRIVATE ${flags_${isa}})
    target_sources(${target} PRIVATE $<TARGET_OBJECTS:${name}_${isa}>)
  endforeach()
endfunction()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/base/*.c src/physics/*.c src/render/*.c
     src/grid/*.c src/engine/*.c src/cuda/*.c src/xla/*.c)
list(APPEND sources src/envs/catalog.c)
file(GLOB physics_builds src/physics/lanes/builds/*.c)
file(GLOB variant_sources src/engine/step/cast.c src/engine/step/episodes.c
     src/engine/step/wrapped.c src/render/stages/pipeline.c src/physics/planar/velocities.c
     ${physics_builds})

# Adds every C file in a family's folder to the library. Each family.cmake calls it once.
#   VARIANTS    the files that are compiled once per instruction set
#   FLAGS       further compiler flags, for all of the family's files
#   INTRINSICS  those have code for particular instruction sets, so clang-tidy must read each variant
#   PORTABLE    a GPU can run its envs, so the wheel carries their sources
# In NAME.c, SHOAL_ENV and SHOAL_PLAIN_ENV define shoal_FAMILY_NAME, or else its variants.
function(shoal_family)
  cmake_parse_arguments(own "INTRINSICS;PORTABLE" "" "VARIANTS;FLAGS" ${ARGN})
  if(own_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "shoal_family does not take ${own_UNPARSED_ARGUMENTS}")
  endif()
  set(folder ${CMAKE_CURRENT_LIST_DIR})
  cmake_path(GET folder FILENAME family)
  file(GLOB_RECURSE own_sources CONFIGURE_DEPENDS ${folder}/*.c)
  list(TRANSFORM own_VARIANTS PREPEND ${folder}/)
  foreach(source IN LISTS own_sources)
    cmake_path(GET source STEM name)
    set(symbol shoal_${family}_${name})
    set(flags ${own_FLAGS})
    if(source IN_LIST own_VARIANTS)
      set(symbol "SHOAL_VARIANT(${symbol})")
      list(APPEND flags -include ${PROJECT_SOURCE_DIR}/src/base/isa.h)
    endif()
    cmake_path(RELATIVE_PATH source BASE_DIRECTORY ${PROJECT_SOURCE_DIR}/src OUTPUT_VARIABLE path)
    set(definitions SHOAL_BUILT_IN_=${symbol} SHOAL_BUILT_IN_SOURCE_="${path}")
    set_source_files_properties(${source} PROPERTIES COMPILE_OPTIONS "${flags}"
                                COMPILE_DEFINITIONS "${definitions}")
  endforeach()
  if(own_PORTABLE AND SHOAL_PYTHON)
    install(DIRECTORY ${folder} DESTINATION shoal/sources/envs
            FILES_MATCHING PATTERN *.[ch] PATTERN ids.c EXCLUDE)
  endif()
  list(APPEND sources ${own_sources})
  if(own_INTRINSICS)
    list(APPEND variant_sources ${own_VARIANTS})
  else()
    list(APPEND plain_variant_sources ${own_VARIANTS})
  endif()
  return(PROPAGATE sources variant_sources plain_variant_sources)
endfunction()

foreach(family IN LISTS families)
  include(src/envs/${family}/family.cmake)
  string(APPEND family_list "FAMILY(${family})")
endforeach()
set_source_files_properties(src/envs/catalog.c PROPERTIES COMPILE_DEFINITIONS
                            SHOAL_FAMILIES=${family_list})
list(REMOVE_ITEM sources ${variant_sources} ${plain_variant_sources})

find_package(Threads REQUIRED)
add_library(shoal STATIC ${sources})
shoal_add_variants(shoal shoal ${variant_sources})
shoal_add_variants(shoal shoal_plain ${plain_variant_sources})

# clang-tidy reads a file once for each exported command, and these files are the same in all.
foreach(isa IN LISTS isas)
  set_target_properties(shoal_plain_${isa} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
endforeach()
set_target_properties(shoal_plain_baseline PROPERTIES EXPORT_COMPILE_COMMANDS ON)

# A sanitizer's checks in the physics' unrolled loops would take the optimiser many minutes.
if(SHOAL_SANITIZE)
  set_source_files_properties(${physics_builds} PROPERTIES COMPILE_OPTIONS -O0)
endif()

# The physics is also compiled for one lane, as plain scalar C.
add_library(shoal_scalar OBJECT ${physics_builds})
target_compile_definitions(shoal_scalar PRIVATE SHOAL_ISA=scalar LANES_SCALAR)
target_sources(shoal PRIVATE $<TARGET_OBJECTS:shoal_scalar>)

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
  install(FILES examples/starter.c DESTINATION shoal/sources)
  foreach(source base/device_inline.h base/dtype.h base/isa.h cuda/libc.h envs/keyed.h
                 engine/model/array_spec.h engine/model/descriptor.h
                 engine/model/timestep_table.h engine/wrappers/plan.h
                 engine/step/batch.h engine/step/cast.c engine/step/cast.h
                 engine/step/episodes.c engine/step/episodes.h engine/step/moments.h
                 engine/step/stages.h engine/step/sums.h
                 engine/step/wrapped.c engine/step/wrapped.h
                 engine/pure/pure_spans.h engine/pure/resident.cu engine/pure/resident.h
                 engine/pure/resident_head.cu)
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
