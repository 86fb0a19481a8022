"""The function that tunes a model: `train`."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

from folkways.api.documentation import command
from folkways.api.types import Pairs, StrPath, Table
from folkways.config.making import TRAINING_TASK
from folkways.config.training import TrainConfig
from folkways.core.errors import InputError
from folkways.models.extras import require_extra
from folkways.storage.training_record import Trained


@command(TrainConfig)
def train(
    data: Table,
    *,
    model: str | None = None,
    out: StrPath | None = None,
    merge: StrPath | None = None,
    export: StrPath | None = None,
    overwrite: bool = False,
    task: str = TRAINING_TASK,
    exclude: Table | Sequence[Table] = (),
    epochs: float = 1.0,
    steps: int | None = None,
    learning_rate: float = 2e-4,
    rank: int = 16,
    validation: float = 0.1,
    save_every: int = 50,
    with_explanations: bool = False,
    shuffle_labels: bool = False,
    embedder: str | None = None,
    prompts: StrPath | None = None,
    system: StrPath | None = None,
    limit: int | None = None,
    seed: int = 0,
    max_side: int | None = None,
    frames: int | None = None,
    option_labels: Literal["letters", "numbers"] | None = None,
    country: str | None = None,
    language: str | None = None,
    index_from: int | None = None,
    column: Pairs = (),
    label: Pairs = (),
    sheet: str | None = None,
    encoding: str | None = None,
    split: str | None = None,
    media_root: StrPath | None = None,
    skip_missing: bool = False,
    allow_urls: bool = False,
    batch_size: int | None = None,
    micro_batch_size: int | None = None,
    trainer_options: str | Mapping[str, Any] | None = None,
    device: str | None = None,
    dtype: str | None = None,
    trust_remote_code: bool = False,
) -> Trained | Path:
    """Teach a local model the right answers of a data set, with LoRA.

    Repeat the same command to go on from the last checkpoint.
    """
    config = TrainConfig.of(
        data=data,
        model=model,
        out=out,
        merge=merge,
        export=export,
        overwrite=overwrite,
        task=task,
        exclude=exclude,
        epochs=epochs,
        steps=steps,
        learning_rate=learning_rate,
        rank=rank,
        validation=validation,
        save_every=save_every,
        with_explanations=with_explanations,
        shuffle_labels=shuffle_labels,
        embedder=embedder,
        prompts=prompts,
        system=system,
        limit=limit,
        seed=seed,
        max_side=max_side,
        frames=frames,
        option_labels=option_labels,
        country=country,
        language=language,
        index_from=index_from,
        column=column,
        label=label,
        sheet=sheet,
        encoding=encoding,
        split=split,
        media_root=media_root,
        skip_missing=skip_missing,
        allow_urls=allow_urls,
        batch_size=batch_size,
        micro_batch_size=micro_batch_size,
        trainer_options=trainer_options,
        device=device,
        dtype=dtype,
        trust_remote_code=trust_remote_code,
    )
    if config.export:
        from folkways.training.chats import export_examples

        return export_examples(config, config.export)
    if model is None or config.out is None:
        raise InputError("Name --model and --out, or --export FILE.jsonl for the chats alone.")
    if not model.startswith("hf/"):
        raise InputError(f"Only a local model can be trained, such as hf/ORG/NAME, not '{model}'.")
    require_extra("train", "Training")
    from folkways.training.run import train_model

    return train_model(config, model, config.out)
