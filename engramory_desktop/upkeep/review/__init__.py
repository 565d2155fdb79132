"""Turns recorded changes into facts that a person can keep or take back one at a time."""
