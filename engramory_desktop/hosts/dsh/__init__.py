"""Everything that is particular to DeepSeek Harness (dsh)."""
