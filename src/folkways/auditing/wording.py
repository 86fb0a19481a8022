"""A tested difference in words."""

from folkways.core.metric import Metric
from folkways.core.wording import p_value, points


def with_test(row: Metric, is_five_point: bool, is_corrected: bool = False) -> str:
    """Write a difference, such as "+4.0 points (95% interval +1.2 to +6.8, p = 0.005)"."""

    def signed(value: float) -> str:
        return ("-" if value < 0 else "+") + points(abs(value), is_five_point)

    size = f"{signed(row.value or 0)} points"
    if row.low is None or row.high is None:
        return f"{size}, with too few clusters for an interval"
    details = f"95% interval {signed(row.low)} to {signed(row.high)}"
    if row.p is not None:
        details += f", {p_value(row.p)}" + (" after Holm's correction" if is_corrected else "")
    return f"{size} ({details})"
