"""Icons, the style sheet and translations."""
