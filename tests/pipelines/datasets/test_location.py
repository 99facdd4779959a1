import pytest

from pipelines.datasets import find_data, location
from scoreio.errors import InputError


def test_data_is_looked_for_in_the_option_then_the_environment_then_the_cache(
    tmp_path, monkeypatch
):
    option, environment, cache = roots = [tmp_path / name for name in "abc"]
    monkeypatch.setenv("MOTIVIC_DATA", str(environment))
    monkeypatch.setattr(location, "user_cache_path", lambda *_, **__: cache)
    with pytest.raises(InputError, match="motivic data fetch"):
        find_data("set", option)
    for root in reversed(roots):
        (root / "set").mkdir(parents=True)
        assert find_data("set", option) == root / "set"
