"""Release gates: reading them, checking figures against them, and saying why."""
