import pytest


@pytest.fixture(autouse=True)
def _own_home(tmp_path, monkeypatch):
    monkeypatch.setenv("SUBSTRAX_REAL_CODE", str(tmp_path / "home"))
