"""docs/api.md, from the public docstrings."""

import inspect
import re
from pathlib import Path
from typing import Any

import rocarc
from maintenance import ROOT

_INTRODUCTION = "# API\n\nMade from the docstrings by `./run reference --docs`."
_LISTS = ("Parameters", "Attributes", "Returns", "Warns", "Raises")


def pages() -> dict[Path, str]:
    """The page as it should be. Functions come first."""
    names = sorted(rocarc.__all__, key=lambda name: name[0].isupper())
    contents = " · ".join(f"[`{name}`](#{name.lower()})" for name in names)
    entries = (_entry(name, getattr(rocarc, name)) for name in names)
    return {ROOT / "docs/api.md": "\n\n".join([_INTRODUCTION, contents, *entries]) + "\n"}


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
    """Ours, and not those that scikit-learn provides."""
    return [
        f"- `{name}{_signature(method)}`: {_text(method).splitlines()[0]}"
        for name, method in inspect.getmembers(kind, inspect.isfunction)
        if not name.startswith("_") and method.__module__.startswith("rocarc")
    ]


def _signature(thing: Any) -> str:
    """Without annotations, since the docstring gives the types."""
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
