"""`connect` sends nothing, so these tests reach no host that they name."""

import os
import subprocess

import pytest

from matrixaudit.github import connect

PUBLIC = "https://api.github.com"
GH = """\
#!/bin/sh
echo "$4" >> "$0.asked"
[ -n "$GH_ENTERPRISE_TOKEN" ] && echo "$GH_ENTERPRISE_TOKEN" && exit
[ "$4" = code.invalid ] && echo from-gh
"""


@pytest.fixture
def clone(tmp_path, monkeypatch):
    for name in [name for name in os.environ if name.startswith(("GH_", "GITHUB_"))]:
        monkeypatch.delenv(name)
    (tmp_path / "gh").write_text(GH)
    (tmp_path / "gh").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)

    def make(environment, **remotes):
        for name, value in environment.items():
            monkeypatch.setenv(name, value)
        subprocess.run(["git", "init", "-q", tmp_path], check=True)
        for name, url in remotes.items():
            subprocess.run(["git", "-C", tmp_path, "remote", "add", name, url], check=True)
        return tmp_path

    return make


def describe(repository):
    return repository and (repository.client.api_url, repository.name, repository.client._token)


TOKEN = {"GITHUB_TOKEN": "env\n"}
SERVER = TOKEN | {"GITHUB_API_URL": "https://code.invalid/api/v3/"}


@pytest.mark.parametrize(
    ("environment", "url", "expected"),
    [
        (TOKEN, "https://github.com/a/b.git", (PUBLIC, "a/b", "env")),
        (TOKEN, "https://me:secret@github.com/a/b.js/", (PUBLIC, "a/b.js", "env")),
        (TOKEN, "ssh://git@ssh.github.com:443/a/b", (PUBLIC, "a/b", "env")),
        (TOKEN | {"GH_TOKEN": "first"}, "git@github.com:a/b.git", (PUBLIC, "a/b", "first")),
        ({}, "git@github.com:a/b.git", None),
        (TOKEN | {"GH_ENTERPRISE_TOKEN": "any"}, "https://other.invalid/a/b", None),
        (TOKEN, "git@code.invalid:a/b", ("https://code.invalid/api/v3", "a/b", "from-gh")),
        (SERVER, "git@code.invalid:a/b", ("https://code.invalid/api/v3", "a/b", "env")),
        (SERVER, "git@github.com:a/b", None),
        (TOKEN | {"GITHUB_API_URL": PUBLIC}, "git@github.com:a/b", (PUBLIC, "a/b", "env")),
        (TOKEN | {"GITHUB_REPOSITORY": "c/d"}, "git@github.com:a/b", (PUBLIC, "c/d", "env")),
        (
            TOKEN | {"GITHUB_REPOSITORY": "c/d", "GITHUB_WORKSPACE": "/elsewhere"},
            "git@github.com:a/b",
            (PUBLIC, "a/b", "env"),
        ),
    ],
)
def test_the_token_goes_with_its_server(clone, environment, url, expected):
    assert describe(connect(clone(environment, origin=url), None)) == expected


def test_which_name_wins(clone):
    root = clone(TOKEN, origin="git@github.com:fork/b", upstream="git@github.com:a/b")
    assert connect(root, None).name == "a/b"
    assert connect(root, "c/d").name == "c/d"
    (root / "demo").mkdir()
    assert connect(root / "demo", None) is None


def test_without_a_repository_gh_is_not_asked(clone):
    root = clone({}, origin="../a/b")
    assert connect(root, None) is None
    assert not (root / "gh.asked").exists()
