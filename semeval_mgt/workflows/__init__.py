"""The Python API: each command is one call in here."""
