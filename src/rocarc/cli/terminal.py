"""What the command says, in its own words, to streams that may be closed."""

import logging
import os
import re
import shlex
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TextIO

from rocarc import Diagnostic

# A value is a word or a quoted text, or a list of those.
_VALUE = re.compile(r'"[^"]*"|\w+')
_KEYWORD = re.compile(rf"(\w+)=(\[(?:(?:{_VALUE.pattern})(?:, )?)+\]|{_VALUE.pattern})?")
_FLAGS = {"groups": "group", "reference_part": "reference"}


def with_flags(message: str) -> str:
    """Replace each of the library's keywords in a message's remedy by the command's flag."""

    def flag(found: re.Match[str]) -> str:
        values = [value.strip('"') for value in _VALUE.findall(found[2] or "") if value != "True"]
        name = _FLAGS.get(found[1], found[1]).replace("_", "-")
        return shlex.join([f"--{name}", *values])

    if not isinstance(message, Diagnostic):
        return message
    return message._replace(remedy=_KEYWORD.sub(flag, message.remedy))


def show(text: str, stream: TextIO) -> None:
    """Print a text. A reader that has left, such as ``head``, changes no report and no status."""
    try:
        print(text, file=stream, flush=True)
    except OSError as error:
        # Python would try the stream again on its way out.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        if not isinstance(error, BrokenPipeError):
            raise


def complain(kind: str, message: str) -> None:
    """Print one line on standard error, with any control character spelled out."""
    shown = "".join(c if c.isprintable() else repr(c)[1:-1] for c in with_flags(message))
    show(f"rocarc: {kind}: {shown}", sys.stderr)


@contextmanager
def showing_progress() -> Iterator[None]:
    """Show the stage that the library logs, on a terminal and nowhere else."""
    # Imported here, since `rocarc reproduce` needs no dependency.
    from tqdm import tqdm

    logger = logging.getLogger("rocarc")
    style = {"bar_format": "{elapsed} {desc}", "delay": 2, "mininterval": 0, "miniters": 0}
    with tqdm(leave=False, disable=None, **style) as bar:

        def update(record: logging.LogRecord) -> bool:
            bar.set_description_str(record.getMessage(), refresh=False)
            bar.update()
            return False

        logger.setLevel(logging.INFO)
        logger.addFilter(update)
        try:
            yield
        finally:
            logger.removeFilter(update)
            logger.setLevel(logging.NOTSET)
