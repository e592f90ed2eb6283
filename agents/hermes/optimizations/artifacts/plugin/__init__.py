"""Applies the profiles in settings.json to the requests of Hermes' conversation loop."""

import json
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Protocol

from .transforms import Fields, list_objects, transform_request

SETTINGS_FILE = Path(__file__).with_name("settings.json")

# Arguments of an SDK call that are not fields of the request body.
CLIENT_OPTIONS = ("extra_body", "extra_headers", "extra_query", "timeout")

# Hermes adds these after middleware has run, so only an `Omit` in `extra_body` removes them.
LATE_FIELDS = {"store", "stream_options"}


class PluginContext(Protocol):
    def register_middleware(self, kind: str, callback: Callable[..., Fields | None]) -> None: ...


def register(context: PluginContext) -> None:
    """The entry point that Hermes calls. settings.json maps a provider key and a model id to a URL and an input."""
    settings: dict[str, dict[str, Fields]] = json.loads(SETTINGS_FILE.read_text("utf-8"))
    inputs = {
        (normalize_url(entry["baseUrl"]), model_id): entry["input"]
        for models in settings.values()
        for model_id, entry in models.items()
    }

    # Hermes reports every provider of the user's as "custom", so a route is recognized by its URL.
    def handle_request(request: Fields, model: str, base_url: str, api_mode: str, **_: object) -> Fields | None:
        profile_input = inputs.get((normalize_url(str(base_url)), model))
        return profile_input and {"request": apply_profile(request, profile_input, api_mode), "source": "modelfit"}

    context.register_middleware("llm_request", handle_request)


def normalize_url(url: str) -> str:
    """Remove the query and the version suffix, which Hermes drops for some APIs."""
    return url.partition("?")[0].rstrip("/").removesuffix("/v1").lower()


def apply_profile(arguments: Fields, profile_input: Fields, api_mode: str) -> Fields:
    """Return the `arguments` of an SDK call, changed so that it sends the request that `profile_input` describes.

    The SDK merges `extra_body` last, so it also overrides the fields that Hermes adds or validates after middleware.
    """
    extra_body = arguments.get("extra_body") or {}
    original = {name: value for name, value in arguments.items() if name not in CLIENT_OPTIONS} | extra_body
    if api_mode == "chat_completions":
        original["stream_options"] = {"include_usage": True}
    body: Fields = json.loads(json.dumps(original))
    apply_settings(body, profile_input, api_mode)
    transform_request(body, profile_input.get("request", {}))

    removed = original.keys() - body.keys()
    overrides = {name: value for name, value in body.items() if name in extra_body or original.get(name) != value}
    overrides |= dict.fromkeys(removed & LATE_FIELDS, import_module("openai").Omit())
    return {name: value for name, value in arguments.items() if name not in removed} | {"extra_body": overrides}


def apply_settings(body: Fields, profile_input: Fields, api_mode: str) -> None:
    """Apply the settings of `profile_input` other than `request` to `body`, in place."""
    if "maxOutputTokens" in profile_input:
        chat_field = "max_completion_tokens" if "max_completion_tokens" in body else "max_tokens"
        body["max_output_tokens" if api_mode == "codex_responses" else chat_field] = profile_input["maxOutputTokens"]
    for message in list_objects(body.get("messages")) + list_objects(body.get("input")):
        if profile_input.get("supportsDeveloperRole") is False and message.get("role") == "developer":
            message["role"] = "system"
        if profile_input.get("requiresReasoningContent") and message.get("tool_calls"):
            message.setdefault("reasoning_content", " ")
