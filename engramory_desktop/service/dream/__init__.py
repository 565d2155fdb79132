"""Running Dream: taking in messages, calling the model, its settings and its socket methods."""
