"""The ways in which a script asks git or GitHub which files changed."""

import posixpath
import re
from collections.abc import Sequence
from functools import lru_cache

from matrixaudit.patterns import PathSet, path_glob, shell_glob
from matrixaudit.shell.options import parse_options
from matrixaudit.shell.utilities.call import Call, Printed, Utility, printed, require
from matrixaudit.unknown import is_known

_HARMLESS = frozenset(
    "--name-only --quiet --exit-code --no-renames --no-color --no-ext-diff --no-commit-id -r -M"
    " --merge-base --diff-filter --find-renames -s --no-patch".split()
)
_PATHSPEC = re.compile(r"(?::(?:\(([\w,]*)\)|([!^/]*)):?)?(.*)", re.DOTALL)


def _git(call: Call) -> Printed:
    words = parse_options(call.args, ("-c",), stop_at_operand=True).operands
    require("-C" not in call.args)
    if words == ("rev-parse", "--show-toplevel"):
        return printed([call.shell.script.root])
    require(words[:1] in (("diff",), ("diff-tree",)))
    options = parse_options(words[1:], ("--diff-filter",))
    require(all(name in _HARMLESS for name, _ in options.given))
    kinds = options.last("--diff-filter") or "M"
    require("M" in kinds or (kinds.islower() and "m" not in kinds))
    paths = [word for word in options.operands if call.shell.exists(word, call.state)]
    # With no revision but HEAD it compares the work tree, as after generating code.
    require(set(options.operands) - {*paths, "HEAD"} or words[0] == "diff-tree")
    files = _changed(call, (*paths, *options.after_dashes))
    status = int(bool(files) and options.has("--quiet", "--exit-code"))
    require(options.has("--name-only", "--quiet") or not call.shell.sink)
    return printed(files if options.has("--name-only") else ())[0], status


def _gh(call: Call) -> Printed:
    line = " ".join(call.args)
    listings = (
        r"^pr diff .*--name-only",
        r"^pr view .*files.* (?:--jq|-q) \.files\.?\[\] ?\|? ?\.path(?: |$)",
        r"^api .*pulls/[^/]+/files.* (?:--jq|-q) \.\[\] ?\|? ?\.filename(?: |$)",
    )
    require(any(re.search(listing, line[:2000]) for listing in listings))
    return printed(_changed(call, ()))


def _changed(call: Call, pathspecs: Sequence[str]) -> list[str]:
    host, folder = call.shell.host, call.shell.tree_path(".", call.state)
    require(folder and is_known("".join(pathspecs)))
    files = host.changed_files()
    require(files)
    if not pathspecs:
        return list(files or ())
    selected = _selected_by(tuple(pathspecs), folder or ".")
    return [file for file in files or () if host.file_in(file, selected)]


@lru_cache(maxsize=1024)
def _selected_by(pathspecs: tuple[str, ...], folder: str) -> PathSet:
    included, excluded = [], []
    for pathspec in pathspecs:
        found = _PATHSPEC.fullmatch(pathspec)
        assert found
        magic = f"{found[1] or ''}{found[2] or ''}"
        start = "." if "top" in magic or "/" in magic else folder
        path = posixpath.normpath(posixpath.join(start, found[3]))
        language = path_glob if "glob" in magic else shell_glob
        patterns = [shell_glob("*")] if path == "." else [language(path), language(path + "/**")]
        if re.search(r"exclude|[!^]", magic):
            excluded += patterns
        else:
            included += patterns
    wanted = PathSet("any", *included) if included else PathSet("all")
    return PathSet("all", wanted, PathSet("none", *excluded))


UTILITIES: dict[str, Utility] = {"gh": _gh, "git": _git}
