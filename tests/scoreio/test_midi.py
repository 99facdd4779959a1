import csv
import struct

import numpy as np
import pytest

from scoreio.errors import InputError, LimitError
from scoreio.load import load_score
from tests.midi_bytes import midi_file, played, signature, track_name
from tests.tables import bars_of, notes_of, waltz

SCALE = [(beat, pitch, 1) for beat, pitch in enumerate([60, 62, 64, 65, 67, 69, 71, 72])]


@pytest.fixture
def read(tmp_path):
    def read(data):
        (tmp_path / "piece.mid").write_bytes(data)
        return load_score(tmp_path / "piece.mid")

    return read


def figures(rng):
    """Quavers, semiquavers, triplets and dotted notes, a crotchet at a time."""
    rhythms = [[1], [1 / 2] * 2, [1 / 4] * 4, [1 / 3] * 3, [3 / 4, 1 / 4], [1 / 6] * 6]
    lengths = np.concatenate([rhythms[each] for each in rng.integers(6, size=120)])
    onsets = np.round((np.cumsum(lengths) - lengths) * 12) / 12
    return np.column_stack((onsets + 1, 60 + np.arange(len(lengths)) % 12, lengths))


def test_tracks_are_named_staves_and_drums_are_left_out(read):
    flute = [track_name("Flûte"), *played([(0, 72, 1)])]
    cello = [track_name("Cello"), *played([(0, 48, 2)], channel=1)]
    score = read(midi_file(flute, played([(0, 36, 1)], channel=9), cello))
    assert notes_of(score) == [(0, 48, 2), (0, 72, 1)]
    assert (score.staff.tolist(), score.staff_names) == ([1, 0], ("Flûte", "Cello"))


def test_channels_of_one_track_are_staves_from_the_top(read):
    programs = [(0, b"\xc0\x2a"), (0, b"\xc1\x28"), track_name("My duet")]
    score = read(midi_file(programs + played([(0, 48, 1)]) + played([(1, 72, 1)], channel=1)))
    assert (score.staff.tolist(), score.staff_names) == ([1, 0], ("Violin", "Cello"))


def test_a_note_that_is_never_released_lasts_until_it_is_struck_again_or_the_end(read):
    unreleased = [(0, b"\x90\x3c\x40"), (480, b"\x90\x40\x40")]
    score = read(midi_file(unreleased + played([(1, 60, 1), (3, 60, 1)])))
    assert notes_of(score) == [(0, 60, 1), (1, 60, 1), (1, 64, 3), (3, 60, 1)]
    assert any("never released" in each and "(2 times" in each for each in score.assumed)


def test_pizzicato_stays_on_its_staff(read):
    violin = [track_name("Violin"), *played(SCALE), (4 * 480 + 1, b"\xc0\x2d")]
    score = read(midi_file(violin, [track_name("Cello"), *played([(0, 36, 8)], channel=1)]))
    assert score.staff_names == ("Violin", "Cello")


def test_one_piano_track_is_shared_between_the_hands(read):
    rows = waltz() + np.array([3, 0, 0, 0])
    score = read(midi_file([track_name("Piano"), *played(rows[:, :3])]))
    assert (score.staff.tolist(), score.staff_names) == (rows[:, 3].tolist(), ("Piano", "Piano"))
    assert score.estimated == {"spelling", "staves", "bars"}


def test_a_pickup_and_a_bar_split_by_a_repeat_are_not_changes_of_metre(read):
    metres = [(0, 1, 4), (1, 3, 4), (4, 2, 4), (6, 1, 4), (7, 3, 4), (10, 6, 8)]
    notes = played([*SCALE, (10, 60, 3)])
    assert bars_of(read(midi_file([signature(*each) for each in metres], notes))) == [
        (-2, 3, 0, "3/4"),
        (1, 3, 1, "3/4"),
        (4, 3, 2, "3/4"),
        (7, 3, 3, "3/4"),
        (10, 3, 4, "6/8"),
    ]


@pytest.mark.parametrize("resolution", [96, 256, 480, 1000])
@pytest.mark.parametrize(("share", "less"), [(1, 0), (1, 1), (0.95, 1), (0.8, 0), (1.05, 0)])
def test_quantised_notes_are_exact_however_they_are_released(read, resolution, share, less):
    rows = figures(np.random.default_rng(0))
    released = rows * [1, 1, share] - [0, 0, less / resolution]
    score = read(midi_file(played(released, resolution=resolution), resolution=resolution))
    np.testing.assert_allclose(notes_of(score), rows)
    assert "onsets" not in score.estimated


def test_rests_stay_rests_and_a_note_of_no_length_is_kept(read):
    rows = [(0, 60, 0.75), (1, 62, 0.5), (2, 64, 1)]
    assert notes_of(read(midi_file(played([*rows, (3, 65, 0)])))) == [*rows, (3, 65, 1 / 16)]


def test_a_grace_note_in_a_quantised_file_stays_where_it_is(read):
    score = read(midi_file(played([*SCALE, (2 - 37 / 480, 63, 37 / 480)])))
    assert notes_of(score)[2][:2] == (923 / 480, 63)


@pytest.mark.parametrize(("jitter", "lateness"), [(0.01, 0), (0.03, 0), (0.02, 0.04)])
def test_humanised_notes_are_snapped(read, jitter, lateness):
    rows = figures(rng := np.random.default_rng(1))
    human = rows * [1, 1, 0.9]
    human[:, 0] += lateness + rng.uniform(-jitter, jitter, len(rows))
    score = read(midi_file(played(human)))
    np.testing.assert_allclose(notes_of(score), rows)
    assert "onsets" in score.estimated
    assert score.assumed[0].startswith("A played onset was moved")


@pytest.mark.parametrize("steady_crotchets", [0, 50])
def test_free_tempo_is_refused(read, steady_crotchets):
    rows = figures(rng := np.random.default_rng(2))
    rubato = np.cumsum(np.diff(rows[:, 0], prepend=0) * rng.uniform(0.9, 1.6, len(rows)))
    steady = rows[:, 0] + rng.normal(0, 0.01, len(rows))
    rows[:, 0] = np.where(steady < steady_crotchets, steady, rubato)
    with pytest.raises(InputError, match=r"piece\.mid: .*free-tempo"):
        read(midi_file(played(rows)))


@pytest.mark.parametrize(
    "event",
    [
        b"\xb0\x07\xff",  # a controller's value above 127
        b"\xff\x59\x02\x09\xff",  # nine sharps, in no mode
        b"\xff\x54\x05\xff\xff\xff\xff\xff",  # an impossible SMPTE offset
        b"\xff\x51\x03\0\0\0",  # a tempo of 0
        b"\xff\x58\0",  # an empty time signature
        b"\xf0\x03\x41\xc0\xf7",
        b"\xf7\x01\xfa",
    ],
)
def test_an_odd_event_that_no_score_needs_changes_nothing(read, event):
    score = read(midi_file([(700, event), *played(SCALE)]))
    assert (notes_of(score), score.assumed) == (SCALE, ())


def test_tracks_beyond_the_header_s_count_are_read_and_drums_are_counted(read):
    data = midi_file(played(SCALE[:4]), played(SCALE[4:]), played(SCALE, channel=9))
    score = read(data[:10] + b"\0\1" + data[12:])
    assert notes_of(score) == SCALE
    assert score.assumed == (
        "A note on channel 10 was taken for a drum and left out (8 times).",
        "A track that the file's header does not count was read (2 times).",
    )


@pytest.mark.parametrize("track", [0, 1])
@pytest.mark.parametrize("error", [-13, -4, -1, 1, 8, 30])
def test_a_wrong_track_length_is_named(read, track, error):
    data = bytearray(midi_file(played(SCALE), played(SCALE, channel=1)))
    at = (data.rindex if track else data.index)(b"MTrk") + 4
    struct.pack_into(">L", data, at, struct.unpack_from(">L", data, at)[0] + error)
    with pytest.raises(InputError, match=r"piece\.mid: .*track"):
        read(bytes(data))


def test_too_many_notes_are_refused(read, monkeypatch):
    monkeypatch.setattr("scoreio.midi.events.MAX_NOTES", 7)
    with pytest.raises(LimitError, match="limit of 7 notes"):
        read(midi_file(played(SCALE)))


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "the file is empty"),
        (b"RIFF\0\0\0\0RMIDdata\0\0\0\0" + midi_file(played(SCALE)), "RIFF"),
        (b"onset,pitch\n", "it is not a MIDI file"),
        (midi_file(played(SCALE))[:-9], "it is cut short"),
        (midi_file(played(SCALE)).replace(b"MTrk", b"Junk"), "it is damaged"),
        (midi_file(played([(0, 200, 1)])), "a pitch is outside 0-127"),
        (midi_file(played([*SCALE, (500_000, 60, 1)])), "it seems damaged"),
        (midi_file(played([(10**30, 60, 1)])), "it seems damaged"),
        (midi_file([(2**40_000, b"\x90\x3c\x40")]), "a number in it has no end"),
        (midi_file(played(SCALE, channel=9)), "no notes but drums"),
        (midi_file(played(SCALE), resolution=0xE728), "SMPTE"),
        (midi_file([], []).replace(struct.pack(">2H", 1, 2), struct.pack(">2H", 2, 2)), "format 2"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_damaged_files_are_refused_with_the_cause(read, data, cause):
    with pytest.raises(InputError, match=rf"piece\.mid: .*{cause}"):
        read(data)


def test_real_files_give_their_confirmed_figures(shared):
    with (shared / "scores" / "sources.tsv").open(encoding="utf-8") as file:
        rows = [
            row for row in csv.DictReader(file, delimiter="\t") if row["file"].startswith("midi")
        ]
    assert len(rows) == 10
    for row in rows:
        if "free-tempo" in row["exercises"]:
            with pytest.raises(InputError, match="free-tempo"):
                load_score(shared / "scores" / row["file"])
            continue
        score = load_score(shared / "scores" / row["file"])
        span = round(np.ptp(score.onset) / score.ticks_per_crotchet, 6)
        expected = int(row["notes"]), int(row["pitch_sum"]), float(row["span"])
        assert (len(score), score.pitch.sum(), span) == expected, row["file"]
