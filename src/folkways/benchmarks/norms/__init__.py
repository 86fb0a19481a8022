"""Norms in contrastive picture pairs, after NormViz."""

from folkways.benchmarks.norms.task import Norms
from folkways.tasks.benchmark import Benchmark

BENCHMARK = Benchmark(
    Norms,
    recipe=f"{__name__}.recipe:RECIPE",
    form=f"{__name__}.form:PairForm",
    training_target=f"{__name__}.training:TARGET",
    training_recipe=f"{__name__}.training_set:RECIPE",
)
