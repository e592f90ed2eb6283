"""Verifies that the installed code is the code that the profile was qualified with."""

from base64 import urlsafe_b64encode
from hashlib import sha256
from importlib import import_module, metadata
from inspect import getfile
from pathlib import Path

from . import PluginError

AGENT = "deepagents-code"
LIBRARY = "deepagents"

# The native profile, the profile registry, and the graph builder that passes its middleware to subagents.
LIBRARY_MODULES = (
    "deepagents.profiles.harness._nvidia_nemotron_3_ultra",
    "deepagents.profiles.harness.harness_profiles",
    "deepagents.graph",
)


def check_gates(runtime_version: str, plugin_digest: str) -> None:
    """Raise PluginError unless the agent is the release `runtime_version` and this plugin has `plugin_digest`."""
    actual = metadata.version(AGENT)
    if actual != runtime_version:
        raise PluginError(f"expected {AGENT} {runtime_version}, got {actual}")

    check_library()

    actual = compute_plugin_digest()
    if actual != plugin_digest:
        raise PluginError(f"expected plugin digest {plugin_digest}, got {actual}. Run the bundle's install.py")


def check_library() -> None:
    """Raise PluginError unless the library has the version that the agent pins, and the sources of its wheel."""
    library = metadata.distribution(LIBRARY)
    if f"{LIBRARY}=={library.version}" not in (metadata.requires(AGENT) or []):
        raise PluginError(f"expected the version of {LIBRARY} that {AGENT} pins, got {library.version}")

    recorded_hashes = {file.as_posix(): file.hash.value for file in library.files or [] if file.hash}
    for module in LIBRARY_MODULES:
        expected = recorded_hashes.get(f"{module.replace('.', '/')}.py")
        digest = sha256(Path(getfile(import_module(module))).read_bytes()).digest()
        actual = urlsafe_b64encode(digest).decode().rstrip("=")
        if actual != expected:
            raise PluginError(f"expected {module} to have SHA-256 {expected}, got {actual}. Reinstall {LIBRARY}")


def compute_plugin_digest() -> str:
    """Hash the names and contents of this package's modules, as helper/harness-profile.ts does."""
    digest = sha256()
    for path in sorted(Path(__file__).parent.glob("*.py")):
        digest.update(path.name.encode() + b"\0" + path.read_bytes() + b"\0")
    return f"sha256:{digest.hexdigest()}"
