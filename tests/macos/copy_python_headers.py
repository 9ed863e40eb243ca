"""Copy this Python's headers to a folder, for a compiler that does not target Linux.

Debian's pyconfig.h only includes that of the target's architecture, and refuses any other system.

Usage: copy_python_headers.py FOLDER
"""

import shutil
import sys
import sysconfig
from pathlib import Path

headers = Path(sysconfig.get_path("include"))
of_architecture = headers.parent / (sysconfig.get_config_var("MULTIARCH") or "") / headers.name
for folder in filter(Path.is_dir, [headers, of_architecture]):
    shutil.copytree(folder, sys.argv[1], dirs_exist_ok=True)
