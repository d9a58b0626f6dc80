"""From the arguments of ``rocarc compare`` to two samples."""

from argparse import Namespace
from collections.abc import Callable
from dataclasses import fields
from typing import TypeVar

from rocarc.data.pair import Pair
from rocarc.data.tables.formats import open_table
from rocarc.data.tables.selection import Selection, select_pair
from rocarc.data.tables.source import Options
from rocarc.errors import InputError

Flags = TypeVar("Flags", Options, Selection)


def read_pair(args: Namespace, announce: Callable[[str], None]) -> Pair:
    """Two folders of images, two tables, or one table with a label."""
    return _read_images(args) if args.first.is_dir() else _read_tables(args, announce)


def _read_tables(args: Namespace, announce: Callable[[str], None]) -> Pair:
    options = _gather(Options, args)
    sources = [open_table(path, options) for path in (args.first, args.second) if path]
    announce("Reading the columns")
    return select_pair(sources, _gather(Selection, args), options)


def _read_images(args: Namespace) -> Pair:
    if flags := [item.name for item in fields(Selection) if getattr(args, item.name)]:
        raise InputError(f"--{flags[0]} is for tables. Images have no columns.")
    try:
        from rocarc.vision.folders import read_folders
    except ModuleNotFoundError as error:
        raise InputError(
            f"Images need {error.name}, from the vision extra. "
            'In a checkout: pip install ".[vision]"'
        ) from error
    return read_folders(args.first, args.second, args.device, args.weights)


def _gather(kind: type[Flags], args: Namespace) -> Flags:
    return kind(**{item.name: getattr(args, item.name) for item in fields(kind)})
