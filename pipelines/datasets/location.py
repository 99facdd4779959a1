"""Where the datasets are kept, and what is known of the published ones."""

import os
from functools import cache
from pathlib import Path
from typing import Any

import yaml
from platformdirs import user_cache_path

from mnid.resources import shipped
from scoreio.errors import InputError


@cache
def facts() -> dict[str, Any]:
    """What ``configs/datasets.yaml`` says."""
    return yaml.safe_load((shipped("configs") / "datasets.yaml").read_bytes())


def data_root(data_dir: Path | None = None) -> Path:
    """``data_dir``, else ``MOTIVIC_DATA``, else the user's cache."""
    return _roots(data_dir)[0]


def find_data(folder_name: str, data_dir: Path | None = None, *, fetchable: bool = True) -> Path:
    """The named folder under ``data_dir``, ``MOTIVIC_DATA`` or the cache: the first that has it."""
    for root in _roots(data_dir):
        if (root / folder_name).is_dir():
            return root / folder_name
    fetch = "run `motivic data fetch`, or " if fetchable else ""
    raise InputError(
        f"{data_root(data_dir) / folder_name}: no such folder; {fetch}"
        "point --data-dir or MOTIVIC_DATA at your copy"
    )


def _roots(data_dir: Path | None) -> list[Path]:
    roots = data_dir, os.environ.get("MOTIVIC_DATA"), user_cache_path("motivic", appauthor=False)
    return [Path(root) for root in roots if root]
