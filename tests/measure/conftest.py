import pytest
from sides import Change


@pytest.fixture
def change(tmp_path):
    return Change(tmp_path)
