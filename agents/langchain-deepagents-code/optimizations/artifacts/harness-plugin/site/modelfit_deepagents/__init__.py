"""Applies a modelfit optimization profile inside Deep Agents Code."""


class PluginError(RuntimeError):
    """The profile cannot be applied as it was qualified."""
