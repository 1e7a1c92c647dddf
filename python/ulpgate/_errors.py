"""The error that any part of the package may raise."""


class UsageError(ValueError):
    """A mistake in a formula, an option or a file, or a kernel that cannot be loaded. Nothing was judged."""
