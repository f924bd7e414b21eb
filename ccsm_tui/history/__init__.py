"""The index of every conversation on the machine. Whatever reads it or a transcript runs in a worker process."""
