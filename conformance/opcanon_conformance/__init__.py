"""The conformance suite: cases, comparison, runners and the recorder."""
