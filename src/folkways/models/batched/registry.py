"""Which models have a batch service."""

from typing import TYPE_CHECKING, cast

from folkways.models.base import Model

if TYPE_CHECKING:
    from folkways.models.batched.base import BatchService
    from folkways.models.served.base import ServedModel

BATCH_PROVIDERS = ("openai", "azure", "anthropic")


def has_batch_service(spec: str) -> bool:
    return spec.partition("/")[0] in BATCH_PROVIDERS


def open_batch_service(model: Model) -> "BatchService":
    """Open the batch service of a model that has one. Nothing is sent until it is asked."""
    served = cast("ServedModel", model)
    if served.provider == "anthropic":
        from folkways.models.batched.anthropic_batches import AnthropicBatches

        return AnthropicBatches(served)
    from folkways.models.batched.openai_batches import OpenAIBatches

    return OpenAIBatches(served)
