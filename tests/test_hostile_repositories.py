"""Repositories built to stall a whole audit. Each must end within 1 GiB and 10 s of CPU."""

import json
import sys

import pytest
import yaml

from tests.support.repository import spawn

resource = pytest.importorskip("resource")

CI = ".github/workflows/ci.yml"
STEP = {"run": "make"}


def job(**keys):
    keys = {key.replace("_", "-").rstrip("-"): value for key, value in keys.items()}
    return {"runs-on": "ubuntu-latest", "steps": [STEP]} | keys


def workflow(on="pull_request", **jobs):
    return yaml.safe_dump({"on": on, "jobs": jobs}, sort_keys=False)


def sixty_outputs():
    outputs = {f"o{n}": f"${{{{ steps.s.outputs.o{n} }}}}" for n in range(60)}
    jobs = {f"j{n}": job(needs="plan", if_=f"needs.plan.outputs.o{n} == 'true'") for n in range(60)}
    tests = "\n".join(f'[ "${{{{ needs.{name}.result }}}}" != failure ]' for name in jobs)
    gate = job(needs=["plan", *jobs], if_="always()", steps=[{"run": tests}])
    plan = job(outputs=outputs, steps=[{"id": "s", "uses": "example/plan@v1"}])
    return {CI: workflow(plan=plan, **jobs, gate=gate)}


def parity_of_sixty_settings():
    odd = " || ".join(f"(vars.A{n} == 'x') != (vars.A{n} == 'x')" for n in range(45))
    return {CI: workflow(gate=job(if_=f"!({odd})", name="${{ 'gate' }}"))}


def long_chain():
    jobs = {f"j{n}": job(needs=[f"j{n - 1}"] * bool(n)) for n in range(1000)}
    return {CI: workflow(**jobs, gate=job(needs="j999"))}


def calls_that_fan_out():
    def level(number, on):
        callers = {f"c{n}": {"uses": f"./.github/workflows/l{number + 1}.yml"} for n in range(10)}
        return workflow(on, **callers) if number < 8 else workflow(on, gate=job())

    levels = {f".github/workflows/l{n}.yml": level(n, "workflow_call") for n in range(1, 9)}
    return {CI: level(0, "pull_request"), **levels}


def matrices_that_multiply():
    strategy = {"matrix": {"n": list(range(256))}}

    def caller(number):
        return {"uses": f"./.github/workflows/l{number}.yml", "strategy": strategy}

    levels = {
        f".github/workflows/l{n}.yml": workflow("workflow_call", a=caller(n + 1)) for n in (1, 2, 3)
    }
    last = workflow("workflow_call", gate=job(strategy=strategy))
    return {CI: workflow(a=caller(1)), **levels, ".github/workflows/l4.yml": last}


def actions_that_fan_out():
    def action(number):
        steps = [{"uses": f"./a{(number + 1) % 12}"} for _ in range(20)]
        return yaml.safe_dump({"runs": {"using": "composite", "steps": steps}})

    gate = job(steps=[{"uses": "./a0"}], strategy={"matrix": {"n": list(range(256))}})
    return {CI: workflow(gate=gate), **{f"a{n}/action.yml": action(n) for n in range(12)}}


def a_costly_script_in_every_leg():
    script = 'f() { for i in 1 2 3 4 5 6 7 8 9; do g "$1$i"; done; }\n'
    script += 'g() { for j in $(seq 99); do go test "./$1$j"; done; }\n'
    script += "for k in $(seq 99); do f ${{ matrix.n }}$k; done"
    return {
        CI: workflow(
            gate=job(steps=[{"run": script}], strategy={"matrix": {"n": list(range(256))}})
        )
    }


def a_glob_that_backtracks_on_every_file():
    on = {"pull_request": {"paths": ["**a**a**a**a**a**a**[b-c]a"]}}
    return {CI: workflow(on, gate=job()), **{f"{'a' * 200}/{n}.md": "" for n in range(300)}}


def a_malformed_filter():
    return {CI: workflow({"pull_request": {"branches": ["[z-a]"]}}, gate=job())}


def recursive_scripts_and_makefiles():
    files = {"Makefile": "all:\n\t./a.sh\n\t$(MAKE) all\n", "a.sh": "./a.sh\n./a.sh\nmake\n"}
    return {CI: workflow(gate=job()), **files}


def limit_resources():
    resource.setrlimit(resource.RLIMIT_CPU, (10, 10))
    if sys.platform == "linux":
        resource.setrlimit(resource.RLIMIT_AS, (1024**3, 1024**3))


@pytest.mark.parametrize(
    ("build", "outcome"),
    [
        (sixty_outputs, "gate-false-green"),
        (parity_of_sixty_settings, "cannot tell whether 'gate' is always reported"),
        (long_chain, "gate-false-green"),
        (calls_that_fan_out, "over 20,000 legs"),
        (matrices_that_multiply, "over 20,000 legs"),
        (actions_that_fan_out, "cannot be followed"),
        (a_costly_script_in_every_leg, "too long"),
        (a_glob_that_backtracks_on_every_file, "context-filtered"),
        (a_malformed_filter, "context-filtered"),
        (recursive_scripts_and_makefiles, "recurses"),
    ],
)
def test_the_audit_ends_and_says_why(build, outcome, tmp_path):
    for name, text in build().items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    args = "check", str(tmp_path), "--offline", "--required", "gate", "--format", "json"
    done = spawn(*args, preexec_fn=limit_resources)
    assert done.returncode in (0, 1, 2), done.stderr[-2000:]
    assert "Traceback" not in done.stderr
    assert outcome in (done.stderr if done.returncode == 2 else str(json.loads(done.stdout)))
