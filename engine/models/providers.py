"""Who can run a model, and which of them a command uses."""

import os
from dataclasses import dataclass

from deepthink.engine.errors import AddressRefused, SettingError
from deepthink.engine.settings import Settings
from deepthink.engine.web.addresses import Origin


@dataclass(frozen=True)
class Provider:
    """`route` is litellm's name for it. With no default `model`, the server's first is used."""

    name: str
    title: str
    route: str
    base_url: str | None = None
    key_variable: str | None = None
    model: str | None = None
    hosted: bool = False


def _hosted(name: str, title: str, route: str, base_url: str, variable: str, model: str) -> Provider:
    return Provider(name, title, route, base_url, variable, model, hosted=True)


_ALL = [
    Provider("builtin", "Built-in model", "openai"),
    Provider("ollama", "Ollama", "ollama_chat", "http://127.0.0.1:11434", "OLLAMA_API_KEY"),
    Provider("lmstudio", "LM Studio", "openai", "http://127.0.0.1:1234/v1"),
    _hosted("openai", "OpenAI", "openai", "https://api.openai.com/v1", "OPENAI_API_KEY", "gpt-5.4-mini"),
    _hosted(
        "claude", "Claude", "anthropic", "https://api.anthropic.com", "ANTHROPIC_API_KEY", "claude-haiku-4-5"
    ),
    _hosted(
        "gemini",
        "Gemini",
        "gemini",
        "https://generativelanguage.googleapis.com/v1beta",
        "GEMINI_API_KEY",
        "gemini-flash-latest",
    ),
    _hosted(
        "perplexity", "Perplexity", "perplexity", "https://api.perplexity.ai", "PERPLEXITY_API_KEY", "sonar"
    ),
    _hosted("grok", "Grok", "xai", "https://api.x.ai/v1", "XAI_API_KEY", "grok-latest"),
    _hosted(
        "deepseek", "DeepSeek", "deepseek", "https://api.deepseek.com", "DEEPSEEK_API_KEY", "deepseek-flash"
    ),
    _hosted(
        "openrouter",
        "OpenRouter",
        "openrouter",
        "https://openrouter.ai/api/v1",
        "OPENROUTER_API_KEY",
        "openai/gpt-5.4-mini",
    ),
    Provider("openai-compat", "OpenAI-compatible server", "openai", key_variable="DEEPTHINK_API_KEY"),
]
PROVIDERS = {provider.name: provider for provider in _ALL}


@dataclass(frozen=True)
class Choice:
    """`base_url` is None only for the built-in model's own server."""

    provider: Provider
    model: str | None
    base_url: str | None

    @classmethod
    def of(cls, provider: str, model: str | None = None, base_url: str | None = None) -> "Choice":
        """Fill in what the provider itself decides, and refuse what cannot work."""
        if provider not in PROVIDERS:
            raise SettingError(f"There is no provider “{provider}”; use one of {', '.join(PROVIDERS)}.")
        chosen = PROVIDERS[provider]
        if provider == "ollama":
            model, base_url = model or os.environ.get("OLLAMA_MODEL"), base_url or _ollama_host()
        base_url = base_url or chosen.base_url
        if base_url is None and provider != "builtin":
            raise SettingError(f"The provider {provider} has no address of its own; give it a base URL.")
        return cls(chosen, model or chosen.model, _endpoint(base_url, chosen) if base_url else None)

    @classmethod
    def resolve(
        cls, settings: Settings, provider: str | None, model: str | None, base_url: str | None
    ) -> "Choice":
        """Arguments, then the environment, then settings. A layer for another provider is passed over."""
        environment = tuple(os.environ.get(f"DEEPTHINK_{name}") for name in ("PROVIDER", "MODEL", "BASE_URL"))
        stored = (settings.provider or "builtin", settings.model, settings.base_url)
        layers = [(provider, model, base_url), environment, stored]
        name = next(layer[0] for layer in layers if layer[0])
        fitting = [layer for layer in layers if not layer[0] or layer[0] == name]
        model, base_url = (next((layer[i] for layer in fitting if layer[i]), None) for i in (1, 2))
        own = settings.providers.get(name)
        return cls.of(name, model, base_url or (own.base_url if own else None))


def _endpoint(base_url: str, provider: Provider) -> str:
    try:
        origin = Origin.of(base_url)
    except AddressRefused as error:
        raise SettingError(str(error)) from None
    if "@" in base_url.split("/")[2]:
        raise SettingError(f"The base URL for {origin} holds a password; store it as a key instead.")
    base_url = base_url.rstrip("/")
    return base_url.removesuffix("/v1") if provider.name == "ollama" else base_url


def _ollama_host() -> str | None:
    """Ollama's own variable may lack a scheme or a port, or name the address that it listens on."""
    host = os.environ.get("OLLAMA_HOST", "").replace("0.0.0.0", "127.0.0.1")
    if not host or "://" in host:
        return host or None
    return f"http://{host}" if ":" in host.rpartition("]")[2] else f"http://{host}:11434"
