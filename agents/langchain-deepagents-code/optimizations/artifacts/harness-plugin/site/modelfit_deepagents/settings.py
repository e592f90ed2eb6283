"""The tables that `modelfit apply` writes into config.toml."""

import tomllib
from dataclasses import dataclass

from deepagents_code.model_config import DEFAULT_CONFIG_PATH

from . import PluginError


@dataclass(frozen=True)
class Settings:
    runtime_version: str
    plugin_digest: str
    native_profile_key: str
    alias_keys: list[str]
    rejected_execute_placeholder: str | None = None


def read_settings() -> list[Settings]:
    """Return each route's [modelfit.harness_profiles.PROVIDER.MODEL] table."""
    if not DEFAULT_CONFIG_PATH.exists():
        return []
    providers = tomllib.loads(DEFAULT_CONFIG_PATH.read_text("utf-8")).get("modelfit", {}).get("harness_profiles", {})
    try:
        return [Settings(**table) for models in providers.values() for table in models.values()]
    except TypeError as error:
        raise PluginError(f"[modelfit.harness_profiles] has missing or unknown keys: {error}") from error
