"""The extension module's typed face: descriptions, spaces, arguments and snapshots."""
