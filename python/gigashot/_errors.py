"""What can go wrong."""

import warnings
from collections.abc import Iterable


class Error(Exception):
    """No picture was made. The message names the fault and the remedy."""


class UsageError(Error, ValueError):
    """An option is out of range, or contradicts another or the format."""


class SceneError(Error):
    """A scene cannot be read or drawn, or has warnings under `strict=True`."""


class SceneNotFoundError(SceneError, FileNotFoundError):
    """A scene's file does not exist."""


class OutputError(Error, OSError):
    """The file system refused the output."""


class ShardError(Error):
    """A shard is missing, repeated, damaged or of another picture."""


class PictureWarning(UserWarning):
    """The picture is not as the scene or the options meant."""


def warn(messages: Iterable[str], depth: int = 1) -> None:
    """Warns from the line that called into the package, `depth` calls above."""
    for message in messages:
        warnings.warn(message, PictureWarning, stacklevel=2 + depth)
