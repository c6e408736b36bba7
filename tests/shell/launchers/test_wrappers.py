import pytest

from tests.support.shell import reached


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("sudo -Eu root A=1 go test -v", "go test -v"),
        ("env -i -u X -C sub A=1 pytest", "sub: pytest"),
        ("env -S 'go test' ./...", "go test ./..."),
        ("nice -n 5 make", "make"),
        ("/usr/bin/time -f %e make", "make"),
        ("stdbuf -oL make", "make"),
        ("taskset -c 0,1 make", "make"),
        ("xvfb-run -a -s '-screen 0' npm test", "npm test"),
        ("dbus-run-session -- pytest", "pytest"),
        ("find . -name '*.sh' -exec bash {} ;", "bash …"),
        ("cross-env A=1 jest", "jest"),
        ("dotenv -e .env -- jest", "jest"),
        ("dotenv run pytest", "pytest"),
        ("uv run --group dev --directory api pytest -x", "api: pytest -x"),
        ("uv run -m pytest", "pytest"),
        ("uv run tool.py", "python tool.py"),
        ("uvx --with tox-uv tox@4 -e py", "tox -e py"),
        ("uv tool run --from a b", "b"),
        ("pipx run --spec nox==1 nox", "nox"),
        ("poetry -C api run pytest -C", "api: pytest -C"),
        ("pdm run pytest", "pytest"),
        ("hatch run dev:pytest -x", "pytest -x"),
        ("conda run -n dev pytest", "pytest"),
        ("bundle exec rspec", "rspec"),
        ("npx -y jest@29 -w 2", "jest -w 2"),
        ("npx @playwright/test test", "playwright test"),
        ("npm exec -- vitest --run", "vitest --run"),
        ("pnpm dlx tsx a.ts", "tsx a.ts"),
        ("python3.12 -W error -Im pytest -m slow", "pytest -m slow"),
        ("coverage run --source a -pm pytest", "pytest"),
        ("coverage run a.py", "python a.py"),
        ("c8 -r lcov node --test", "node --test"),
        ("rustup run nightly cargo test", "cargo test"),
        ("nix develop .#ci -c make test", "make test"),
        ("nix-shell --run 'a && b'", "a && b"),
        ("mise exec go@1 -- go test", "go test"),
    ],
)
def test_wrapper(started, line, expected):
    assert started(line) == [expected]


@pytest.mark.parametrize(
    "line",
    [
        *("ls", "env", "sudo -v", "uv sync", "poetry install", "python a.py -m x", "nyc report"),
        *("coverage report", "find .", "npm ci", "yarn", "yarn add a", "pnpm i", "bun test"),
        *("make -n", "tox --notest", "just --list", "pre-commit install", "composer install"),
    ],
)
def test_launches_nothing(launch, line):
    assert launch(line) is None


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("echo a b | xargs go test", "go test a b"),
        ("echo a b | xargs -n1 -P 4 go test", "go test …"),
        ("list | xargs go test", "go test …"),
        ("list | xargs -I % sh %/run.sh", "sh …/run.sh"),
    ],
)
def test_xargs(line, expected):
    assert reached(line)[-1] == expected


def test_assignments_become_the_environment(launch):
    assert launch("env A=1 B=x=y make")[0].env == {"A": "1", "B": "x=y"}


PYPROJECT = """
[tool.pdm.scripts]
unit = "pytest {args:tests}"
all = {composite = ["unit", "ruff check"]}
[tool.hatch.envs.default.scripts]
test = "pytest {args}"
[tool.pixi.feature.ci.tasks]
test = {cmd = "pytest", depends-on = ["build"], cwd = "api"}
"""


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("pdm run unit", ["pytest tests"]),
        ("pdm run all", ["pdm run unit", "pdm run ruff check"]),
        ("hatch run test -x", ["hatch run default:pytest -x"]),
        ("pixi run -e ci test", ["api: pixi run build", "api: pytest"]),
    ],
)
def test_python_tasks(started, line, expected):
    assert started(line, {"pyproject.toml": PYPROJECT}) == expected


NOXFILE = """
@nox.session(python=["3.12"])
def tests(session):
    session.install(".")
    paths = session.posargs or ["tests"]
    session.run("pytest", "-q", *paths)

@nox.session(name="type-check")
def types(session):
    paths = ["src"]
    paths.append(more)
    session.run("mypy", *paths)

@nox.session
def moved(session):
    session.chdir("api")
    check(session)

def check(session):
    session.run("pytest")

def shared(session, *more, slow=False):
    session.run("pytest", *(["--slow"] if slow else []), *more)

@nox.session
def helped(session):
    shared(session)
    shared(session, "api", slow=True)

@nox.session
def endless(session):
    endless(session)

nox.options.sessions = ["tests"]
"""


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("nox -s tests-3.12", ["pytest -q tests"]),
        ("nox --session=tests -- -x api", ["pytest -q -x api"]),
        ("nox -s type-check", ["mypy …", "paths.append(more)"]),
        ("nox -s moved", ["session.chdir('api')\ncheck(session)\nsession.run('pytest')"]),
        ("nox -s helped", ["pytest", "pytest --slow api"]),
        ("nox -s endless", ["endless(session)\nendless(session)"]),
        ("nox", ["pytest -q tests"]),
        ("nox -t quick", None),
    ],
)
def test_nox(started, line, expected):
    assert started(line, {"noxfile.py": NOXFILE}) == expected
