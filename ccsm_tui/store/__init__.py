"""What ccsm keeps on disk: paths, settings and the registry."""
