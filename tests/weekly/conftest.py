import pytest

from tests.support.github_project import project
from tests.support.github_server import github
from tests.weekly.support import FILES, Reporter

__all__ = ["github", "project"]


@pytest.fixture
def reporter(project):
    project.start(FILES, ["test"])
    return Reporter(project)
