"""The typed Python layer over the extension module, `shoal._core`.

The extension deals in flat, named arrays and plain values. This package converts in both
directions: `arguments` checks what users pass in, `description` says what an open env is, `trees`
and `spaces` nest its arrays as Gymnasium does, `snapshot` stores its state, and `rendering` is the
interface that renderers implement. `files` and `origin` keep the files and the code that an env was
made with. Nothing here knows of any env id or family.
"""
