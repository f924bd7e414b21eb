"""What the server does for agents themselves: knowing who calls, answering hooks and tools, and passing messages."""
