"""What the server's context features share."""
