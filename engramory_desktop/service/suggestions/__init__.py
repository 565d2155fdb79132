"""Works out the suggestions for all stores, and carries them out."""
