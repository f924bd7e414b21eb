"""The per-user server: it owns the PTYs, the screens and the registry."""
