"""Works out and draws what changed between two texts."""
