"""A terminal multiplexer and session manager for coding agents."""

__version__ = "0.1.1"
