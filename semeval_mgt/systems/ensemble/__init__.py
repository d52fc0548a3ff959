"""Our own detector: frozen small models and a small trained head."""
