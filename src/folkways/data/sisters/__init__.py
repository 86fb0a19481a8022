"""The field's other benchmarks, in the layouts that they are published in."""
