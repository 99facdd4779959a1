import pytest

from scoreio.errors import InputError, LimitError
from tests.scoreio.notation.scores import attributes, kern, measure, mei, musicxml, note, read, told


def words(text):
    return f"<direction><direction-type><words>{text}</words></direction-type></direction>"


def ending(number):
    return "".join(
        f'<barline><ending number="{number}" type="{kind}"/></barline>'
        for kind in ("start", "stop")
    )


OPEN = '<barline location="left"><repeat direction="forward"/></barline>'
CLOSE = '<barline><repeat direction="backward"/></barline>'


def played(folder, signs):
    bars = [attributes() + note("C4", 4) + each for each in signs]
    return read(folder, musicxml(bars), "expand").bars.number.tolist()


@pytest.mark.parametrize(
    ("signs", "order"),
    [
        (["", CLOSE, CLOSE, ""], [1, 2, 1, 2, 3, 3, 4]),
        (["", OPEN, CLOSE.replace("/>", ' times="3"/>')], [1, 2, 3, 2, 3, 2, 3]),
        (["", ending(1) + CLOSE, ending(2), "", CLOSE], [1, 2, 1, 3, 4, 5, 4, 5]),
        (["", ending("1, 2") + CLOSE, ending(3)], [1, 2, 1, 2, 1, 3]),
        (["", CLOSE, ending(2)], [1, 2, 1, 2, 3]),
        ([CLOSE + words("Fine"), CLOSE + words("D.C. al Fine")], [1, 1, 2, 2, 1]),
        (
            ["", ending(1) + CLOSE, ending(2) + words("Fine"), words("Da capo")],
            [1, 2, 1, 3, 4, 1, 3],
        ),
        (
            ["", '<sound segno="s"/>', words("To Coda"), words("D.S. al Coda"), words("Coda")],
            [1, 2, 3, 4, 2, 3, 5],
        ),
    ],
)
def test_playing_order(tmp_path, signs, order):
    assert played(tmp_path, signs) == order


def test_signs_that_cannot_be_followed_are_refused(tmp_path):
    with pytest.raises(InputError, match="bar 2: 'dal segno' has no sign"):
        played(tmp_path, ["", words("D.S.")])
    with pytest.raises(InputError, match="bar 3: the repeat signs never lead to it"):
        played(tmp_path, ["", ending(1), ending(2)])
    with pytest.raises(LimitError, match="100,000 bars"):
        played(tmp_path, [CLOSE.replace("/>", ' times="999999999"/>')])


def test_kern_follows_its_expansion_list_or_else_its_barlines(tmp_path):
    music = "*M1/4; *>A; =1; 4c; =2:|!; *>B; 4d; ==; *-"
    assert told(read(tmp_path, kern(f"**kern; {music}"))) == "C4@0+1 D4@1+1"
    assert told(read(tmp_path, kern(f"**kern; {music}"), "expand")) == "C4@0+1 C4@1+1 D4@2+1"
    listed = read(
        tmp_path, kern(f"**kern; *>[A,B,A]; {music}").replace("A\tB\tA", "A,B,A"), "expand"
    )
    assert told(listed) == "C4@0+1 D4@1+1 C4@2+1"


def test_a_tie_into_the_second_time_bar_holds_when_played_out(tmp_path):
    def held(tie, **given):
        return measure(f'<note pname="c" oct="4" dur="2" tie="{tie}"/>', **given)

    text = mei(
        f'{held("i")}<ending n="1">{held("t", right="rptend")}</ending>'
        f'<ending n="2">{held("t")}</ending>'
    )
    assert told(read(tmp_path, text)) == "C4@0+4 C4@4+2"
    assert told(read(tmp_path, text, "expand")) == "C4@0+4 C4@4+4"
