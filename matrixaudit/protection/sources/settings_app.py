"""`.github/settings.yml`, which the Settings app applies to a repository."""

from matrixaudit.documents import Node
from matrixaudit.protection.model import Branch, Protection
from matrixaudit.protection.reading import at, read_status_checks, settings_document
from matrixaudit.protection.sources import rulesets
from matrixaudit.tree import Tree

FILE = ".github/settings.yml"


def find(tree: Tree, branch: Branch) -> list[Protection]:
    document = settings_document(tree, FILE)
    return read(document, branch) if document else []


def read(document: Node, branch: Branch) -> list[Protection]:
    parts = rulesets.read(at(document, "rulesets"), branch)
    for entry in at(document, "branches").items:
        name = at(entry, "name").text
        if branch.fits(name) or (name == "default" and branch.is_default):
            parts += read_status_checks(at(entry, "protection", "required_status_checks"))
    if base := at(document, "_extends").text:
        notice = f"{document.file} extends {base!r}, which may require more and was not read"
        parts.append(Protection(document.file, (), notices=(notice,)))
    return parts
