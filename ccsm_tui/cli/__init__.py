"""The `ccsm` command: parse, send a request, print. A command imports only what it needs."""
