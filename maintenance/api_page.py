"""docs/api.md, from the public docstrings and the table of reading options."""

import inspect
import re
from pathlib import Path
from typing import Any

import rocarc
from maintenance import ROOT
from rocarc.reading.options import OPTIONS, OPTIONS_BY_FUNCTION, Option, flag_of

_INTRODUCTION = "# API\n\n`./run reference --docs` makes this page from the source."
_OPTIONS_INTRODUCTION = """\
## Reading options

These are the `**options` of the functions above, and flags of their commands. [Tables and images](tables.md)
explains how they act. An option that a function does not take is refused, and one for another format gets a note."""
# The command calls these methods of a result, and they are no part of the public interface.
_OF_THE_COMMAND = ("gates", "reworded")
_LISTS = ("Parameters", "Attributes", "Returns", "Warns", "Raises")


def pages() -> dict[Path, str]:
    """Return the page as it should be. Functions come first."""
    names = sorted(rocarc.__all__, key=lambda name: name[0].isupper())
    contents = " · ".join(f"[`{name}`](#{name.lower()})" for name in names)
    contents += " · [reading options](#reading-options)"
    entries = (_entry(name, getattr(rocarc, name)) for name in names)
    sections = [_INTRODUCTION, contents, *entries, _OPTIONS_INTRODUCTION, _table_of_options()]
    return {ROOT / "docs/api.md": "\n\n".join(sections) + "\n"}


def _table_of_options() -> str:
    lines = ["| keyword | flag | meaning |", "|---|---|---|"]
    for keyword, option in OPTIONS.items():
        flag = f"{flag_of(keyword)} {option.placeholder}".rstrip()
        if option.kind == "texts":
            flag += " ..."
        lines.append(f"| `{keyword}` | `{flag}` | {_meaning(keyword, option)} |")
    return "\n".join(lines)


def _meaning(keyword: str, option: Option) -> str:
    """Return an option's help, with the formats and the functions to which it is limited."""
    sentences = [option.help]
    if option.formats:
        sentences.append(f"It concerns {' or '.join(option.formats)}.")
    others = [f"`{name}`" for name, taken in OPTIONS_BY_FUNCTION.items() if keyword not in taken]
    if others:
        sentences.append(f"It is refused by {', '.join(others)}.")
    return " ".join(sentences)


def _entry(name: str, thing: Any) -> str:
    parts = [f"## {name}"]
    if not name.endswith(("Error", "Warning", "Comparison", "Audit", "Periods", "Finding")):
        # Not marked as Python, or ruff would reformat it and the page would be stale.
        parts.append(f"```text\n{name}{_signature(thing)}\n```")
    summary, *sections = re.split(r"\n(\w+)\n-{3,}\n", _text(thing))
    parts.append(summary.strip())
    for title, body in zip(sections[::2], sections[1::2], strict=True):
        listed = _bullets(body) if title in _LISTS else f"```python\n{body.strip()}\n```"
        parts += [f"**{title}**", listed]
    if inspect.isclass(thing) and (methods := _methods(thing)):
        parts += ["**Methods**", "\n".join(methods)]
    return "\n\n".join(parts)


def _methods(kind: type) -> list[str]:
    """List our public methods, and not those that scikit-learn provides."""
    return [
        f"- `{name}{_signature(method)}`: {_text(method).splitlines()[0]}"
        for name, method in inspect.getmembers(kind, inspect.isfunction)
        if not (name.startswith("_") or name in _OF_THE_COMMAND)
        and method.__module__.startswith("rocarc")
    ]


def _signature(thing: Any) -> str:
    """Write a signature without annotations, since the docstring gives the types."""
    parameters = inspect.signature(thing).parameters.values()
    plain = [one.replace(annotation=one.empty) for one in parameters if one.name != "self"]
    return str(inspect.Signature(plain))


def _text(thing: Any) -> str:
    text = re.sub(r":(?:class|func|meth):", "", inspect.getdoc(thing) or "")
    return text.replace("``", "`")


def _bullets(body: str) -> str:
    bullets = []
    for item in re.split(r"\n(?=\S)", body.strip()):
        head, *lines = map(str.strip, item.splitlines())
        name, _, kind = head.partition(" : ")
        words = [f"- `{name}`", *[f"({kind})"] * bool(kind)]
        bullets.append(" ".join(words) + (f": {' '.join(lines)}" if lines else ""))
    return "\n".join(bullets)
