"""The server's side of history: which folders to scan, and the workers that do all the reading."""
