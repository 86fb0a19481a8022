"""Turn a spec such as `openai/gpt-4o` into a model. Nothing is loaded until it is asked."""

from importlib.metadata import entry_points

from folkways.core.errors import InputError, unknown
from folkways.models.base import Model, ModelSettings
from folkways.models.extras import require_extra
from folkways.models.providers import PROVIDERS


def open_model(spec: str, settings: ModelSettings) -> Model:
    """Open the model that PROVIDER/NAME names, with a built-in backend or a plugin's."""
    provider, _, name = spec.partition("/")
    if not name:
        raise InputError(f"A model is PROVIDER/NAME, such as openai/gpt-4o, not '{spec}'.")
    if provider == "hf":
        require_extra("local", spec)
        from folkways.models.local.chat import LocalModel

        model = LocalModel(name, settings)
        if settings.engine != "ray":
            return model
        require_extra("ray", "--engine ray")
        from folkways.models.cluster import ClusterModel

        return ClusterModel(model)
    if provider == "anthropic":
        require_extra("anthropic", spec)
        from folkways.models.served.anthropic_protocol import AnthropicModel

        return AnthropicModel(provider, name, settings)
    if provider == "google":
        require_extra("google", spec)
        from folkways.models.served.google_protocol import GoogleModel

        return GoogleModel(provider, name, settings)
    if provider == "ollama":
        from folkways.models.served.ollama import OllamaModel

        return OllamaModel(provider, name, settings)
    if provider in PROVIDERS:
        from folkways.models.served.openai_protocol import OpenAIModel

        return OpenAIModel(provider, name, settings)
    others = entry_points(group="folkways.models")
    if provider in others.names:
        own: Model = others[provider].load()(name, settings)
        own.name = spec
        return own
    error = unknown("provider", provider, ["hf", *PROVIDERS, *sorted(others.names)])
    raise InputError(f"{error} A model on the Hugging Face hub is hf/{spec}.")


def open_entailment_model(name: str, settings: ModelSettings) -> Model:
    """Open a local model that says how likely one text is to entail another."""
    require_extra("local", "The nli judge")
    from folkways.models.local.entailment import EntailmentModel

    return EntailmentModel(name, settings)


def open_embedder(name: str, settings: ModelSettings) -> Model:
    """Open a local model that embeds texts."""
    require_extra("local", "--embedder")
    from folkways.models.local.embedding import SentenceEmbedder

    return SentenceEmbedder(name, settings)


def open_transcriber(name: str, settings: ModelSettings) -> Model:
    """Open a local model that writes down what is said in a clip."""
    require_extra("local", "--transcribe")
    from folkways.models.local.transcription import Transcriber

    return Transcriber(name, settings)


def open_picture_embedder(name: str, settings: ModelSettings) -> Model:
    """Open a local model that embeds pictures and texts in one space."""
    require_extra("local", "Comparing pictures by meaning")
    from folkways.models.local.embedding import PictureEmbedder

    return PictureEmbedder(name, settings)


def open_generator(spec: str, settings: ModelSettings) -> Model:
    """Open a model that draws pictures: a diffusers pipeline or OpenAI's images API."""
    provider, _, name = spec.partition("/")
    if provider in ("diffusers", "hf") and name:
        require_extra("draw", spec)
        from folkways.models.local.drawing import Diffuser

        return Diffuser(name, settings)
    if provider in ("openai", "azure") and name:
        from folkways.models.served.openai_images import OpenAIImages

        return OpenAIImages(provider, name, settings)
    raise InputError(f"Unknown --generator '{spec}'. Use emoji, diffusers/NAME or openai/NAME.")
