"""Verified, resumable downloads into a cache that runs share."""

import os
import subprocess
import sys
import zlib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TypeAlias
from urllib.request import getproxies

from filelock import FileLock

from rocarc.errors import InputError
from rocarc.files import sha256_of
from rocarc.paper.privacy import without_secrets

# For each of its files ("archive", or "train" and "test"), a "url" and a "sha256".
Mirror: TypeAlias = Mapping[str, Mapping[str, str]]

_HUGGING_FACE = "https://huggingface.co/"
_WGET_CAUSES = {
    3: "the cache cannot be written",
    4: "the connection failed, stalled or was cut off",
    5: "its certificate cannot be verified",
    8: "the server answered with an error",
}


def default_cache() -> Path:
    """Return the folder that ``run`` uses too. Plain ``snakemake`` bypasses that script."""
    home = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return Path(os.environ.get("ROCARC_CACHE") or home / "rocarc")


def fetch_first(sources: Sequence[Mirror], cache: Path, timeout: float) -> dict[str, Path]:
    """Return the files of the first source that delivers. One that is cached goes first."""
    cache.mkdir(parents=True, exist_ok=True)

    def is_missing(source: Mirror) -> bool:
        return not all((cache / file["sha256"]).exists() for file in source.values())

    failures = []
    for source in sorted(sources, key=is_missing):
        try:
            return {
                role: _fetch(_at_endpoint(file["url"]), file["sha256"], cache, timeout)
                for role, file in source.items()
            }
        except InputError as error:
            print(error, file=sys.stderr)
            failures.append(str(error))
    raise InputError(f"No source delivered CIFAR-10. {' '.join(failures)}")


def _at_endpoint(url: str) -> str:
    """Send Hugging Face's addresses to the mirror in ``HF_ENDPOINT``, as its own client does."""
    endpoint = os.environ.get("HF_ENDPOINT")
    if endpoint and url.startswith(_HUGGING_FACE):
        return f"{endpoint.rstrip('/')}/{url.removeprefix(_HUGGING_FACE)}"
    return url


def _fetch(url: str, sha256: str, cache: Path, timeout: float) -> Path:
    """Download one file. It is named by its hash, and gets that name only once it has it."""
    target = cache / sha256
    # Each address resumes only what it sent itself. A token in its query may change between runs.
    address = url.partition("?")[0]
    partial = cache / f"{sha256}.{zlib.crc32(address.encode())}.partial"
    with FileLock(cache / f"{sha256}.lock"):
        if target.exists() and sha256_of(target) == sha256:
            return target
        is_resumed = partial.exists()
        _download(url, partial, timeout)
        if is_resumed and sha256_of(partial) != sha256:
            partial.unlink()
            _download(url, partial, timeout)
        if (found := sha256_of(partial)) != sha256:
            partial.unlink()
            raise InputError(
                f"{without_secrets(url)}: wrong checksum (SHA-256 {found}, expected {sha256})."
            )
        return partial.replace(target)


def _download(url: str, partial: Path, timeout: float) -> None:
    """Add what a file still lacks. The address reaches no log and no list of processes."""
    print(f"Downloading {without_secrets(url)}", file=sys.stderr, flush=True)
    options = ["--continue", "--tries=3", "--retry-on-http-error=429,500,502,503,504", "--no-hsts"]
    options += [f"--timeout={timeout}", "--quiet", "--show-progress", "--progress=dot:mega"]
    # wget reads the proxy variables in lower case alone, and people write them in capitals too.
    proxies = {f"{scheme}_proxy": address for scheme, address in getproxies().items()}
    command = ["wget", *options, f"--output-document={partial}", "--input-file=-"]
    wget = subprocess.run(command, input=url, text=True, env=os.environ | proxies, check=False)
    if status := wget.returncode:
        cause = _WGET_CAUSES.get(status, f"wget exited with {status}")
        raise InputError(f"{without_secrets(url)}: {cause}.")
