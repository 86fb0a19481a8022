"""Tables, hub data sets, other tools' logs, countries, pictures and clips."""
