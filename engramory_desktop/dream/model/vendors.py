"""The vendors that the model form offers, and the ways in which their endpoints differ."""

import re
from typing import NamedTuple
from urllib.parse import urlsplit

from engramory_desktop.settings.dream import Provider, Route


class Preset(NamedTuple):
    title: str
    base_url: str
    model: str = ""
    effort: str = ""  # Most models think by default, which can use up the tokens that are meant for the answer.


PRESETS = {
    "deepseek": Preset("DeepSeek", "https://api.deepseek.com/v1", "deepseek-flash", "none"),
    "openai": Preset("OpenAI", "https://api.openai.com/v1", "gpt-6-luna", "none"),
    "ollama": Preset("Ollama", "http://127.0.0.1:11434/v1", effort="none"),
    "llamacpp": Preset("llama.cpp", "http://127.0.0.1:8080/v1", "default", "none"),
}
# DeepSeek retired these two names for its Flash model. Settings that still hold one keep working.
_RETIRED_DEEPSEEK_NAMES = ("deepseek-chat", "deepseek-reasoner")
_THINKING_DEEPSEEK_NAME = re.compile(r"deepseek-(?:flash|pro|v[4-9])")


def model_options(provider: Provider, route: Route, tokens: int) -> dict[str, object]:
    """Return the fields of a request that name the model, limit its answer and say how much it may think."""
    host = urlsplit(provider.base_url).hostname
    # OpenAI's newer models refuse the older name of the token limit, and other servers ignore the newer one.
    limit = "max_completion_tokens" if host == "api.openai.com" else "max_tokens"
    options: dict[str, object] = {"model": route.model, limit: tokens}
    if host == "api.deepseek.com" and route.model in _RETIRED_DEEPSEEK_NAMES:
        options["model"] = PRESETS["deepseek"].model
    is_deepseek = host == "api.deepseek.com" or provider.name == "deepseek"
    if (is_deepseek or _THINKING_DEEPSEEK_NAME.match(route.model)) and route.effort in (None, "none"):
        options["thinking"] = {"type": "disabled"}
    if route.effort and not (is_deepseek and route.effort == "none"):
        options["reasoning_effort"] = route.effort
    return options
