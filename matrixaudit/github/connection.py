"""Finds the repository, its server, and the token that belongs to that server."""

import os
import re
import subprocess
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import urlsplit

from matrixaudit.github.errors import GitHubError
from matrixaudit.tree import git

if TYPE_CHECKING:
    from matrixaudit.github.repository import Repository

LOOPBACK = ("127.0.0.1", "::1", "localhost")
_PUBLIC_HOST = "github.com"
_TOKEN_VARIABLES = ("GH_TOKEN", "GITHUB_TOKEN")
# `gh` would hand these back for any host that it is asked about.
_HIDDEN_FROM_GH = (*_TOKEN_VARIABLES, "GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN")
_GH_SECONDS = 5
_REMOTE_URL = re.compile(
    r"(?:(?:https?|ssh|git)://(?:[^/]*@)?(?P<host>\w[\w.-]*)(?::\d+)?/"
    r"|(?:[^/@]*@)?(?P<scp_host>\w[\w.-]*):/?)"
    r"(?P<name>[\w.-]+/[\w.-]+?)(?:\.git)?/?",
    re.ASCII,
)


class _Remote(NamedTuple):
    host: str
    name: str


def connect(root: Path, configured_name: str | None) -> "Repository | None":
    """The repository at `root` on GitHub, or None without a token or a name. Sends nothing."""
    running_in = _actions_repository(root)
    remote = None if running_in else _remote(root)
    stated_api = os.environ.get("GITHUB_API_URL", "").rstrip("/")
    host = _host_of(stated_api) if stated_api else remote.host if remote else _PUBLIC_HOST
    # An API on loopback is a stand-in for the remote's own server.
    remote_name = remote.name if remote and (remote.host == host or host in LOOPBACK) else None
    name = running_in or configured_name or remote_name
    if not name:
        return None
    # The environment's token is for the server that the environment names, never a remote's.
    token = _token_from_environment() if stated_api or host == _PUBLIC_HOST else None
    token = token or _token_from_gh(host)
    if not token:
        return None

    from matrixaudit.github.client import Client
    from matrixaudit.github.repository import Repository

    return Repository(Client(stated_api or _api_of(host), token), name)


def _actions_repository(root: Path) -> str | None:
    """The repository whose workflow is running, unless `root` is some other folder."""
    workspace = os.environ.get("GITHUB_WORKSPACE")
    if workspace and Path(workspace).resolve() != root.resolve():
        return None
    return os.environ.get("GITHUB_REPOSITORY")


def _remote(root: Path) -> _Remote | None:
    """`upstream` comes first, since beside it `origin` is a fork with no protection."""
    listing = git.ask(root, "config", "--get-regexp", r"^remote\..*\.url$") or ""
    urls = {key: url for key, _, url in (line.partition(" ") for line in listing.splitlines())}
    for key in ("remote.upstream.url", "remote.origin.url", *urls):
        if match := _REMOTE_URL.fullmatch(urls.get(key, "")):
            if git.ask(root, "rev-parse", "--show-prefix"):
                return None  # A folder inside a repository does not share its protection.
            host = (match["host"] or match["scp_host"]).lower()
            is_public = host in ("ssh.github.com", "www.github.com")
            return _Remote(_PUBLIC_HOST if is_public else host, match["name"])
    return None


def _host_of(api_url: str) -> str:
    try:
        host = urlsplit(api_url).hostname
    except ValueError:
        host = None
    if not host:
        raise GitHubError("GITHUB_API_URL must be a URL such as https://HOST/api/v3")
    return host.removeprefix("api.") if _has_api_subdomain(host.removeprefix("api.")) else host


def _api_of(host: str) -> str:
    return f"https://api.{host}" if _has_api_subdomain(host) else f"https://{host}/api/v3"


def _has_api_subdomain(host: str) -> bool:
    return host == _PUBLIC_HOST or host.endswith(".ghe.com")


def _token_from_environment() -> str | None:
    return next(filter(None, (os.environ.get(name, "").strip() for name in _TOKEN_VARIABLES)), None)


def _token_from_gh(host: str) -> str | None:
    try:
        result = subprocess.run(
            ["gh", "auth", "token", "--hostname", host],
            env={name: value for name, value in os.environ.items() if name not in _HIDDEN_FROM_GH},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_GH_SECONDS,
            check=True,
        )
    except (OSError, subprocess.SubprocessError):
        return None
    return os.fsdecode(result.stdout).strip()
