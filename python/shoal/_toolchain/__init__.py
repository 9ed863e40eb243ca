"""Run-time compilation of users' envs, ops and GPU kernels.

`build` runs the system's compiler to make a shared library. `nvrtc` compiles CUDA source with
NVIDIA's run-time compiler, and `images` packs the resulting GPU code so that an XLA program can
carry it. Both compilers keep their output in `cache`, under a hash of their inputs.
"""
