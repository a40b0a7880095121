import harness
import pytest
from python.environments import output_of


@pytest.fixture(scope="session")
def prefix(tmp_path_factory):
    """The build, installed and then moved."""
    folder = tmp_path_factory.mktemp("installed")
    output_of("cmake", "--install", harness.BUILD, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved")
