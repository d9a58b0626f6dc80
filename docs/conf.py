"""Sphinx's settings. The source folder is the repository, so that the pages' links hold in both."""

import re
import shutil
from pathlib import Path

from docutils import nodes
from latex2mathml.converter import convert
from sphinx.application import Sphinx
from sphinx.writers.html5 import HTML5Translator

project = "rocarc"
extensions = [
    "myst_nb",
    "sphinx.ext.autodoc",
    "sphinx.ext.napoleon",
    "sphinx_external_toc",
    "sphinxarg.ext",
]
include_patterns = [
    "README.md",
    "CHANGELOG.md",
    "config/README.md",
    "docs/*.md",
    "docs/examples/*.md",
]
external_toc_path = "docs/contents.yaml"

html_theme = "furo"
html_title = "rocarc"
html_show_copyright = False
html_copy_source = False
html_math_renderer = "mathml"
# Typographic dashes would turn a flag such as --report into something else.
smartquotes = False

# GitHub typesets the same notation. A single dollar sign next to a digit or a space stays text.
myst_enable_extensions = ["dollarmath"]
myst_dmath_allow_digits = False
myst_dmath_allow_space = False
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


def write_formula(translator: HTML5Translator, node: nodes.Element) -> None:
    """Write a formula as MathML, which a browser typesets with no script and no network."""
    is_block = isinstance(node, nodes.math_block)
    mathml = convert(node.astext(), display="block" if is_block else "inline")
    # A function's name, such as sin, needs an operator's space around it.
    mathml = re.sub(r"<mi>([a-z]{2,})</mi>", r'<mo lspace="0.15em" rspace="0.15em">\1</mo>', mathml)
    translator.body.append(f"<p>{mathml}</p>" if is_block else mathml)
    raise nodes.SkipNode


def setup(app: Sphinx) -> None:
    """Register how formulas are written, and the step that follows the build."""
    app.add_html_math_renderer("mathml", (write_formula, None), (write_formula, None))
    app.connect("build-finished", publish_reports)
