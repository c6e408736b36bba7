"""Text of the same length and structure as a script, without what tree-sitter's grammar misreads.

Words are scanned from the real source, so only the structure has to survive.
"""

import re

_WORD = rb"""(?:[^\s|();&<>'"\\]|\\.|'[^']*+'|"[^"]*+"|\([^()]*+\)){1,300}+"""
_GAP = rb"(?:[ \t]|\\\n)*+"
_NOT_IN_PATTERN = rb"(?!(?:%b%b%b\|){0,99}+%b%b%b\))" % ((_GAP, _WORD, _GAP) * 2)

# Each starts with a literal, which makes it quick to search for.
_REPLACEMENTS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (rb"<<<", b"<  "),  # a here-string is known in only some places, and `<` in all
        (rb"\[(?<![^\s;&|(!]\[)(?=\s)", b"_"),  # `[` is an ordinary command
        (rb"\](?<=\s\])(?![^\s;&|)])", b"_"),
        (rb"! (?<![^\s;&|(]! )(?=\(\(|\{\s)", b"_|"),  # `!` may start a pipeline of any command
        # A pipeline of three commands swallows the lines after it, which a list does not.
        (rb"\| (?<![|>\\]\| )" + _NOT_IN_PATTERN, b"||"),
        (rb" \|(?=\n)", b"||"),
        # So does a line of several assignments, unless the second looks like a command.
        (rb"(=(?:%b)?[ \t]+[A-Za-z_]\w*+)=(?!\()" % _WORD, rb"\1_"),
        (rb" == ", b" != "),  # whatever follows `==` is taken for a pattern
    )
]


def simplified(source: bytes) -> bytes:
    for pattern, replacement in _REPLACEMENTS:
        source = pattern.sub(replacement, source)
    return source
