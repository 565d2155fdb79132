"""Builds what an agent is given of its memory: the indexes, the rules, the calendar and search queries."""
