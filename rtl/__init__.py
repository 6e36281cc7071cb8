"""The hardware multipliers: their sources, benches and measurements."""
