"""The inside of `$(( ))` and `(( ))`, over numbers that may be unknown or read from a clock."""

import operator
import re
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple, Protocol

from matrixaudit.unknown import HOLE, HOLE_PATTERN, Origin, Unknown, as_unknown, hole

COMPARISONS: dict[str, Callable[[int, int], bool]] = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_OPERATIONS: dict[str, Callable[[int, int], int]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": lambda a, b: _quotient(a, b),
    "%": lambda a, b: a - b * _quotient(a, b),
    "**": lambda a, b: int(pow(a, abs(b), 2**64)),
    "<<": lambda a, b: a << (b % 64),
    ">>": lambda a, b: a >> (b % 64),
    "&": operator.and_,
    "^": operator.xor,
    "|": operator.or_,
}
_LEVELS = ("||", "&&", "|", "^", "&", "== !=", "< <= > >=", "<< >>", "+ -", "* / %", "**")
_PRECEDENCE = {symbol: rank for rank, level in enumerate(_LEVELS) for symbol in level.split()}
_TOKEN = re.compile(
    rf"{HOLE_PATTERN.pattern}|[\w#]+|\+\+|--|\*\*|&&|\|\||<<=?|>>=?|[-+*/%&|^<>=!]=|[^\s\"]"
)
_INTEGER = re.compile(
    r"\s*([-+]?)(?:(0[0-7]{1,21})|(?:10#)?([0-9]{1,19})|(0x[0-9a-fA-F]{1,16}))\s*"
)


class Number(NamedTuple):
    value: int | None = None
    on_clock: bool = False
    """Whether `value` counts from a time that was read from the clock."""

    @property
    def text(self) -> str:
        if self.value is None:
            return HOLE
        return hole(Unknown(str(self.value), Origin.CLOCK)) if self.on_clock else str(self.value)

    @property
    def truth(self) -> bool | None:
        return None if self.value is None or self.on_clock else self.value != 0


NOW = Number(0, on_clock=True)


class Calculator(Protocol):
    def read(self, name: str) -> str: ...

    def write(self, name: str, text: str) -> None: ...

    def compare(self, left: Number, symbol: str, right: Number) -> bool | None: ...


@lru_cache(maxsize=4096)
def number(text: str) -> Number:
    if found := _INTEGER.fullmatch(text):
        sign, octal, decimal, hexadecimal = found.groups()
        return Number(
            int(sign + (octal or decimal or hexadecimal), 8 if octal else 10 if decimal else 16)
        )
    unknown = as_unknown(text.strip())
    if unknown and unknown.origin is Origin.CLOCK:
        return number(unknown.name)._replace(on_clock=True)
    return Number(None if text.strip() else 0)


def calculate(text: str, calculator: Calculator) -> Number:
    """Anything malformed is unknown, and so are the items of arrays."""
    try:
        return _Evaluation(text, calculator).whole() if text.strip() else Number(0)
    except (ValueError, IndexError):
        for array in re.findall(r"\b(\w+)\[[^][]*\]\s*(?:[-+]{2}|[-+]?=(?!=))", text):
            calculator.write(array, HOLE)
        return Number()


def _quotient(dividend: int, divisor: int) -> int:
    return abs(dividend) // abs(divisor) * (-1 if (dividend < 0) != (divisor < 0) else 1)


def _from_truth(truth: bool | None) -> Number:
    return Number(None if truth is None else int(truth))


class _Evaluation:
    def __init__(self, text: str, calculator: Calculator) -> None:
        self._tokens: list[str] = ["", "", *reversed(_TOKEN.findall(text))]
        self._calculator = calculator
        self._live: bool | None = True
        """Whether the operand being read is evaluated, as far as `&&`, `||` and `?` tell."""

    def whole(self) -> Number:
        result = self._sequence()
        self._expect("")
        return result

    def _sequence(self) -> Number:
        """sequence = assignment ("," assignment)*"""
        result = self._assignment()
        while self._accept(","):
            result = self._assignment()
        return result

    def _assignment(self) -> Number:
        """assignment = NAME OPERATION? "=" assignment | choice"""
        name, symbol = self._tokens[-1], self._tokens[-2]
        if not name.isidentifier() or symbol[-1:] != "=" or symbol in COMPARISONS:
            return self._choice()
        del self._tokens[-2:]
        value = self._assignment()
        if symbol != "=":
            value = self._apply(number(self._calculator.read(name)), symbol[:-1], value)
        return self._store(name, value)

    def _choice(self) -> Number:
        """choice = binary ("?" assignment ":" assignment)?"""
        condition = self._binary(0)
        if not self._accept("?"):
            return condition
        truth = condition.truth
        first = self._only_if(truth, self._assignment)
        self._expect(":")
        second = self._only_if(None if truth is None else not truth, self._assignment)
        return Number() if truth is None else first if truth else second

    def _binary(self, weakest: int) -> Number:
        """binary = unary (SYMBOL unary)*"""
        left = self._unary()
        while (rank := _PRECEDENCE.get(self._tokens[-1], -1)) >= weakest:
            symbol = self._tokens.pop()
            if symbol in ("&&", "||"):
                left = self._logical(left, symbol == "||", rank)
            else:
                left = self._apply(left, symbol, self._binary(rank + (symbol != "**")))
        return left

    def _logical(self, left: Number, decisive: bool, rank: int) -> Number:
        needed = None if left.truth is None else left.truth != decisive
        truths = (left.truth, self._only_if(needed, lambda: self._binary(rank + 1)).truth)
        return _from_truth(
            decisive if decisive in truths else None if None in truths else not decisive
        )

    def _unary(self) -> Number:
        """unary = ("!" | "-" | "+") unary | "(" sequence ")" | STEP NAME | NAME STEP? | NUMBER"""
        token = self._tokens.pop()
        if token in ("!", "-", "+"):
            return self._apply(Number(0), "==" if token == "!" else token, self._unary())
        if token == "(":
            result = self._sequence()
            self._expect(")")
            return result
        if token in ("++", "--"):
            name = self._tokens.pop()
            return self._store(name, self._apply(self._variable(name), token[0], Number(1)))
        if not token.isidentifier():
            return number(token)
        value = self._variable(token)
        if step := self._accept("++", "--"):
            self._store(token, self._apply(value, step[0], Number(1)))
        return value

    def _variable(self, name: str) -> Number:
        if not name.isidentifier():
            raise ValueError(name)
        return number(self._calculator.read(name))

    def _apply(self, left: Number, symbol: str, right: Number) -> Number:
        if symbol in COMPARISONS:
            return _from_truth(self._calculator.compare(left, symbol, right))
        on_clock = left.on_clock or right.on_clock
        if on_clock and (symbol not in "+-" or left.value is None or right.value is None):
            return NOW
        if left.value is None or right.value is None or (symbol in "/%" and not right.value):
            return Number()
        result = _OPERATIONS[symbol](left.value, right.value)
        return Number((result + 2**63) % 2**64 - 2**63, on_clock)

    def _only_if(self, needed: bool | None, read: Callable[[], Number]) -> Number:
        before = self._live
        self._live = False if needed is False else before and needed
        result = read()
        self._live = before
        return result

    def _store(self, name: str, value: Number) -> Number:
        if self._live is not False:
            self._calculator.write(name, value.text if self._live else HOLE)
        return value

    def _accept(self, *tokens: str) -> str | None:
        return self._tokens.pop() if self._tokens[-1] in tokens else None

    def _expect(self, token: str) -> None:
        if self._accept(token) is None:
            raise ValueError(token)
