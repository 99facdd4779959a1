import pytest

from pipelines.inputs import scores_in
from scoreio.errors import InputError


def test_a_folder_says_how_to_export_what_has_not_been_exported(tmp_path):
    for name in ("a.mscz", "b.abc"):
        (tmp_path / name).touch()
    with pytest.raises(InputError, match=r"a\.mscz: .*MuseScore"):
        scores_in(tmp_path)
    (tmp_path / "a.mxl").touch()
    with pytest.warns(UserWarning, match=r"b\.abc: passed over \(1 in all\).*abc2xml"):
        assert scores_in(tmp_path) == [tmp_path / "a.mxl"]
