"""The kinds of constraint, a module for each: how it is stated, checked, folded and decomposed.

choice   a variable and a value
span     the least and the greatest of some values
given    a variable that is made with one value. Folding removes it
helper   a variable that does not tell two solutions apart
hidden   a variable that decomposing adds. The others determine it, so counts are kept
wide     of a variable: its values are a range that is too long to list

To add a kind, write its module and give `builder.Builder` a line for it.
"""
