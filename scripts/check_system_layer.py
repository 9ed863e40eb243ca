"""Check that no code outside the system layer assumes one operating system, linker or processor.

The layer is src/base/system* and isa.* in C, and shoal/_system in Python. Elsewhere, C may include
only the system headers that PORTABLE_HEADERS lists, and neither language may have a word of RULES.
Comments and docstrings do not count. `make test-macos` finds what else macOS lacks in C.

Usage: check_system_layer.py [ROOT]
"""

import ast
import re
import sys
from fnmatch import fnmatchcase
from pathlib import Path

CHECKED = ["include/**/*.h", "src/**/*.[ch]", "src/**/*.cu", "python/**/*.py"]
LAYER = ["src/base/system*", "src/base/isa.*", "python/shoal/_system/*"]

# Those of C11, of POSIX for threads and dlopen, of intrinsics, and of Python.
PORTABLE_HEADERS = r"""
    assert ctype errno fenv float inttypes limits locale math setjmp signal std\w+ string time
    dlfcn pthread sched strings unistd \w+intrin Python numpy/\w+ shoal/\w+
"""

# What a word assumes, and regular expressions for such words.
RULES = {
    "tests for a system or a processor": r"""
        \b__(linux|APPLE|MACH|GLIBC|ELF|unix|x86_64|aarch64)__\b \b_WIN32\b
        \bsys\.platform\b \bos\.(name|uname)\b \bfrom\ssys\simport\b.*\bplatform\b
        \bplatform\.(system|machine|libc_ver)\(\)(?!\})
    """,
    "assumes Linux": r"""
        (?<![\w.])/(proc|sys|dev/shm)\b \b(memfd|pidfd|epoll|inotify|timerfd)\w*
        \b(futex|prctl|eventfd|signalfd|syscall|gettid|pipe2|accept4|getrandom|unshare|splice)\b
        \bsched_(?!yield)\w+ \bpthread_(\w+_np|condattr_setclock|barrier\w*|spin\w*)\b
        ["']\\0\w \bsem_(init|timedwait)\b \bposix_fa(llocate|dvise)\b \bO_(TMPFILE|PATH|DIRECT)\b
        \bMAP_(ANON\w*|NORESERVE|POPULATE|HUGETLB|STACK|JIT)\b \bMADV_\w+ \bPOLLRDHUP\b
        \bMSG_(NOSIGNAL|MORE)\b \bSOCK_(CLOEXEC|NONBLOCK)\b \bSO_PEERCRED\b
        \bTCP_(CORK|QUICKACK|KEEPIDLE|USER_TIMEOUT)\b
    """,
    "assumes glibc": r"\b(malloc_trim|mallinfo2?|mallopt|sincosf?|exp10f?|dlinfo|dlmopen)\b",
    "assumes a format of libraries": r"""
        \.(so|dylib)\b(?!\w) \bELF\b \bElfW\b \bdl_iterate_phdr\b \blink_map\b \bRTLD_DEEPBIND\b
        \$\{?ORIGIN\b @loader_path\b \b(DY)?LD_[A-Z_]+\b
    """,
    "assumes a linker": r"""-Wl,[-\w] -Xlinker["'],\s*["']- -rdynamic\b""",
}

C_COMMENT_OR_LITERAL = re.compile(r"""//.*|/\*[\s\S]*?\*/|("(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*')""")
PYTHON_COMMENT_OR_LITERAL = re.compile(r"""#.*|("(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*')""")
SYSTEM_HEADER = re.compile(r"\s*#\s*include\s*<(.+)\.h>")


def keep_literal(found):
    """Return a string literal as it is, and only the line breaks of a comment."""
    return found[1] or "\n" * found[0].count("\n")


def code_lines(path):
    """Return a file's lines, without its comments and docstrings."""
    text = path.read_text()
    if path.suffix != ".py":
        return C_COMMENT_OR_LITERAL.sub(keep_literal, text).splitlines()
    lines = text.splitlines()
    for node in ast.walk(ast.parse(text)):
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
            lines[node.lineno - 1 : node.end_lineno] = [""] * (node.end_lineno - node.lineno + 1)
    return [PYTHON_COMMENT_OR_LITERAL.sub(keep_literal, line) for line in lines]


def any_of(expressions):
    return re.compile("|".join(expressions.split()))


def find_violations(root):
    """Yield a message for each line outside the layer that belongs in it."""
    portable = any_of(PORTABLE_HEADERS)
    rules = {reason: any_of(words) for reason, words in RULES.items()}
    for file in sorted(file for pattern in CHECKED for file in root.glob(pattern)):
        path = str(file.relative_to(root))
        if any(fnmatchcase(path, pattern) for pattern in LAYER):
            continue
        for number, line in enumerate(code_lines(file), 1):
            if (header := SYSTEM_HEADER.match(line)) and not portable.fullmatch(header[1]):
                yield f"{path}:{number}: <{header[1]}.h> belongs in the system layer"
            for reason, words in rules.items():
                if found := words.search(line):
                    yield f"{path}:{number}: {found[0]} {reason}, so it belongs in the system layer"


if __name__ == "__main__":
    root = Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parents[1]
    sys.exit("\n".join(find_violations(root)) or None)
