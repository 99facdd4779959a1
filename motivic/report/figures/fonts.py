"""The fonts of a PDF or PNG: Typst's own, then DejaVu Sans, then the system's."""

import base64
import io
import re
import shutil
import warnings
from contextlib import suppress
from itertools import groupby
from pathlib import Path
from tempfile import TemporaryDirectory

import matplotlib
import typst
from fontTools.ttLib import TTFont
from markupsafe import escape

from motivic.report.systems import Systems

_FALLBACK = "DejaVu Sans"  # for Arabic, Hebrew, Armenian, Georgian and many signs
_FALLBACK_FILES = ("DejaVuSans.ttf", "DejaVuSans-Bold.ttf")
# All but Latin, Greek, Cyrillic and punctuation, which Typst's own font has, and music symbols.
_RARE = re.compile("[^\0-\u04ff\u1e00-\u1fff\u2013-\u2026\ue000-\uf8ff]+")


def gathered(folder: Path, shapes: Systems) -> typst.Fonts:
    """Some are read from ``folder``, which must last while they are used."""
    for name in _FALLBACK_FILES:
        shutil.copy(Path(matplotlib.get_data_path(), "fonts", "ttf", name), folder)
    # Verovio has the font for symbols within words only as WOFF2, which Typst does not read.
    if packed := re.search(r"base64,([^)'\"]+)", shapes.font()):
        from fontTools.ttLib import woff2

        woff2.decompress(io.BytesIO(base64.b64decode(packed[1])), folder / "music.ttf")
    return typst.Fonts(font_paths=[folder])


def families_for_matplotlib(words: str) -> list[str]:
    """Its usual font, and the system's that ``words`` need."""
    from matplotlib.font_manager import fontManager

    if not _RARE.search(words):
        return [_FALLBACK]
    with TemporaryDirectory() as folder:
        fonts = gathered(Path(folder), Systems())
        needed = set(_families(words, fonts).values()) - {_FALLBACK}
    for path in {each.path for each in fonts.fonts() if each.path and each.family in needed}:
        with suppress(RuntimeError):  # it cannot draw a font of bitmaps
            fontManager.addfont(path)
    return [_FALLBACK, *sorted(needed.intersection(fontManager.get_font_names()))]


def _families(words: str, fonts: typst.Fonts) -> dict[str, str]:
    """A font for each of the rarer letters. Warns of those that have none."""
    lacking = set("".join(_RARE.findall(words)))
    families: dict[str, str] = {}
    for each in sorted(fonts.fonts(), key=lambda font: (font.family != _FALLBACK, font.family)):
        # macOS's Last Resort has a box for every letter.
        if lacking and each.path and "lastresort" not in each.family.casefold().replace(" ", ""):
            with TTFont(each.path, fontNumber=each.index, lazy=True) as font:
                codes = ("cmap" in font and font.getBestCmap()) or {}
            families |= {letter: each.family for letter in lacking if ord(letter) in codes}
            lacking -= families.keys()
    if lacking:
        letters = "".join(sorted(lacking)[:10])
        warnings.warn(f"no installed font has {letters}; install one, such as Noto", stacklevel=1)
    return families


def with_fonts_named(pictures: list[str], fonts: typst.Fonts) -> list[str]:
    """Name a font for each run of rarer letters: within an SVG, Typst's own choice often fails."""
    families = _families("".join(pictures), fonts)

    def named(rare: re.Match[str]) -> str:
        return "".join(
            f"<tspan font-family=\"'{escape(family)}'\">{''.join(run)}</tspan>"
            for family, run in groupby(rare[0], lambda letter: families.get(letter, _FALLBACK))
        )

    def in_text(content: re.Match[str]) -> str:
        return _RARE.sub(named, content[0])

    return [re.sub("<text .*?</text>", in_text, each, flags=re.S) for each in pictures]
