"""Terminal emulation, input encoding and PTYs. Knows nothing of agents."""
