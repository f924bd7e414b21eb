"""What keeps an agent's context: snapshots, branches, trims, summaries, checkpoints, guards and memory."""
