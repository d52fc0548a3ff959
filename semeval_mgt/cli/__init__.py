"""One thin file per command. Each imports its workflow only when it runs."""
