"""Changes to YAML files that leave every other byte alone."""

from matrixaudit.fixes.editing.draft import Draft, EditError, Keys, keys_of
from matrixaudit.fixes.editing.spelling import Data, spell

__all__ = ["Data", "Draft", "EditError", "Keys", "keys_of", "spell"]
