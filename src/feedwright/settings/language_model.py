"""Settings of the optional language model."""

from __future__ import annotations

from dataclasses import dataclass

from feedwright.model.errors import SettingsError
from feedwright.settings.values import Seconds, setting


@dataclass(frozen=True, kw_only=True)
class LanguageModelSettings:
    llm_url: str = setting(
        "", "An OpenAI-compatible server for summaries and tones, such as `http://localhost:11434/v1`."
    )
    llm_model: str = setting("", "The name of the model on that server.")
    llm_api_key: str = setting("", "The key for that server, if it needs one.", secret=True)
    llm_timeout: Seconds = setting(
        30, "How long one answer may take. A briefing waits five times as long in all."
    )

    def __post_init__(self) -> None:
        if self.llm_url and not self.llm_url.lower().startswith(("http://", "https://")):
            raise SettingsError("The setting llm_url must begin with http:// or https://.")
        if self.llm_url and not self.llm_model:
            raise SettingsError("The setting llm_url needs llm_model, the name of a model on that server.")
