import pytest

from tests.harness.editor.debugger.client import in_process


@pytest.fixture
def client():
    with in_process() as client:
        yield client


@pytest.fixture
def saved(tmp_path):
    def save(source, name="P1-2.asm"):
        (tmp_path / name).write_bytes(source if isinstance(source, bytes) else source.encode())
        return tmp_path / name

    return save
