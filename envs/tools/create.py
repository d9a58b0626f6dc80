"""``create.py PREFIX CACHE SPEC...`` builds an environment from conda-forge, without any conda."""

import asyncio
import sys
from pathlib import Path

from rattler import Gateway, MatchSpec, VirtualPackage, install, solve


async def create(prefix: Path, cache: Path, specs: list[str]) -> None:
    """Solve for this machine, and install. All that is downloaded stays under ``cache``."""
    gateway = Gateway(cache_dir=cache / "repodata")
    machine = VirtualPackage.detect()
    # A plain text would be read strictly, which refuses conda's form NAME=VERSION=BUILD.
    wanted = [MatchSpec(spec, strict=False) for spec in specs]
    records = await solve(["conda-forge"], wanted, gateway=gateway, virtual_packages=machine)
    await install(records, prefix, cache_dir=cache / "packages", execute_link_scripts=True)


if __name__ == "__main__":
    asyncio.run(create(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3:]))
