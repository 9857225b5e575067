"""What `settings.toml` may hold."""

from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError, model_validator

FORMAT = 1
MOST_TABS = 10
MOST_CALLS = 256
MOST_STEPS = 500
MOST_CHECKS = 5
SINGLE_QUOTES = "a path with backslashes needs single quotes"

PolicyName = Literal["auto", "guided", "open"]
Preset = Literal["quick", "think", "deep"]
Pace = Literal["human", "brisk", "instant"]
StyleName = Literal[
    "apa", "mla", "chicago", "harvard", "vancouver", "ieee", "bluebook", "acs", "ama", "turabian"
]
Headers = dict[Annotated[str, Field(pattern=r"^[\w-]+$")], Annotated[str, Field(pattern=r"^[ -~]*$")]]
ServerName = Annotated[str, Field(pattern=r"^[A-Za-z][A-Za-z0-9_-]{0,23}$")]


def _unescaped(path: str) -> str:
    r"""In double quotes, TOML reads a tab and a line break into "D:\temp\notes"."""
    if any(character < " " for character in path):
        raise ValueError(SINGLE_QUOTES)
    return path


PathText = Annotated[str, AfterValidator(_unescaped)]


class Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="allow")


class ExploreSettings(Section):
    steps: int = Field(40, ge=1, description="Steps in an exploration that is given no other limit.")
    tabs: int = Field(3, ge=1, le=MOST_TABS, description="The most tabs open at once.")
    policy: PolicyName = Field("auto", description="`auto` is guided for the built-in model, else open.")


class TaskSettings(Section):
    steps: int = Field(40, ge=1, description="The most actions in a task.")
    policy: PolicyName = Field("auto", description="`auto` is guided for the built-in model, else open.")
    vision: bool | None = Field(None, description="Whether the model can see images; looked up if not set.")
    downloads: PathText | None = Field(None, description="Where downloads are saved.")


class ResearchSettings(Section):
    policy: PolicyName = Field("auto", description="`auto` is guided for the built-in model, else open.")
    style: StyleName = Field("apa", description="The style of references.")
    credibility: int = Field(45, ge=0, le=100, description="The least score of a source that is used.")
    trust: list[str] = Field([], description="Domains that are given a high score.")
    distrust: list[str] = Field([], description="Domains that are never sources.")
    shipped_lists: bool = Field(True, description="Whether the shipped lists of domains count beside those.")


class ApprovalSettings(Section):
    always_send: list[str] = Field([], description="Origins that tasks may send to without asking.")
    always_visit: list[str] = Field([], description="Origins that tasks may visit without asking.")


class BrowserSettings(Section):
    executable: PathText | None = Field(
        None, description="Path of Chrome, Edge or Chromium; found if not set."
    )
    pace: Pace = Field("human", description="`human`, `brisk` or `instant` input.")
    profile: str = Field("default", description="The browser profile that tasks use.")


class WebSettings(Section):
    allow: list[str] = Field([], description="If not empty, the only domains that a run may visit.")
    block: list[str] = Field([], description="Domains that a run never visits.")
    search: Literal["auto", "ddgs", "wikipedia", "searxng", "ollama"] = Field(
        "auto", description="`auto`, `ddgs`, `wikipedia`, `searxng` or `ollama`."
    )
    search_url: str | None = Field(
        None, description="The address of your SearXNG, Ollama or other Wikipedia."
    )
    delay: float = Field(1.0, ge=0, le=600, description="Least seconds between two pages of one host.")
    cache_hours: float = Field(24, ge=0, description="How long a fetched page is used again; 0 for no cache.")
    transport: Literal["plain", "chrome"] = Field("plain", description="`chrome` fetches with Chrome's TLS.")


class ModelsSettings(Section):
    mirror: PathText | None = Field(
        None, description="A URL or folder to take models from, in place of the hub."
    )
    concurrency: int = Field(8, ge=1, le=MOST_CALLS, description="The most calls at once to one address.")


class RoleSettings(Section):
    checker: str | None = Field(
        None, description="The model that checks, as `provider:model`; else the main one."
    )
    judge: str | None = Field(None, description="The model that judges between drafts.")
    vision: str | None = Field(None, description="The model for questions that come with pictures.")


class ProviderSettings(Section):
    base_url: str | None = None
    headers: Headers = {}
    temperature: float | None = Field(None, ge=0, le=2)
    top_p: float | None = Field(None, gt=0, le=1)
    top_k: int | None = Field(None, ge=1)
    presence_penalty: float | None = Field(None, ge=-2, le=2)
    frequency_penalty: float | None = Field(None, ge=-2, le=2)
    think: bool = False
    context: int | None = Field(None, ge=1024)

    @property
    def sampling(self) -> dict[str, Any]:
        names = {"temperature", "top_p", "top_k", "presence_penalty", "frequency_penalty"}
        return self.model_dump(include=names, exclude_none=True)


class ChatSettings(Section):
    preset: Preset = Field("quick", description="What a new conversation begins with.")
    history: Literal["compress", "window"] = Field(
        "compress", description="Whether a long conversation's middle is summarised, or its start dropped."
    )
    memory: bool = Field(True, description="Whether Chat keeps and recalls lasting memories.")


class ServerSettings(Section):
    """An MCP server. `secrets` names more of `env`, or of `headers`, whose values are in the keyring."""

    command: PathText | None = None
    args: list[str] = []
    env: dict[str, str] = {}
    url: Annotated[str, Field(pattern=r"^https?://\S+$")] | None = None
    headers: Headers = {}
    secrets: list[str] = []
    trusted: list[str] = []
    seconds: float = Field(120, gt=0, le=86_400)

    @model_validator(mode="after")
    def _has_one_way(self) -> Self:
        if bool(self.command) == bool(self.url):
            raise ValueError("a server needs either a command or a url")
        return self


class ToolSettings(Section):
    steps: int = Field(
        40, ge=1, le=MOST_STEPS, description="The most steps that the agent takes for a message."
    )
    policy: PolicyName = Field("auto", description="`auto` is guided for the built-in model, else open.")
    network: bool = Field(False, description="Whether commands in a workspace may use the network.")
    desktop: bool = Field(
        False, description="Whether the agent may see the screen, and use pointer and keys."
    )
    stop_key: str = Field(
        "Ctrl+Alt+Esc", description="Stops the agent from anywhere while it has the desktop."
    )
    advisories: str = Field(
        "https://api.osv.dev", description="The OSV service for dependency audits; empty for none."
    )
    off: list[str] = Field([], description="Tools and families that are turned off.")
    models: dict[str, str] = Field({}, description="A `provider:model` for a tool or a family, by its name.")
    servers: dict[ServerName, ServerSettings] = Field({}, description="A table for each MCP server.")


class ServingSettings(Section):
    on: bool = Field(False, description="Whether the window serves other programs while it is open.")
    host: str = Field("127.0.0.1", min_length=1, description="The address that the server listens on.")
    port: int = Field(8000, ge=0, le=65_535, description="Its port; 0 for any that is free.")
    require_key: bool = Field(False, description="Whether every request needs the key, and not only `/mcp`.")
    hosts: list[str] = Field([], description="More names by which clients reach this computer.")
    origins: list[str] = Field([], description="Origins whose web pages may call the server.")
    max_inflight: int = Field(8, ge=1, description="The most requests that are answered at once.")
    rate: int = Field(0, ge=0, description="The most requests in a minute; 0 for no limit.")
    depth: int = Field(1, ge=0, le=3, description="The depth for a request that names none.")
    checks: int = Field(1, ge=0, le=MOST_CHECKS, description="The checks for a request that names none.")
    code: bool = Field(True, description="Whether code may be run for a request that does not say.")
    language: str | None = Field(None, description="The language of answers that are reasoned, such as `de`.")
    max_calls: int | None = Field(None, ge=1, description="The most model calls for one request.")
    keep_days: int = Field(30, ge=0, description="How long the runs of requests are kept; 0 for ever.")


class JournalSettings(Section):
    folder: PathText | None = Field(None, description="Where entries are written.")
    stored_megabytes: int = Field(2000, ge=1, description="The cap on stored pages and pictures.")


class ScheduleSettings(Section):
    daily_cost: float = Field(1.0, ge=0, description="US dollars that scheduled runs may spend in a day.")
    daily_calls: int = Field(1000, ge=0, description="Model calls that scheduled runs may make in a day.")


class WindowSettings(Section):
    theme: Literal["system", "light", "dark"] = Field("system", description="`system`, `light` or `dark`.")
    welcomed: bool = Field(False, description="Whether the first-launch screen has been seen.")
    tray: bool = Field(True, description="Whether runs and schedules go on in the tray after a close.")
    notifications: bool = Field(True, description="Whether the desktop is told when a run has news.")
    hotkey: str = Field("Ctrl+Alt+Space", description="Opens the quick box from anywhere; empty for none.")


class Settings(Section):
    format: int = Field(FORMAT, description="The version of this file's format.")
    provider: str | None = Field(None, description="Who runs the model; `builtin` if not set.")
    model: PathText | None = Field(
        None, description="The model's name; for `builtin`, also a GGUF file's path."
    )
    base_url: str | None = Field(None, description="The provider's address, if not its usual one.")
    language: str | None = Field(None, description="A code such as `de`; else the topic's or the system's.")
    providers: dict[str, ProviderSettings] = Field({}, description="A table of options for each provider.")
    roles: RoleSettings = RoleSettings()
    chat: ChatSettings = ChatSettings()
    explore: ExploreSettings = ExploreSettings()
    task: TaskSettings = TaskSettings()
    research: ResearchSettings = ResearchSettings()
    tools: ToolSettings = ToolSettings()
    approvals: ApprovalSettings = ApprovalSettings()
    browser: BrowserSettings = BrowserSettings()
    web: WebSettings = WebSettings()
    models: ModelsSettings = ModelsSettings()
    journal: JournalSettings = JournalSettings()
    schedule: ScheduleSettings = ScheduleSettings()
    server: ServingSettings = ServingSettings()
    window: WindowSettings = WindowSettings()

    @property
    def warning(self) -> str | None:
        """A misspelt key must not pass for one that works, and a newer version's must not stop this one."""
        sections = [("", self), *((f"{name}.", value) for name, value in self if isinstance(value, Section))]
        sections += [(f"providers.{name}.", section) for name, section in self.providers.items()]
        sections += [(f"tools.servers.{name}.", section) for name, section in self.tools.servers.items()]
        unknown = ", ".join(prefix + key for prefix, section in sections for key in section.model_extra or ())
        return f"These settings are not known, and have no effect: {unknown}." if unknown else None


def first_problem(error: ValidationError) -> str:
    problem = error.errors()[0]
    place = ".".join(map(str, problem["loc"]))
    message = problem["msg"].removeprefix("Value error, ")
    return f"{place}: {message[:1].lower()}{message[1:]}" if place else message
