"""The smallest domain, and then the most central: -s classic:order=examples/middle.py"""


def choose(search):
    return min(search.domains, key=lambda v: (len(search.domains[v]), abs(2 * v - search.size)))
