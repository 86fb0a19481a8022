import pytest
from support.studio import Studio


@pytest.fixture
def studio(serve, tmp_path):
    return Studio(serve, tmp_path)
