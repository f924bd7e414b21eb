"""The picker and the reader of past conversations. Loaded only when one is opened."""
