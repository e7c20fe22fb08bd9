"""The numbers of a report: runs grouped into families, and their statistics."""
