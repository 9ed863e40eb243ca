# Zig's Clang and Mach-O linker, for macOS 11 on arm64. Zig carries macOS's C headers and the list
# of libSystem's symbols, so this needs no SDK. The environment variable ZIG names the program.

set(CMAKE_SYSTEM_NAME Darwin)
set(CMAKE_SYSTEM_VERSION 20)
set(CMAKE_SYSTEM_PROCESSOR arm64)
set(CMAKE_C_COMPILER $ENV{ZIG} cc -target aarch64-macos.11.0)

# Without optimisation, Zig would add UBSan and debug information.
set(CMAKE_C_FLAGS_INIT "-fno-sanitize=undefined -g0")
set(CMAKE_MODULE_LINKER_FLAGS_INIT -shared)  # Zig cannot make the bundle that CMake asks for
set(CMAKE_C_ARCHIVE_CREATE "$ENV{ZIG} ar qcs <TARGET> <OBJECTS>")
set(CMAKE_C_ARCHIVE_FINISH "")
set(CMAKE_INSTALL_NAME_TOOL false)  # CMake insists on one, and nothing is installed
set(CMAKE_C_COMPILER_LAUNCHER "")  # Zig has a cache of its own
