import pytest

import huim
from tests.reading.helpers import save


@pytest.fixture
def read(tmp_path):
    """Read some text as a CSV file."""
    return lambda text, **options: huim.read(save(tmp_path, text), **options)
