"""Registers the native harness profile under the managed alias keys."""

from deepagents.profiles import HarnessProfile, register_harness_profile
from deepagents.profiles.harness.harness_profiles import _get_harness_profile

from . import PluginError
from .gates import check_gates
from .guard import ExecutePlaceholderGuard
from .settings import Settings, read_settings

_registered_settings: list[Settings] = []


def register_profiles() -> None:
    """Register each route's profile. All checks run first, so a failure registers nothing."""
    routes = [(settings, _load_native_profile(settings)) for settings in read_settings()]
    # Routes that share a profile list the same keys, and a second registration would be merged into the first.
    routes_by_key = {key: (settings, profile) for settings, profile in routes for key in settings.alias_keys}
    for key, (settings, native_profile) in routes_by_key.items():
        placeholder = settings.rejected_execute_placeholder
        # A profile's middleware also applies to subagents; middleware passed to the agent does not.
        guard = HarnessProfile(extra_middleware=[ExecutePlaceholderGuard(placeholder)] if placeholder else [])
        register_harness_profile(key, native_profile)
        register_harness_profile(key, guard)
    _registered_settings.extend(settings for settings, _ in routes)


def require_registration() -> None:
    """Raise PluginError unless every profile is registered. Deep Agents only logs an entry point's exception."""
    routes = read_settings()
    if not routes:
        raise PluginError('config.toml has no [modelfit.harness_profiles] table. Run "modelfit rebuild"')
    for settings in routes:
        _load_native_profile(settings)
        if settings not in _registered_settings:
            raise PluginError("this process has not registered the profile. Run the bundle's install.py, then restart")


def _load_native_profile(settings: Settings) -> HarnessProfile:
    check_gates(settings.runtime_version, settings.plugin_digest)
    # The first lookup in a process also runs the entry points.
    native_profile = _get_harness_profile(settings.native_profile_key)
    if native_profile is None:
        raise PluginError(f"Deep Agents has no harness profile {settings.native_profile_key}")
    return native_profile
