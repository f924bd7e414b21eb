"""The stored queue of prompts, and the wording that makes a paste mean only what it says."""
