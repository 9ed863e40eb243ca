"""Run-time compilation of users' envs, ops and GPU kernels.

`build` runs the system's compiler to make a shared library, `inputs` finds which files that read,
and `loader` loads the result. `nvrtc` compiles CUDA source with NVIDIA's run-time compiler, from a
snapshot that `sources` took, and `images` packs the resulting GPU code so that an XLA program can
carry it. Both compilers keep their output in `cache`. `flags` parses a compiler's arguments.
"""
