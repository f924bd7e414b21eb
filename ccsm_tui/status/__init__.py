"""What a running program is doing, judged from its own reports, its transcript and its screen."""
