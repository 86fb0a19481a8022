"""Intervals, slices, gaps, tests, power and agreement."""
