"""The sentences of `Score.assumed`."""


def sentence(assumption: str, count: int, first_bar: object = None) -> str:
    """One sentence for all the places where a reader assumed the same thing."""
    if count == 1:
        return f"{assumption} (once{'' if first_bar is None else f', in bar {first_bar}'})."
    place = "" if first_bar is None else f", first in bar {first_bar}"
    return f"{assumption} ({count:,} times{place})."
