"""What makes a spreadsheet run a cell. Writers guard it, and readers take the guard off."""

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "'")
