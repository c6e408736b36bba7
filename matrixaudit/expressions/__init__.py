"""GitHub's expression language, over values that may be unknown."""

from matrixaudit.expressions.comparison import Test, equal, is_truthy, passes
from matrixaudit.expressions.evaluator import Scope, evaluate, holds
from matrixaudit.expressions.parser import Expression, parse_expression
from matrixaudit.expressions.templates import (
    CONTEXTS,
    parse_condition,
    parse_template,
    status_functions,
)
from matrixaudit.expressions.values import (
    ExpressionError,
    Lazy,
    Value,
    fold,
    loosely_equal,
    materialize,
    property_of,
    to_json,
    to_number,
    to_text,
)

__all__ = [
    "CONTEXTS",
    "Expression",
    "ExpressionError",
    "Lazy",
    "Scope",
    "Test",
    "Value",
    "equal",
    "evaluate",
    "fold",
    "holds",
    "is_truthy",
    "loosely_equal",
    "materialize",
    "parse_condition",
    "parse_expression",
    "parse_template",
    "passes",
    "property_of",
    "status_functions",
    "to_json",
    "to_number",
    "to_text",
]
