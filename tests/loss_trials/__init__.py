"""Generated harms and harmless tidy-ups, by which the loss alerts are measured."""
