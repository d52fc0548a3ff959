"""The fine-tuning run and its recipes. It knows no particular system."""
