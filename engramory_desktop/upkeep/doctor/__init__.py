"""Finding what is wrong with a store, and fixing it."""
