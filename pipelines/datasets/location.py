"""Where the datasets are kept."""

import os
from pathlib import Path

from scoreio.errors import InputError


def data_root(data_dir: Path | None = None) -> Path:
    """``data_dir``, else ``MOTIVIC_DATA``, else the user's cache."""
    if chosen := data_dir or os.environ.get("MOTIVIC_DATA"):
        return Path(chosen)
    return _cache()


def find_data(folder_name: str, data_dir: Path | None = None, *, fetchable: bool = True) -> Path:
    """The named folder under ``data_dir``, ``MOTIVIC_DATA`` or the cache: the first that has it."""
    for root in (data_dir, os.environ.get("MOTIVIC_DATA")):
        if root and Path(root, folder_name).is_dir():
            return Path(root, folder_name)
    if (_cache() / folder_name).is_dir():
        return _cache() / folder_name
    fetch = "run `motivic data fetch`, or " if fetchable else ""
    raise InputError(
        f"{data_root(data_dir) / folder_name}: no such folder; {fetch}"
        "point --data-dir or MOTIVIC_DATA at your copy"
    )


def _cache() -> Path:
    from platformdirs import user_cache_path

    return user_cache_path("motivic", appauthor=False)
