"""Places for agents to work in: workspaces of clones, git worktrees, and what has changed in them."""
