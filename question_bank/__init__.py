"""The built-in kinds: `<topic>/<kind>.py` draws a question and `<kind>.md` words it."""
