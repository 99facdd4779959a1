"""Annotated music in other styles, each set laid out like a user's folder under ``styles/``."""

import re
from collections import Counter
from dataclasses import replace
from pathlib import Path

from mnid.resources import FOLD_COUNT
from pipelines.datasets.folder import load_folder
from pipelines.datasets.location import facts, find_data
from pipelines.datasets.piece import Piece


def load_style(name: str, data_dir: Path | None = None) -> list[Piece]:
    """The pieces of one set. Those that share material are in one fold."""
    pieces = load_folder(find_data(f"styles/{name}", data_dir, fetchable=False))
    patterns = facts()["styles"][name].get("related", ())

    def family(piece: Piece) -> str:
        for pattern in patterns:
            if found := re.match(pattern, piece.name):
                return found[1] if found.groups() else pattern
        return piece.name

    sizes, fold_of = [0] * FOLD_COUNT, {}
    for members, count in Counter(map(family, pieces)).most_common():
        fold_of[members] = fold = sizes.index(min(sizes))
        sizes[fold] += count
    return [replace(piece, fold=fold_of[family(piece)]) for piece in pieces]
