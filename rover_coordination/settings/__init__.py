"""Every setting, declared once, and how it is read from text."""
