"""Sphinx's settings. The source folder is the repository, so that the pages' links hold in both."""

import shutil
from pathlib import Path

from sphinx.application import Sphinx

project = "rocarc"
extensions = [
    "myst_nb",
    "sphinx.ext.autodoc",
    "sphinx.ext.napoleon",
    "sphinx_external_toc",
    "sphinxarg.ext",
]
include_patterns = ["README.md", "config/README.md", "docs/*.md", "docs/examples/*.md"]
external_toc_path = "docs/contents.yaml"

html_theme = "furo"
html_title = "rocarc"
html_show_copyright = False
html_copy_source = False
# Typographic dashes would turn a flag such as --report into something else.
smartquotes = False

myst_heading_anchors = 3
nb_execution_mode = "force"
nb_execution_raise_on_error = True
nb_execution_timeout = 300
nb_output_stderr = "warn"
nb_merge_streams = True
# A result can show itself as a whole page. The examples link to that page instead.
nb_mime_priority_overrides = [("html", "text/html", None)]

autodoc_typehints = "none"
autodoc_member_order = "bysource"
napoleon_use_ivar = True
napoleon_use_rtype = False


def publish_reports(app: Sphinx, error: Exception | None) -> None:
    """Move the reports that the examples wrote to where their pages link to them."""
    if error is None:
        for report in Path(app.srcdir, "docs/examples").glob("*.html"):
            shutil.move(report, Path(app.outdir, "docs/examples", report.name))


def setup(app: Sphinx) -> None:
    """Register the step that follows the build."""
    app.connect("build-finished", publish_reports)
