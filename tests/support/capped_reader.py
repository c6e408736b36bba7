"""A program that reads the workflow on its standard input within 1 GiB and 10 s of CPU."""

import resource
import sys

from matrixaudit.errors import AuditError
from matrixaudit.expressions import evaluate, parse_template
from matrixaudit.unknown import HOLE
from matrixaudit.workflows.reader import read_workflow
from tests.support.scopes import FixedScope

resource.setrlimit(resource.RLIMIT_AS, (1024**3, 1024**3))
resource.setrlimit(resource.RLIMIT_CPU, (10, 10))
try:
    workflow = read_workflow(sys.stdin.read(), "f")
    workflow.triggers["push"].admits_branch("a" * 200)
    for name in filter(None, (job.name for job in workflow.jobs.values())):
        evaluate(parse_template(name.text), FixedScope({"env": HOLE}))
    print("accepted")
except AuditError as error:
    print(error)
