from tests.support.github_server import github

__all__ = ["github"]
