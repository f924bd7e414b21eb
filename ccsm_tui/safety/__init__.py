"""Keeping conversations: ccsm's own copies, recovery, strays, relocation and purging.

These work on files and may be slow. The server's features decide when, and run them off its loop.
"""
