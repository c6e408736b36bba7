"""Small random shell scripts whose every input is known, for comparison with real bash."""

import random

VARIABLES = ("a", "b", "c")
ENVIRONMENT = {"a": "src/app.test.js", "b": "one two  three", "c": "", "n": "3"}
_LITERALS = ("x", "ab", "docs/a.md", "a-b-c", "10", "Mixed", "v1.2.3", "k=v", "a,b")
_QUOTED = ("'p q'", "''", "' lead'", '"a\'b"', "'$a'", r"a\ b", r"$'l1\nl2'", '"#x"', "é")
_GLOBS = ("*", "a*", "*.md", "*/*", "?", "[a-m]*", "*b*", "x", "[!a]*", "*[0-9]", "*.*")
_OPERATORS = (
    ":-d", "-d", ":+set", "+set", "#*/", "##*.", "%.*", "%%[-.]*", "#?", "/a/A", "//[ae]/_",
    "// /", "/#s/S", "/%s/S", "^^", ",,", "^", ":1", ":1:2", ": -2", ":-$b", ":-'q r'", '%"$c"',
)  # fmt: skip
_FILTERS = (
    "grep a", "grep -v b", "grep -c .", "grep -E '^(a|x)|md$'", "grep -ix mixed", "grep -F .",
    "grep -oE '[0-9]+'", "grep -w a", r"grep 'a\|b'", "sed 's/a/<&>/'", "sed -E 's/(.)-/\\1+/g'",
    "sed '/b/d'", "sed -n 's/^v//p'", "sed -e 's|/|:|g' -e 's/$/./'", "tr a-z A-Z", "tr -d ' '",
    "tr ' ,' '\\n'", "cut -d/ -f1", "cut -d- -f2-", "cut -d ' ' -f 1-2", "sort", "sort -ru", "uniq",
    "tail -n 1", "tail -n +2", "wc -l", "wc -w", "paste -sd, -", "cat", "awk '{print $1}'",
)  # fmt: skip
_SETTINGS = ("set -e", "set +e", "set -o pipefail", "set +o pipefail", "set -- p 'q r'", "set --")


class ScriptGenerator:
    def __init__(self, seed):
        self._random = random.Random(seed)
        self._functions = []
        self._counters = 0

    def script(self):
        """What the statements print is gathered in the output `log`."""
        lines = ["list=(u 'v w')", "set -- first 'second arg'"]
        for name in ("f", "g"):
            body = self._block(1, leave="return")
            lines.append(f"{name}() {{\n{self._pick('local a=$1', 'local c', ':')}\n{body}\n}}")
            self._functions.append(name)
        for index in range(self._random.randint(2, 5)):
            lines.append(f"{{\n{self._block(2, leave='exit')}\n}} >> log")
            lines.append(f'echo "status{index}=$?" >> "$GITHUB_OUTPUT"')
        lines += [f'printf "{v}<<END\\n%s\\nEND\\n" "${v}" >> $GITHUB_OUTPUT' for v in VARIABLES]
        lines.append('{ echo "log<<END"; cat log; echo; echo END; } >> "$GITHUB_OUTPUT"')
        return "\n".join([": > log", *lines, self._condition(0)]) + "\n"

    def _pick(self, *choices):
        """One of `choices`, called if it is a function, so that only that one is generated."""
        choice = self._random.choice(choices)
        return choice() if callable(choice) else choice

    def _several(self, make, separator=" "):
        return separator.join(make() for _ in range(self._random.randint(1, 3)))

    def _number(self):
        symbol = self._pick("+", "-", "*", "<", ">=", "==", "&&", "||", "&")
        return self._pick(
            "n", "$n", "2", "0", "${#a}", "${#list[@]}", "$#", "n % 2", "-7 / 2", "!n",
            lambda: f"({self._number()} {symbol} {self._number()})",
            lambda: f"(n > 2 ? {self._number()} : 4)",
        )  # fmt: skip

    def _expansion(self):
        name = self._pick(*VARIABLES)
        return self._pick(
            f"${name}", f"${name}", f"${{{name}}}", "$1", "${2:-none}", "$*", "$#", "${list[1]}",
            "${list[*]}", f"${{#{name}}}", f"${{{name}{self._pick(*_OPERATORS)}}}",
            f"${{{name}{self._pick(*_OPERATORS)}}}", lambda: f"$(({self._number()}))",
            lambda: f"$({self._pipeline()})",
        )  # fmt: skip

    def _scalar(self):
        return self._pick(
            self._pick(*_LITERALS),
            self._pick(*_LITERALS, *_QUOTED),
            lambda: f'"{self._expansion()}"',
            lambda: f'"<{self._expansion()}>"{self._pick(*_LITERALS)}',
        )

    def _word(self):
        lists = ('"$@"', '"${list[@]}"', "${list[@]}", '"${@:2}"', "x{1..3}", '"${list[@]/u/U}"')
        return self._pick(self._scalar, self._scalar, self._expansion, self._pick(*lists))

    def _printer(self):
        command = self._pick("echo", "printf '%s\\n'", "printf '[%s]\\n'", "printf '%s=%s\\n'")
        return f"{command} {self._several(self._word)}"

    def _pipeline(self):
        filters = (self._pick(*_FILTERS) for _ in range(self._random.randint(0, 2)))
        return " | ".join((self._printer(), *filters))

    def _condition(self, depth):
        word, other = self._scalar, self._pick("=", "!=")
        simple = (
            "true", "false",
            lambda: f"[ {word()} {other} {word()} ]",
            lambda: f"test {self._pick('-z', '-n')} {word()}",
            lambda: f"[ $(({self._number()})) {self._pick('-lt', '-eq', '-ge')} 2 ]",
            lambda: f"[[ {word()} {other} {self._pick(*_GLOBS)} ]]",
            lambda: f"[[ -n $c || ! ( {word()} =~ ^[a-z]+(/|$) && $n -gt 1 ) ]]",
            lambda: f"(( {self._number()} ))",
            lambda: f"grep -q {self._pick('a', '-v x', '-E [0-9]')} <<< {word()}",
        )  # fmt: skip
        if not depth:
            return self._pick(*simple)
        return self._pick(
            *simple,
            self._call,
            lambda: f"! {self._condition(0)}",
            lambda: f"{self._condition(0)} {self._pick('&&', '||')} {self._condition(depth - 1)}",
        )

    def _call(self):
        return f"{self._pick('echo', *self._functions)} {self._several(self._word)}"

    def _block(self, depth, leave):
        return self._several(lambda: self._statement(depth, leave), "\n")

    def _statement(self, depth, leave):
        name = self._pick(*VARIABLES)
        simple = (
            self._pipeline, self._printer, self._call, self._pick(*_SETTINGS), "shift || true",
            lambda: f"{name}{self._pick('=', '=', '+=')}{self._scalar()}",
            lambda: f"{name}=$({self._call()})",
            lambda: f"list{self._pick('=', '+=')}({self._several(self._word)})",
            lambda: f"n=$(({self._number()}))",
            lambda: f"{self._condition(1)} {self._pick('&&', '||')} {self._printer()}",
            lambda: f"{self._condition(0)} && {leave} {self._pick('', '0', '1', '2')}".strip(),
            lambda: f"{self._pick('', 'IFS=/ ', 'IFS= ')}read -r a c <<< {self._scalar()}",
            lambda: f"mapfile -t list < <({self._pipeline()})",
            lambda: f"cat <<{self._pick('EOF', repr('EOF'))}\nat {self._expansion()} \\$b\nEOF",
            lambda: f'echo "{name.upper()}_key=$n" | tee -a "$GITHUB_OUTPUT"',
            self._pick(f"unset {name}", f"export {name}", f": ${{{name}:=new}}"),
            self._pick("(( n += 1 ))", f'eval "{name}=\\$n"'),
        )  # fmt: skip
        if not depth or self._random.random() < 0.5:
            return self._pick(*simple)
        return self._compound(depth - 1, leave)

    def _compound(self, depth, leave):
        def block():
            return self._block(depth, leave)

        def body():
            jump = f"{self._condition(0)} && {self._pick('break', 'continue')}"
            return f"do\n{self._pick(jump, ':')}\n{block()}\ndone"

        self._counters += 1
        i, test = f"i{self._counters}", self._condition
        return self._pick(
            lambda: f"if {test(2)}; then\n{block()}\nfi",
            lambda: f"if {test(1)}; then\n{block()}\nelif {test(1)}\nthen :\nelse\n{block()}\nfi",
            lambda: f"for {self._pick(*VARIABLES)} in {self._several(self._word)}; {body()}",
            lambda: f"for (({i} = 0; {i} < 2; {i}++)); {body()}",
            lambda: f"{i}=0\nuntil [ $(({i} += 1)) -gt 2 ]; {body()}",
            lambda: f"while read -r b; {body()} < <({self._pipeline()})",
            lambda: f"(\n{block()}\n)",
            lambda: f"{{\n{block()}\n}} | sort",
            lambda: (
                f"case {self._scalar()} in\n{self._pick(*_GLOBS)} | '')\n{block()}\n"
                f"{self._pick(';;', ';;', ';&')}\n{self._pick(*_GLOBS)})\n{block()}\n;;\nesac"
            ),
        )
