"""The parts of GitHub's replies that we read. States are text, since GitHub adds new ones."""

from datetime import datetime

from pydantic import AliasChoices, AliasPath, BaseModel, ConfigDict, Field


class Reply(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)


class User(Reply):
    login: str
    type: str


class App(Reply):
    id: int
    slug: str | None = None


class RepositoryDetails(Reply):
    full_name: str
    default_branch: str


class Commit(Reply):
    sha: str


class RequiredCheck(Reply):
    context: str
    app_id: int | None = Field(None, validation_alias=AliasChoices("app_id", "integration_id"))


class StatusChecks(Reply):
    enforcement_level: str | None = None
    contexts: tuple[str, ...] = ()
    checks: tuple[RequiredCheck, ...] = ()


class ClassicProtection(Reply):
    enabled: bool | None = None
    required_status_checks: StatusChecks | None = None


class Branch(Reply):
    name: str
    commit: Commit
    protected: bool
    protection: ClassicProtection = Field(default_factory=ClassicProtection)


class RequiredWorkflow(Reply):
    path: str


class RuleParameters(Reply):
    required_status_checks: tuple[RequiredCheck, ...] = ()
    workflows: tuple[RequiredWorkflow, ...] = ()


class Rule(Reply):
    type: str
    parameters: RuleParameters = Field(default_factory=RuleParameters)


class FileContent(Reply):
    encoding: str
    content: str


class Label(Reply):
    name: str


class PullRequestEnd(Reply):
    ref: str
    sha: str
    repository: str | None = Field(None, validation_alias=AliasPath("repo", "full_name"))
    """None once a fork has been deleted."""


class PullRequest(Reply):
    """As the API gives it, or as an event's payload does."""

    number: int
    title: str = ""
    state: str = "open"
    html_url: str = ""
    user: User | None = None
    head: PullRequestEnd
    base: PullRequestEnd
    labels: tuple[Label, ...] = ()
    draft: bool = False
    merged: bool = False
    mergeable: bool | None = None
    """False on a conflict, and None while GitHub works it out."""
    mergeable_state: str = "unknown"
    merge_commit_sha: str | None = None
    changed_files: int = 0

    @property
    def is_from_fork(self) -> bool:
        return self.head.repository != self.base.repository


class ChangedFile(Reply):
    filename: str
    status: str
    previous_filename: str | None = None


class Comment(Reply):
    id: int
    html_url: str
    user: User | None
    body: str = ""


class Issue(Reply):
    number: int
    title: str
    state: str
    html_url: str
    user: User | None
    body: str | None = None
    pull_request: dict[str, object] | None = None


class CheckRun(Reply):
    id: int
    name: str
    status: str
    conclusion: str | None
    html_url: str | None
    app: App | None
    suite_id: int | None = Field(None, validation_alias=AliasPath("check_suite", "id"))
    started_at: datetime | None
    completed_at: datetime | None


class Status(Reply):
    context: str
    state: str
    description: str | None
    target_url: str | None


class Workflow(Reply):
    id: int
    name: str
    path: str
    state: str


class Run(Reply):
    id: int
    workflow_id: int
    check_suite_id: int | None = None
    path: str
    event: str
    status: str | None
    conclusion: str | None
    head_sha: str
    head_branch: str | None
    html_url: str
    created_at: datetime


class Step(Reply):
    number: int
    name: str
    status: str
    conclusion: str | None
    started_at: datetime | None = None
    completed_at: datetime | None = None


class Job(Reply):
    id: int
    name: str
    status: str
    conclusion: str | None
    html_url: str | None
    labels: tuple[str, ...]
    started_at: datetime | None
    completed_at: datetime | None
    steps: tuple[Step, ...] = ()
