"""What clients and the server say to each other: one JSON object a line.

A request is `{"op": NAME, "id": N, ...}` and is answered by `{"id": N, "ok": VALUE}` or `{"id": N, "error":
TEXT}`. Without an id there is no answer. An event, `{"op": NAME, ...}`, goes from the server to a window.
"""

# Raised whenever a message changes in a way that the other side would misread.
PROTOCOL_VERSION = 1
LONGEST_MESSAGE = 128 << 20
