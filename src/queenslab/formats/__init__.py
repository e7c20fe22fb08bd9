"""Instance files: finding them, the table of formats, and the parsers that problems share."""
