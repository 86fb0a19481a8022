"""Multiple-choice questions, in the form that most cultural benchmarks have."""

from folkways.benchmarks.choice.task import Choice
from folkways.tasks.benchmark import Benchmark

BENCHMARK = Benchmark(
    Choice, form=f"{__name__}.form:ChoiceForm", training_target=f"{__name__}.training:TARGET"
)
