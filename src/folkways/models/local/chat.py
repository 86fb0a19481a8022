"""Any image-text-to-text model of transformers, or a text-only one, in batches."""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import transformers

from folkways.core.errors import MediaError, ModelError
from folkways.core.reply import Finish, Reply
from folkways.core.request import Clip, Request
from folkways.models.base import ModelSettings
from folkways.models.local import soundness
from folkways.models.local.few_rows import put_weights_first
from folkways.models.local.hardware import is_amd
from folkways.models.local.inputs import Inputs
from folkways.models.local.likelihood import loglikelihood
from folkways.models.local.prefixes import can_share
from folkways.models.local.pretrained import GPU_WIDTH, PretrainedModel
from folkways.models.local.sampling import SeededSampling
from folkways.models.local.sharing import continue_groups
from folkways.models.local.tiling import limit_processor

# On a CPU. A batch is what a kill can lose, so its pictures are bounded by their tokens.
_PLAIN_ROWS = 4
_SHARED_ROWS = 128
_PROMPT_TOKENS = 3072


class LocalModel(PretrainedModel):
    """A chat model run by transformers, on the prefix-sharing path where it can take that."""

    scores_choices = True
    takes_prefill = True

    def __init__(self, location: str, settings: ModelSettings) -> None:
        super().__init__(location, settings, _PLAIN_ROWS)
        self.plan_batches(self.device.type == "cpu")

    def plan_batches(self, is_cpu: bool) -> None:
        """Set the first batches' size, for a CPU or for another device."""
        self.width = 1 if is_cpu else GPU_WIDTH
        self.groups_at_once = 2
        rows = _SHARED_ROWS if self.shares_prefixes else _PLAIN_ROWS
        self.batch_size = self.settings.batch_size or rows * self.width

    @cached_property
    def config(self) -> Any:
        with self.loading():
            return self.from_pretrained(transformers.AutoConfig)

    @property
    def shares_prefixes(self) -> bool:
        return self.settings.shares_prefixes and not self.is_spread and self._can_share

    @cached_property
    def _can_share(self) -> bool:
        return can_share(self.config)

    def execution(self) -> dict[str, Any]:
        return {"path": "prefix_sharing" if self.shares_prefixes else "plain"}

    def identity(self) -> dict[str, Any]:
        thinking = {"thinking": self.settings.thinking} if self.settings.thinking else {}
        return super().identity() | thinking

    def doubts(self, request: Request, reply: Reply) -> bool:
        return soundness.may_be_unsound(request, reply, self.config)

    def group_of(self, request: Request) -> Hashable:
        is_shared = self.shares_prefixes and request.media
        return (request.system, request.start) if is_shared else None

    def fit_batches(self, replies: Sequence[Reply]) -> None:
        """Take as many pictures at once as the last prompts' length allows."""
        if longest := max(reply.input_tokens or 0 for reply in replies):
            self.groups_at_once = max(1, _PROMPT_TOKENS * self.width // longest)

    def load(self) -> None:
        config = self.config
        own_code = getattr(config, "auto_map", None) or {}
        sees = (
            type(config) in transformers.MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING
            or "AutoModelForImageTextToText" in own_code
        )
        if sees:
            self._processor = self.from_pretrained(transformers.AutoProcessor)
            self._tokenizer = self._processor.tokenizer
            if self.settings.max_side:
                limit_processor(self._processor.image_processor, self.settings.max_side)
            network = self.load_network(transformers.AutoModelForImageTextToText)
        else:
            self._processor = self._tokenizer = self.from_pretrained(transformers.AutoTokenizer)
            network = self.load_network(transformers.AutoModelForCausalLM)
        if not self._processor.chat_template:
            raise ModelError(f"{self.name} has no chat template. Use an instruction-tuned model.")
        if (self.device.type, self.dtype) == ("cpu", "float32") and is_amd():
            put_weights_first(network)
        self._prepare_tokens(network)
        self.inputs = Inputs(self.name, self._processor, self._tokenizer, self.settings.thinking)
        self.network = network

    def _prepare_tokens(self, network: Any) -> None:
        tokenizer = self._tokenizer
        shipped = network.generation_config
        # A decoder continues from the last position, so padding must come first.
        tokenizer.padding_side = "right" if network.config.is_encoder_decoder else "left"
        tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token
        ends = shipped.eos_token_id
        if not isinstance(ends, list):
            ends = [ends]
        self.ends = {token for token in (*ends, tokenizer.eos_token_id) if token is not None}
        # Drop the sampling settings that the model ships with: the run records all that it uses.
        network.generation_config = transformers.GenerationConfig(
            do_sample=False,
            eos_token_id=sorted(self.ends),
            pad_token_id=tokenizer.pad_token_id,
            bos_token_id=shipped.bos_token_id,
            decoder_start_token_id=shipped.decoder_start_token_id,
        )

    def run_batch(self, requests: Sequence[Request]) -> list[Reply]:
        if any(request.prefill for request in requests):
            self._require_open_reply()
        shared: dict[Hashable, list[int]] = {}
        for at, request in enumerate(requests):
            if not request.choices and (group := self.group_of(request)):
                shared.setdefault(group, []).append(at)
        replies = self._run_shared(requests, list(shared.values()))
        others = [at for at in range(len(requests)) if at not in replies]
        size = min(self.batch_size, self.settings.batch_size or _PLAIN_ROWS * self.width)
        for start in range(0, len(others), size):
            batch = {at: requests[at] for at in others[start : start + size]}
            replies |= self._run_plain(batch)
        self.fit_batches(list(replies.values()))
        return [replace(replies[at], version=soundness.VERSION) for at in range(len(requests))]

    def _require_open_reply(self) -> None:
        """Raise where the end of the prompt is not the start of the reply."""
        if self.inputs.opened_thinking:
            raise ModelError(
                f"{self.name} thinks before it answers, so its reply cannot be started for it. "
                "Pass --thinking off, or --answer-mode generate."
            )
        if self.network.config.is_encoder_decoder:
            raise ModelError(
                f"{self.name} has a separate decoder, so its reply cannot be started for it. "
                "Pass --answer-mode generate."
            )

    def _run_shared(self, requests: Sequence[Request], groups: list[list[int]]) -> dict[int, Reply]:
        """Answer groups of requests, given by index, with one prefill for each group."""
        asked = [[requests[at] for at in group] for group in groups]
        results = continue_groups(asked, self.inputs, self.network, self.ends, self.batch_size)
        replies: dict[int, Reply] = {}
        for group, result in zip(groups, results, strict=True):
            if isinstance(result, MediaError):
                replies |= dict.fromkeys(group, Reply.failed(str(result)))
                continue
            for at, continuation in zip(group, result, strict=True):
                replies[at] = self._reply(continuation.tokens, continuation.prompt_length)
        return replies

    def _run_plain(self, requests: dict[int, Request]) -> dict[int, Reply]:
        """Answer requests by `generate`, split so that a batch's rows have the same media."""
        groups: dict[object, list[int]] = {}
        for at, request in requests.items():
            # A clip is a batch of frames already, and choices are scored without padding.
            is_alone = request.choices or any(isinstance(part, Clip) for part in request.media)
            kind = (bool(request.media), request.decoding.max_tokens)
            groups.setdefault(at if is_alone else kind, []).append(at)
        replies: dict[int, Reply] = {}
        for group in groups.values():
            batch = [requests[at] for at in group]
            answers = [self._choose(batch[0])] if batch[0].choices else self._continue(batch)
            replies |= zip(group, answers, strict=True)
        return replies

    def _choose(self, request: Request) -> Reply:
        """Reply with the likeliest of a request's choices."""
        [prompt], media = self.inputs.prompts([request])
        if self.inputs.opened_thinking:
            raise ModelError(
                f"{self.name} thinks before it answers, so a label's likelihood means nothing. "
                "Pass --thinking off, or --answer-mode generate."
            )
        inputs = self.inputs.tensors([prompt], media, self.network)
        gap = "" if prompt[-1].isspace() else " "
        tokens = [
            self._tokenizer.encode(gap + c, add_special_tokens=False) for c in request.choices
        ]
        length = inputs["input_ids"].shape[1]
        soundness.require_room(length + max(map(len, tokens)) - 1, self.config)
        totals = loglikelihood(self.network, inputs, tokens)
        logprobs = dict(zip(request.choices, totals, strict=True))
        best = max(logprobs, key=logprobs.__getitem__)
        return Reply(best, Finish.STOP, length, 0, logprobs=logprobs)

    def _continue(self, requests: Sequence[Request]) -> list[Reply]:
        prompts, media = self.inputs.prompts(requests)
        inputs = self.inputs.tensors(prompts, media, self.network)
        soundness.require_room(inputs["input_ids"].shape[1], self.config)
        sampling = SeededSampling([request.decoding for request in requests])
        tokens = self.network.generate(  # (batch, prompt + new)
            **inputs,
            max_new_tokens=requests[0].decoding.max_tokens,
            logits_processor=transformers.LogitsProcessorList([sampling]),
        )
        start = 1 if self.network.config.is_encoder_decoder else inputs["input_ids"].shape[1]
        lengths = inputs["attention_mask"].sum(dim=1).tolist()
        generated = tokens[:, start:].tolist()
        return [self._reply(row, length) for row, length in zip(generated, lengths, strict=True)]

    def _reply(self, tokens: list[int], prompt_length: int) -> Reply:
        room = soundness.context_length(self.config) - prompt_length
        tokens = tokens[: int(min(room, len(tokens)))]
        end = next((at for at, token in enumerate(tokens) if token in self.ends), None)
        # Reasoning tags stay even where they are special tokens: the reader needs them.
        text = self.inputs.controls.sub("", self._tokenizer.decode(tokens[:end])).strip()
        if end is None:
            # Without its opening tag, unfinished thinking would be read as an answer.
            text = self.inputs.opened_thinking + text
            return Reply(text, Finish.LENGTH, prompt_length, len(tokens))
        return Reply(text, Finish.STOP, prompt_length, end + 1)
