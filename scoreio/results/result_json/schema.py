"""What a result file may hold. Times are in crotchets."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Raw, Struct

from scoreio.estimators.exact_time import MAX_CROTCHETS, MAX_TICKS_PER_CROTCHET
from scoreio.patterns import Level, Status
from scoreio.score import NO_VOICE, Estimate
from scoreio.tables.note_table import MAX_NOTES, MAX_STAVES

FORMAT = "motivic-result"
VERSION = 2
JOINT_FORMAT, JOINT_VERSION = "motivic-together", 1
NOTE_COLUMNS = ("onset", "pitch", "morphetic_pitch", "duration", "staff", "voice")
BAR_COLUMNS = ("start", "length", "number", "numerator", "denominator")

# A bar or a translator can reach further than any note.
Time = Annotated[float, Meta(ge=-3 * MAX_CROTCHETS, le=3 * MAX_CROTCHETS)]
Length = Annotated[float, Meta(gt=0, le=3 * MAX_CROTCHETS)]
Pitch = Annotated[int, Meta(ge=0, le=127)]
Steps = Annotated[int, Meta(ge=-255, le=255)]
Staff = Annotated[int, Meta(ge=0, le=MAX_STAVES)]
Voice = Annotated[int, Meta(ge=NO_VOICE, le=MAX_STAVES)]
BarNumber = Annotated[int, Meta(ge=-(2**62), le=2**62)]
Count = Annotated[int, Meta(ge=1, le=2**62)]
Division = Annotated[int, Meta(ge=1, le=100 * MAX_TICKS_PER_CROTCHET)]
Probability = Annotated[float, Meta(ge=0, le=1)]
# No control characters, which XML cannot hold.
Name = Annotated[str, Meta(max_length=200, pattern=r"\A[^\x00-\x1f\ufffe\uffff]*\Z")]
Comment = Annotated[
    str, Meta(max_length=10_000, pattern=r"\A[^\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]*\Z")
]
Colour = Annotated[str, Meta(pattern=r"\A(#[0-9a-fA-F]{6})?\Z")]


class Version(Struct):
    """Read first, so that another program's JSON, or a later version, is named as such."""

    format: Any = None
    version: Any = None


class StoredOccurrence(Struct, forbid_unknown_fields=True, gc=False):
    """A reader goes by ``notes``, ``prototype`` and ``status``; the rest is for people."""

    notes: list[tuple[float, float]]
    bar: int = 0
    beat: float = 0
    prototype: bool = False
    status: Status = "found"
    relation: str | None = None
    closeness: float | None = None
    variant: str = ""
    model: bool = False


class StoredQuery(Struct, forbid_unknown_fields=True):
    """Notes as onset, pitch, morphetic pitch and duration."""

    ticks_per_crotchet: Division
    timed: bool
    notes: Annotated[
        list[tuple[Time, Pitch, Steps, Length]], Meta(min_length=1, max_length=MAX_NOTES)
    ]


class StoredMotif(Struct, forbid_unknown_fields=True):
    """``rank``, ``within`` and ``related`` are for people; a reader goes by order."""

    occurrences: list[StoredOccurrence]
    rank: int = 0
    label: str = ""
    name: Name = ""
    colour: Colour = ""
    comment: Comment = ""
    status: Status = "found"
    within: tuple[str, ...] = ()
    related: tuple[str, ...] = ()
    query: StoredQuery | None = None
    level: Level | None = None
    confidence: float | None = None
    pattern: list[tuple[Time, Steps]] | None = None
    translators: list[tuple[Time, Steps]] | None = None


class EncodingSummary(Struct, forbid_unknown_fields=True):
    pitch: Literal["midi", "morphetic"]
    compression_ratio: float


class StoredScore(Struct, forbid_unknown_fields=True):
    ticks_per_crotchet: Division
    bars: Annotated[list[tuple[Time, Length, BarNumber, Count, Count]], Meta(min_length=1)]
    notes: Annotated[
        list[tuple[Time, Pitch, Steps, Length, Staff, Voice]], Meta(max_length=MAX_NOTES)
    ]
    title: str = ""
    file: str = ""
    estimated: frozenset[Estimate] = frozenset()
    assumed: tuple[str, ...] = ()
    parts: tuple[str, ...] = ()
    bar_columns: tuple[str, ...] = BAR_COLUMNS
    note_columns: tuple[str, ...] = NOTE_COLUMNS
    probability: list[Probability] | None = None


class StoredResult(Struct, forbid_unknown_fields=True):
    """Each of ``motifs`` and ``rejected`` is a `StoredMotif`, decoded in turn to save memory."""

    format: str
    version: int
    motifs: list[Raw]
    rejected: list[Raw] = []
    settings: dict[str, Any] = {}
    encoding: EncodingSummary | None = None
    score: StoredScore | None = None


class JointOccurrence(Struct, forbid_unknown_fields=True):
    """A reader goes by ``piece``, ``notes`` and ``prototype``; the rest is for people."""

    piece: str
    notes: Annotated[list[tuple[Time, Pitch]], Meta(min_length=1)]
    bar: int = 0
    beat: float = 0
    prototype: bool = False
    relation: str | None = None
    closeness: float | None = None


class JointMotif(Struct, forbid_unknown_fields=True):
    occurrences: Annotated[list[JointOccurrence], Meta(min_length=1)]
    confidence: Probability
    rank: int = 0
    label: str = ""


class JointResult(Struct, forbid_unknown_fields=True):
    """The motifs that several scores share."""

    format: str
    version: int
    motifs: list[JointMotif]
    scores: dict[str, StoredScore]
    settings: dict[str, Any] = {}
    failures: list[str] = []
