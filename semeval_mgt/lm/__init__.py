"""Text in, token statistics out: batching, the tuned forward pass and the cache."""
