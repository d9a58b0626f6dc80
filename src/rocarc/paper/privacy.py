"""Keep passwords, tokens and the home folder out of all that a step writes."""

import io
import os
import re
import sys
from pathlib import Path
from typing import Any

# An address, in which only the scheme, the host and the file's name are safe to show.
_ADDRESS = re.compile(
    r"(?P<scheme>\w+://)([^\s\"/]*@)?(?P<host>[^\s\"/?#\\]*)"
    r"([^\s\"?#\\]*(?P<file>/[^\s\"/?#\\]*))?([?#][^\s\"\\]*)?"
)
# The name of a parameter that holds a secret. `max_tokens` and `token_pattern` do not.
_SECRET = re.compile(
    r"pass(word|wd|phrase)|secret|credential|authori[sz]ation|(api|access)_?key"
    r"|(token|key|pwd|auth)$",
    re.IGNORECASE,
)
_HIDDEN = "hidden"


def with_secrets_hidden(parameters: Any) -> Any:
    """Hide the value of each parameter that is named like a secret, at any depth."""
    if isinstance(parameters, list):
        return list(map(with_secrets_hidden, parameters))
    if not isinstance(parameters, dict):
        return parameters
    return {
        name: _HIDDEN if _SECRET.search(str(name)) else with_secrets_hidden(value)
        for name, value in parameters.items()
    }


def without_secrets_of(parameters: Any, message: str, *, is_secret: bool = False) -> str:
    """Hide what a message repeats of the parameters that are named like secrets."""
    if isinstance(parameters, dict):
        for name, value in parameters.items():
            is_named_so = is_secret or bool(_SECRET.search(str(name)))
            message = without_secrets_of(value, message, is_secret=is_named_so)
    elif isinstance(parameters, list):
        for value in parameters:
            message = without_secrets_of(value, message, is_secret=is_secret)
    elif is_secret and parameters:
        message = re.sub(rf"(?<!\w){re.escape(str(parameters))}(?!\w)", _HIDDEN, message)
    return message


def without_secrets(text: str) -> str:
    """Write ``~`` for the home folder, and drop what may be a password or token from addresses."""
    # Inside an image, HOME is the working folder.
    home = os.environ.get("ROCARC_HOME") or str(Path.home())
    for spelling in {home.rstrip("/"), os.path.realpath(home)} - {"", "/"}:
        text = re.sub(rf"(?<![\w./-]){re.escape(spelling)}(?![\w.-])", "~", text)
    return _ADDRESS.sub(r"\g<scheme>\g<host>\g<file>", text)


class _PrivateStream(io.TextIOWrapper):
    def write(self, text: str) -> int:
        super().write(without_secrets(text))
        return len(text)


def guard_log() -> None:
    """Apply ``without_secrets`` to all that Python prints, warnings and tracebacks too."""
    sys.stdout, sys.stderr = (
        _PrivateStream(stream.buffer, "utf-8", "backslashreplace", write_through=True)
        for stream in (sys.stdout, sys.stderr)
    )
