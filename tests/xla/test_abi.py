"""Shoal's contact with JAX: the FFI structs match jaxlib's, and only public modules are used."""

import re

import jax

from support import ROOT, compile_c


def test_our_structs_match_the_installed_header():
    compile_c("-fsyntax-only", f"-I{jax.ffi.include_dir()}", ROOT / "tests/xla/abi_check.c")


def test_only_public_jax_is_used():
    sources = list((ROOT / "python/shoal").rglob("*.py"))
    private = re.compile(r"(?<!shoal\.)jax\.(_|extend|interpreters|core|lib)|(import|from) jaxlib")
    assert sources
    assert [path.name for path in sources if private.search(path.read_text())] == []
