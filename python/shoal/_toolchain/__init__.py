"""Compiling at run time: the C compiler, NVRTC, GPU images, and the cache of what they built."""
