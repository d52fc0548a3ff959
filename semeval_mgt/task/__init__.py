"""The shared task: its subtasks, and reading, writing and finding its files."""
