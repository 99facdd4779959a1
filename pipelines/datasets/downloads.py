"""Fetches the published datasets from pinned commits, and checks every file's hash."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

import pooch

from mnid.resources import shipped
from pipelines.datasets.location import facts
from pipelines.execution.outputs import check_outputs
from pipelines.execution.progress import track
from scoreio.errors import InputError, ParameterError

CONNECTIONS = 4


@dataclass(frozen=True)
class Download:
    """A dataset's files, each with its SHA-256, by their paths under the data folder."""

    name: str
    credit: str
    files: dict[str, str]

    def missing(self, root: Path) -> list[str]:
        """The files that ``root`` lacks."""
        return [file for file in self.files if not (root / file).exists()]

    def changed(self, root: Path) -> list[str]:
        """The files that ``root`` has with other contents."""
        return [
            file
            for file, digest in self.files.items()
            if (root / file).exists() and pooch.file_hash(root / file) != digest
        ]


def downloads(names: Sequence[str] = ()) -> list[Download]:
    """The named downloads, or all."""
    known = facts()["downloads"]
    if unknown := [name for name in names if name not in known]:
        raise ParameterError(f"unknown download {unknown[0]!r}; choose from {', '.join(known)}")
    lines = (shipped("configs") / "datasets.sha256").read_text(encoding="utf-8").splitlines()
    digests = {file: digest for digest, file in map(str.split, lines)}
    return [
        Download(
            name,
            about["credit"],
            {file: digests[file] for file in digests if file.startswith(tuple(about["prefixes"]))},
        )
        for name, about in known.items()
        if name in names or not names
    ]


def fetch(download: Download, root: Path, mirror: str | None = None) -> int:
    """Get the files that ``root`` lacks, and count them. ``mirror`` stands in for the host."""
    if changed := download.changed(root):
        raise InputError(f"{root / changed[0]}: is not the published file; move it away and retry")
    missing = download.missing(root)
    check_outputs(root / file for file in missing)
    pooch.get_logger().setLevel("WARNING")
    http = pooch.HTTPDownloader(timeout=30)

    def fetch_file(file: str) -> None:
        folder, _, inside = file.partition("/")
        host = (mirror or facts()["host"]).rstrip("/")
        url = f"{host}/{facts()['repositories'][folder]}/{quote(inside)}"
        target = root / file
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            pooch.retrieve(url, download.files[file], target.name, target.parent, downloader=http)
        except OSError as error:
            raise InputError(f"{url}: cannot be fetched: {_cause(error)}") from error
        except ValueError as error:
            raise InputError(f"{url}: does not match its hash, so it was not kept") from error

    with ThreadPoolExecutor(CONNECTIONS) as pool:
        for _ in track(pool.map(fetch_file, missing), len(missing), f"Fetching {download.name}"):
            pass
    return len(missing)


def _cause(error: OSError) -> str:
    if (response := getattr(error, "response", None)) is not None:
        return f"the server answered {response.status_code}"
    return error.strerror or type(error).__name__
