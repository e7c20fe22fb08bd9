"""The words of a report: conclusions in sentences, and tables made readable."""
