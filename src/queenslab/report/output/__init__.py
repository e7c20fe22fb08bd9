"""A report as it is delivered: the page, files for a paper, and the terminal summary."""
