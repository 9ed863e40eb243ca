"""The system layer: all that Shoal's Python does differently on Linux and on macOS.

`linux` and `macos` define the same names, which `linux` documents, and `native` is the one for this
system. `make lint` refuses such code in any other module. src/base/system*.c is the layer for C.
"""

import sys

if sys.platform == "darwin":
    from shoal._system import macos as native
else:
    from shoal._system import linux as native

__all__ = ["native"]
