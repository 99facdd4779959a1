from scoreio.notation.engraver import as_mei
from scoreio.notation.excerpts import Excerpts
from tests.scoreio.notation.scores import kern, read

DUET = kern(
    "**kern,**kern; *clefF4,*clefG2; *k[],*k[]; *M2/4,*M2/4; =1,=1; 4C,(2e; *clefC3,*; 4c,.; "
    "=2,=2; *k[f#],*k[f#]; 2d,2f#); =3,=3; *M3/4,*M3/4; 2.e,2.g; ==,==; *-,*-"
)


def test_an_example_has_its_own_staff_and_the_signs_in_force(tmp_path):
    score = read(tmp_path, DUET)
    excerpts = Excerpts(as_mei(score.notation))
    ids = score.note_id[(score.staff == 1) & (score.onset >= 2)].tolist()
    example = excerpts.example(excerpts.measures_of(ids), ids)
    opening, change = example.iter("staffDef")
    assert [opening.get(name) for name in ("n", "clef.shape", "keysig")] == ["2", "C", "1s"]
    assert (opening.get("meter.count"), change.get("meter.count")) == ("2", "3")
    assert [note.get("pname") for note in example.iter("note")] == ["d", "e"]


def test_a_passage_keeps_a_slur_only_with_both_its_ends(tmp_path):
    excerpts = Excerpts(as_mei(read(tmp_path, DUET).notation))
    assert [len(excerpts.passage(range(bars)).findall(".//slur")) for bars in (1, 2)] == [0, 1]
