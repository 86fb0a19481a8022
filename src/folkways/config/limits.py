"""The largest numbers that options take. Each lies well above what anyone needs."""

MAX_COUNT = 1_000_000_000
"""For a count that only caps something else, and so costs nothing when it is large."""
MAX_TOKENS = 10_000_000
THINKING_TOKENS = {"off": 0, "low": 4096, "medium": 8192, "high": 16_384}
"""What a default token limit grows by, at each level of --thinking."""
MAX_TEMPERATURE = 100
MAX_SIDE = 1_000_000
MAX_BATCH_SIZE = 100_000
MAX_TIMEOUT_SECONDS = 1_000_000
MAX_AMOUNT = 1_000_000_000_000
"""For a price or a cost, which may be in any currency."""
MAX_SIMILARITY = 100
"""A similarity lies between -1 and 1. A threshold beyond that lets all pass, or none."""
SMALLEST_DIFFERENCE = 0.0001
