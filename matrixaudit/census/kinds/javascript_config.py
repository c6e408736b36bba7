"""The literal settings in a JavaScript or JSON configuration, read without running it."""

import re

from matrixaudit.tree import Tree

Settings = dict[str, list[str] | None]
"""Each dotted key with its strings or regular expressions; None where the value is code."""

_TOKEN = re.compile(
    r"""//.*|/\*[\s\S]*?(?:\*/|\Z)|"(?>(?:\\.|[^"\\\n])*)"|'(?>(?:\\.|[^'\\\n])*)'|`[^`]*+`"""
    r"|/(?>(?:\\.|[^/\\\n ])+)/[a-z]*|(?:\.\.\.)?[\w$.]+|\S"
)
_DEFAULTS = re.compile(r"\.\.\.(?:configDefaults|default)")
_OTHERS = "..."
_MAX_DEPTH = 50
_MAX_ITEMS = 1000


def read_settings(tree: Tree, path: str) -> Settings:
    tokens = [t for t in _TOKEN.findall(tree.read(path) or "") if not t.startswith(("//", "/*"))]
    settings: Settings = {}
    around: list[str] = []
    for index, token in enumerate(tokens):
        if around[-1:] == ["projects"] and token not in "{,]" and len(around) < _MAX_DEPTH:
            settings[".".join(filter(None, (*around, _OTHERS)))] = None
        if token in ("{", "[", "("):
            keyed = index > 1 and tokens[index - 1] == ":"
            unnamed = str(index) if around[-1:] == ["projects"] else ""  # Keeps projects apart.
            around.append(tokens[index - 2].strip("\"'") if keyed else unnamed)
        elif token in ("}", "]", ")"):
            del around[-1:]
        elif token == ":" and index > 1 and tokens[index - 2] in "{," and len(around) < _MAX_DEPTH:
            key = ".".join(filter(None, (*around, tokens[index - 1].strip("\"'"))))
            value = _literal(tokens, index + 1)
            settings[key] = value if settings.get(key, value) == value else None
    return settings


def projects_in(settings: Settings, name: str = "projects") -> list[Settings]:
    """The settings of each entry of the list `name`, laid over the common ones.

    The list stays among them, as code, unless every entry is written out.
    """
    projects: dict[str, Settings] = {}
    for key, value in settings.items():
        if found := re.fullmatch(rf"{name}\.(\d+)\.(.*)", key):
            projects.setdefault(found[1], {})[found[2]] = value
    is_mixed = f"{name}.{_OTHERS}" in settings
    common = {key: value for key, value in settings.items() if is_mixed or key != name}
    return [common | own for own in projects.values()]


def _literal(tokens: list[str], start: int) -> list[str] | None:
    if tokens[start : start + 1] != ["["]:
        value = _text(tokens[start]) if tokens[start + 1 : start + 2] in ([","], ["}"]) else None
        return None if value is None else [value]
    items: list[str] = []
    for token in tokens[start + 1 : start + _MAX_ITEMS]:
        if token == "]":
            return items
        if (value := _text(token)) is not None:
            items.append(value)
        elif token != "," and not _DEFAULTS.match(token):
            break
    return None


def _text(token: str) -> str | None:
    """A string's content. A regular expression is kept, marked by a NUL before it."""
    if len(token) < 2 or token[0] not in "\"'`/" or "${" in token:
        return None
    if token[0] == "/":
        return "\0" + token[1:].rpartition("/")[0]
    return re.sub(r"\\(.)", r"\1", token[1:-1])
