"""Ollama, which cuts a prompt that is longer than its context and does not say so."""

from collections.abc import Sequence
from dataclasses import replace

from folkways.core.reply import Finish, Reply, token_count
from folkways.core.request import Request
from folkways.models.served.openai_protocol import OpenAIModel

_SHORTEST_CUT = 1000
_ROUND_SIZES = (500, 512)
_SLACK = 8
_PADDING = " more" * 4 * _SLACK


class OllamaModel(OpenAIModel):
    """A model on Ollama. Its reply to a prompt that was cut is an error."""

    def generate(self, requests: Sequence[Request]) -> list[Reply]:
        request = requests[0]
        reply = super().generate([request])[0]
        if _may_be_cut(reply) and self._is_cut(request, reply):
            reason = (
                f"Ollama cut the prompt to {reply.input_tokens} tokens. Start it with a larger "
                "OLLAMA_CONTEXT_LENGTH, or lower --frames or --max-side"
            )
            return [replace(reply, text="", finish=Finish.ERROR, reason=reason)]
        return [reply]

    def doubts(self, request: Request, reply: Reply) -> bool:
        return reply.version is None and _may_be_cut(reply)

    def _is_cut(self, request: Request, reply: Reply) -> bool:
        """Whether more words leave the count as it is. A picture's tokens cannot be foreseen."""
        decoding = replace(request.decoding, max_tokens=1)
        longer = replace(request, parts=(*request.parts, _PADDING), decoding=decoding)
        counted = token_count(super().generate([longer])[0].input_tokens) or 0
        return abs(counted - (reply.input_tokens or 0)) <= _SLACK


def _may_be_cut(reply: Reply) -> bool:
    """A prompt is cut to about the context or half of it, and a context has a round size."""
    tokens = token_count(reply.input_tokens) or 0
    is_round = any((tokens + _SLACK) % size <= 2 * _SLACK for size in _ROUND_SIZES)
    return is_round and tokens >= _SHORTEST_CUT
