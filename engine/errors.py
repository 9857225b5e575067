"""Errors that a person can act on. Each message is one sentence with the cause and the remedy.

They take the message as their only argument, so that they cross from a worker process unchanged.
"""

from typing import Literal

Cause = Literal["input", "settings", "model", "browser", "web", "storage", "budget", "evidence", "other"]


class DeepthinkError(Exception):
    """An expected failure: front ends show the message, and no traceback. `cause` picks the remedy."""

    exit_code = 1
    cause: Cause = "other"
    # The run that it ended, where that can be resumed.
    run: str | None = None


class InputError(DeepthinkError):
    """The user's turn: a flag, setting, path or address is wrong."""

    exit_code = 2
    cause: Cause = "input"


class SettingError(InputError):
    """What is wrong is something that Settings can put right, such as the choice of model."""

    cause = "settings"


class DocumentError(InputError):
    """A file cannot be read as a document."""


class StorageError(DeepthinkError):
    """The disk or the database cannot take or give what was asked."""

    cause = "storage"


class WorkerError(DeepthinkError):
    """A child process died, missed its deadline, or met an unexpected error."""

    # That error, as the error log may hold it.
    trace = ""


class SandboxError(DeepthinkError):
    """A sandbox cannot be built or started. A program that fails in one is a result, not an error."""


class ModelError(DeepthinkError):
    """The provider's turn: the model cannot be had, reached or used."""

    cause = "model"


class ModelUnreachable(ModelError):
    """A model failure that may pass: no connection, a timeout, a rate limit, a server fault."""


class ReplyError(DeepthinkError):
    """The model answered, but with nothing usable."""

    cause = "model"


class NoNativeTools(ReplyError):
    """The server takes no tools in its own protocol."""


class WebError(DeepthinkError):
    """An address could not be fetched."""

    cause = "web"


class AddressRefused(WebError):
    """The address policy, or robots.txt, forbids the request."""


class Unreachable(WebError):
    """No connection: the name does not resolve, or nothing answers."""


class ProxyFailed(WebError):
    """The system's proxy is down or turned the request away."""


class CertificateFailed(WebError):
    """The server's certificate is not trusted."""


class SearchDown(WebError):
    """No search service answered. Finding nothing is not an error."""


class BrowserError(DeepthinkError):
    """The browser is missing, cannot start, or is gone."""

    cause = "browser"


class ToolError(DeepthinkError):
    """The model's turn: its call was wrong or was refused, and it may try another."""


class NeedsApproval(DeepthinkError):
    """The user's turn: a run waits for an approval, and no one is there to give it."""

    exit_code = 3


class BudgetSpent(DeepthinkError):
    """A run has used up one of its limits."""

    cause = "budget"


class NoEvidence(DeepthinkError):
    """Nothing that was read bears on the question, so there is no report."""

    cause = "evidence"


class NotRecorded(DeepthinkError):
    """A replay has come to a step that the run never finished."""


class Stopped(DeepthinkError):
    """The user stopped the run before this work was done."""
