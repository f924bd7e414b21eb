"""All that differs between the agent CLIs.

Each CLI has a package with a module for each concern. A concern's interface and its table of CLIs are in the
module of the same name here, so that a process imports only the concerns that it needs.
"""
