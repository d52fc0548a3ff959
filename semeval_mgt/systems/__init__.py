"""The detectors, their decision rules, and saving and loading both."""
