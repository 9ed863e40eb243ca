"""A MkDocs hook that adds to the site each file of the checkout that the manual links to.

Pages link to files outside docs/, such as ../examples/ppo.py, so that the links work in a checkout.
The site has only docs/, so each such file becomes a page under source/, and links to it are
rewritten. A link to a missing file is left alone, and MkDocs reports it.
"""

import os
import re
from pathlib import Path

from mkdocs.structure.files import File, InclusionLevel

ROOT = Path(__file__).resolve().parents[1]
DOCS, SOURCE = ROOT / "docs", "source/"
LINK = re.compile(r"(?<=\]\()[\w./-]+(?=[#)])")
LANGUAGES = {".c": "c", ".cu": "cuda", ".h": "c", ".py": "python", ".toml": "toml"}
UNSEARCHED = "---\nsearch:\n  exclude: true\n---\n"


def uri_of(path):
    """Return where a file of the checkout is in the site."""
    if path.is_relative_to(DOCS):
        return str(path.relative_to(DOCS))
    return f"{SOURCE}{path.relative_to(ROOT)}.md"


def path_of(uri):
    """Return where a page of the site is in the checkout."""
    if uri.startswith(SOURCE):
        return ROOT / uri.removeprefix(SOURCE).removesuffix(".md")
    return DOCS / uri


def target_of(link, page_path):
    """Return the file or folder of the checkout that a link names, or None if there is none."""
    path = (page_path.parent / link).resolve()
    return path if path.exists() and path.is_relative_to(ROOT) else None


def as_markdown(path):
    """Return a page that shows a Markdown file, a folder's listing or a source file."""
    if path.suffix == ".md":
        return path.read_text()
    if path.is_dir():
        text = "\n".join(sorted(each.name for each in path.glob("[!_.]*")))
    else:
        text = path.read_text()
    return f"# {path.relative_to(ROOT)}\n\n`````{LANGUAGES.get(path.suffix, 'text')}\n{text}\n`````"


def on_files(files, config):
    pages = [path_of(file.src_uri) for file in files.documentation_pages()]
    while pages:
        page = pages.pop()
        for link in LINK.findall(page.read_text()):
            path = target_of(link, page)
            if not path or path.is_relative_to(DOCS) or uri_of(path) in files.src_uris:
                continue
            content, inclusion = UNSEARCHED + as_markdown(path), InclusionLevel.NOT_IN_NAV
            files.append(File.generated(config, uri_of(path), content=content, inclusion=inclusion))
            if path.suffix == ".md":  # such as the README, whose own links are checked too
                pages.append(path)
    return files


def on_page_markdown(markdown, page, **_):
    uri = page.file.src_uri

    def rewrite(link):
        path = target_of(link[0], path_of(uri))
        return os.path.relpath(uri_of(path), Path(uri).parent) if path else link[0]

    return LINK.sub(rewrite, markdown) if path_of(uri).suffix == ".md" else markdown
