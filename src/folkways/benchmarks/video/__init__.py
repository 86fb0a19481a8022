"""Norms and evidence in clips, after VideoNorms."""

from folkways.benchmarks.video.task import Video
from folkways.tasks.benchmark import Benchmark

BENCHMARK = Benchmark(
    Video,
    recipe=f"{__name__}.recipe:RECIPE",
    form=f"{__name__}.form:ClipForm",
    training_target=f"{__name__}.training:TARGET",
)
