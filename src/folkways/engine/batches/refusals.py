"""What an error about a whole batch amounts to, where a direct call's would concern one request."""

from folkways.core.errors import ModelError
from folkways.models.base import TransientError
from folkways.models.served.base import ServedModel
from folkways.models.served.failures import HttpError


def as_passing(model: ServedModel, error: HttpError) -> TransientError:
    """Return a failure of the batch service that may pass. Raises `ModelError` for any other."""
    if error.status in (404, 405, 501):
        raise ModelError(
            f"The server of {model.name} has no batch service (HTTP {error.status}: "
            f"{error.message}). Check its address, or repeat the command without --batch-api."
        )
    try:
        error.reply_or_raise(model.name, model.service.key_variables[0])
    except TransientError as passing:
        return passing
    raise _rejected(model, error)


def refusal(model: ServedModel, error: HttpError) -> ModelError:
    """Say why a batch failed validation, as a direct call would where the cause is the same."""
    try:
        as_passing(model, error)
    except ModelError as lasting:
        return lasting
    return _rejected(model, error)


def _rejected(model: ServedModel, error: HttpError) -> ModelError:
    return ModelError(
        f"The service rejected a whole batch for {model.name} ({error.message}). Mend that, or "
        "repeat the command without --batch-api."
    )
