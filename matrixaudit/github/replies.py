"""The parts of GitHub's replies that we read. States are text: GitHub adds new ones."""

from datetime import datetime

from pydantic import AliasChoices, AliasPath, BaseModel, ConfigDict, Field


class Reply(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)


class User(Reply):
    login: str
    type: str = "User"


class Viewer(User):
    """From GraphQL."""

    login: str = Field(validation_alias=AliasPath("data", "viewer", "login"))


class App(Reply):
    id: int
    slug: str | None = None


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
    previous_filename: str | None = None


class Post(Reply):
    user: User | None
    body: str | None = None
    html_url: str = ""


class Comment(Post):
    id: int


class Issue(Post):
    number: int
    title: str
    state: str
    pull_request: dict[str, object] | None = None


class CheckRun(Reply):
    name: str
    status: str
    conclusion: str | None = None
    html_url: str | None = None
    app: App | None = None
    suite_id: int | None = Field(None, validation_alias=AliasPath("check_suite", "id"))


class Status(Reply):
    context: str
    state: str
    target_url: str | None = None


class Workflow(Reply):
    id: int
    path: str
    state: str


class Run(Reply):
    id: int
    check_suite_id: int | None = None
    path: str
    event: str
    status: str | None
    conclusion: str | None
    html_url: str
    created_at: datetime


class Step(Reply):
    name: str
    conclusion: str | None
    started_at: datetime | None = None
    completed_at: datetime | None = None


class Job(Reply):
    id: int
    name: str
    conclusion: str | None
    started_at: datetime | None = None
    completed_at: datetime | None = None
    steps: tuple[Step, ...] = ()
