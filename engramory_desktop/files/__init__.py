"""Reading and replacing files without being trapped by what stands at a path."""
