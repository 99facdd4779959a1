import os
import uuid
from pathlib import Path

import pytest
from hypothesis import settings

SHARED = Path(os.environ.get("MOTIVIC_SHARED", Path(__file__).parents[2] / "shared"))

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_collection_modifyitems(items):
    for item in items:
        if "shared" in item.fixturenames:
            item.add_marker(pytest.mark.shared)


@pytest.fixture(autouse=True)
def index_file(tmp_path_factory, monkeypatch):
    """Keeps each test's corpus index out of the user's cache."""
    folder = tmp_path_factory.getbasetemp() / "indexes" / uuid.uuid4().hex
    monkeypatch.setenv("MOTIVIC_INDEX", str(folder))
    return folder / "index-1.sqlite"


@pytest.fixture(scope="session")
def shared():
    """The folder of reference data, which is not part of the project."""
    if not SHARED.is_dir():
        pytest.skip(f"no reference data at {SHARED}; set MOTIVIC_SHARED")
    return SHARED
