"""Builds the manual as a searchable site, with the README as its front page: `make site`."""

import re
from importlib.metadata import version as version_of

project, version = "alongside", version_of("alongside")
extensions = ["myst_parser"]
root_doc, include_patterns = "README", ["*.md", "docs/**"]
source_suffix = {".md": "markdown"}
myst_heading_anchors = 4  # the anchors that GitHub makes, so that a link works in both places
html_theme, html_title, html_copy_source, html_show_copyright = "furo", "alongside", False, False
suppress_warnings = ["misc.highlighting_failure"]


def add_navigation(app, page, source):
    """Each row of the README's table of pages becomes a section of the side bar."""
    if page == "README":
        for caption, links in re.findall(r"(?m)^\| (.+?) \| (\[.+) \|$", source[0].partition("## Manual")[2]):
            source[0] += _toctree(f":caption: {caption}", *re.findall(r"\]\((.+?)\)", links))
    elif page == "docs/benchmarks":
        source[0] += _toctree(":glob:", "benchmarks/*")


def _toctree(option, *pages):
    return "\n".join(["\n```{toctree}", ":hidden:", option, "", *pages, "```\n"])


def setup(app):
    app.connect("source-read", add_navigation)
