"""Names for results, so that no two inputs share one."""

import os
from collections import Counter
from collections.abc import Callable, Iterable
from hashlib import sha256
from pathlib import Path

from pipelines.inputs import stem_of

# File systems allow 255 bytes, of which a hash and an extension may take 22.
_MAX_NAME_BYTES = 230

_STYLES: tuple[Callable[[Path], str], ...] = (
    lambda path: _shortened(stem_of(path)),
    lambda path: _shortened(f"{path.parent.name}-{stem_of(path)}"),
    lambda path: _shortened(path.name),
    lambda path: f"{_shortened(stem_of(path))}-{sha256(os.fsencode(path)).hexdigest()[:12]}",
)


def distinct_names(paths: Iterable[Path], taken: Iterable[str]) -> dict[Path, str]:
    """For each absolute path, the plainest name that is its alone, whatever the case."""
    used = {name.casefold() for name in taken}
    names = {}
    waiting = list(paths)
    for style in _STYLES:
        claims = Counter(style(path).casefold() for path in waiting)
        for path in waiting:
            name = style(path)
            if style is _STYLES[-1] or (
                claims[name.casefold()] == 1 and name.casefold() not in used
            ):
                names[path] = name
                used.add(name.casefold())
        waiting = [path for path in waiting if path not in names]
    return names


def _shortened(name: str) -> str:
    while len(os.fsencode(name)) > _MAX_NAME_BYTES:
        name = name[:-1]
    return name
