import fnmatch
import random
from functools import partial

import pytest

from matrixaudit.patterns import (
    MAX_LENGTH,
    PathSet,
    PatternError,
    filter_glob,
    last_match_wins,
    path_glob,
    posix_regex,
    shell_glob,
)

basic_regex = partial(posix_regex, extended=False)

# The pattern, what it matches, and what it does not.
LANGUAGES = {
    filter_glob: [
        ("main", "main", "Main main2 a/main"),
        ("*", "a .a", "a/b"),
        ("**", "a a/.b/c", ""),
        ("*.js", "a.js", "src/a.js a.jsx aXjs"),
        ("**.js", "a.js src/lib/a.js", "a.jsx"),
        ("**/x", "x a/b/x", "ax"),
        ("docs/*", "docs/a", "docs/a/b"),
        ("docs/**", "docs/a docs/a/b", "docs a/docs/b"),
        ("docs/**/*.md", "docs/a.md docs/a/b.md", "docs.md"),
        ("src/**.py", "src/a.py src/a/b.py", "a.py"),
        ("*.jsx?", "a.js a.jsx", "a.jsxx a.jsy"),
        ("v[12].[0-9]+", "v1.0 v2.10", "v3.0 v1. v1.x"),
        ("ab?+c++", "ac abbcc", "ab"),
        ("[a-cX]", "b X", "- d"),
        (r"c\+\+/\*", "c++/*", "cc/a c++/a"),
        ("*.{js,ts}", "a.{js,ts}", "a.js"),
        ("a!(b)[", "a!(b)[", "a"),
    ],
    path_glob: [
        ("**", "a .a/b", ""),
        ("*.js", "a.js .js", "a/b.js"),
        ("**.js", "a.js a/b.js", "a.ts"),
        ("src/**.py", "src/a.py", "src/a/b.py"),
        ("./src/**", "src src/.a/b", "srcs a/src/b"),
        ("a/**/b", "a/b a/x/y/b", "a/xb"),
        ("a?", "ab", "a a/"),
        ("**/*.{js,ts}", "a.js b/c.ts", "a.py"),
        ("@(a|b)/**", "a/x b/x", "c/x"),
        ("src/!(*.md)", "src/a.py", "src/a.md"),
        ("(a|b)/**", "a/x b/x", "c/x"),
        ("**/*.(js|ts)", "a.js b/c.ts", "a.py"),
        ("@(src/**|*.js)", "src/a/b a.js", "a/b.js"),
        ("!(docs/**)", "a src/a", "docs/a docs/a/b"),
        ("!(docs/**|**/*.md)", "src/a a.md docs/a/b", "docs/a src/a.md"),
        ("a//b", "a/b", "ab"),
        ("**.d.ts", "a.d.ts b/a.d.ts", "a.ts"),
        ("src/**{.py,.md}", "src/a.py src/a/b.md", "src/a.js"),
        ("app/[id]/**", "app/[id]/a app/i/a", "app/id/a"),
        (r"app/\(shop\)/**", "app/(shop)/a", "app/shop/a"),
        ("[a-c].txt", "b.txt", "d.txt"),
    ],
    shell_glob: [
        ("docs/*", "docs/a docs/a/b", "docs"),
        ("?[!a][[:digit:]]", "ab1", "aa1 abc"),
        ("+(a|b).@(c|d)", "abba.c", ".c a.cd"),
        ("!(*.md)", "a.py", "a.md"),
        (r"\*", "*", "a"),
    ],
    posix_regex: [
        (r"^(docs|site)/|\.md$", "docs/a a/b.md", "a/docs/b amd"),
        ("^[0-9]{8}-a{4}-.{4}-[0-9]{12}$", "12345678-aaaa-bcde-123456789012", "1-a-b-2"),
    ],
    basic_regex: [(r"^a+\(b\|c\)$", "a+b a+c", "aab"), (r"\<a\>", "x/a.b", "xa")],
}
CASES = [(language, *row) for language, rows in LANGUAGES.items() for row in rows]


@pytest.mark.parametrize(("language", "source", "matched", "unmatched"), CASES)
def test_each_language_matches_as_its_tools_do(language, source, matched, unmatched):
    pattern = language(source)
    assert list(filter(pattern.matches, f"{matched} {unmatched}".split())) == matched.split()
    assert all(path.startswith(pattern.prefix) for path in matched.split())


@pytest.mark.parametrize(
    ("language", "source"),
    [
        *((filter_glob, source) for source, *_ in LANGUAGES[filter_glob] if "\\" not in source),
        (path_glob, "**/*.{js,ts}"),
        (path_glob, "(a|b)/**"),
        (path_glob, "!(docs/**)"),
        (shell_glob, "docs/*.m?"),
        (posix_regex, r"^(docs|site)/.*\.md$"),
    ],
)
def test_a_pattern_invents_a_path_that_it_matches(language, source):
    pattern = language(source)
    assert any(map(pattern.matches, pattern.examples))


def test_shell_globs_agree_with_fnmatch():
    rng = random.Random(1)
    for _ in range(300):
        source = "".join(rng.choices(["a", "/", "*", "?", "[ab]", "[!a]"], k=rng.randrange(6)))
        for text in ("".join(rng.choices("ab/", k=rng.randrange(6))) for _ in range(10)):
            assert shell_glob(source).matches(text) == fnmatch.fnmatchcase(text, source)


@pytest.mark.parametrize(
    ("sources", "included"),
    [
        (["**", "!docs/**", "docs/api/**"], ["a", "docs/api/a"]),
        (["docs/api/**", "!docs/**"], []),
        (["!docs/**"], []),
        (["!a", "*"], ["a"]),
        (["a", "!docs/**"] * 2000, ["a"]),
    ],
)
def test_the_last_matching_pattern_wins(sources, included):
    paths = last_match_wins(sources, filter_glob)
    assert list(filter(paths.matches, ["a", "docs/a", "docs/api/a"])) == included


def test_nested_sets_agree_with_reading_the_list_backwards():
    rng = random.Random(1)
    for _ in range(300):
        sources = rng.choices(["a", "b", "*", "!a", "!b", "!*"], k=rng.randrange(9))
        last = next((source for source in reversed(sources) if source[-1] != "b"), "!")
        assert last_match_wins(sources, filter_glob).matches("a") == (last[0] != "!")


@pytest.mark.parametrize(("quantifier", "paths"), [("any", "a ab"), ("all", "ab"), ("none", "c")])
def test_path_sets(quantifier, paths):
    members = PathSet(quantifier, filter_glob("a*"), filter_glob("*b"))
    assert list(filter(members.matches, ["a", "ab", "c"])) == paths.split()
    assert members.examples == ("anew", "newb")


@pytest.mark.parametrize(
    ("language", "source"),
    [
        (filter_glob, "a" * (MAX_LENGTH + 1)),
        (path_glob, "{a,b}" * 40),
        (path_glob, "{1..999}" + "*a" * 4000),
        (path_glob, "+(+(a|aa))[bc]a"),
        (posix_regex, "^(a|aa)+[bc]a"),
        (path_glob, "@(" * 2000 + ")" * 2000),
        (shell_glob, "@(a"),
        (shell_glob, "+(" * 20 + "a" + ")" * 20),
        (posix_regex, "(a"),
        (posix_regex, "(a|(?1))"),
        (posix_regex, "(a{999})(?i){999}"),
        (posix_regex, "(?x)(a{999}) {999}"),
        (posix_regex, "((a{999}){999}){999}"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else None,
)
def test_malformed_and_costly_patterns_are_refused(language, source):
    with pytest.raises(PatternError):
        language(source).matches("a" * 200)
