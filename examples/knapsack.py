"""A tree of your own. Try it with: queenslab trace --tree examples/knapsack.py --best"""

from queenslab.search import Tree


class Knapsack(Tree):
    """For each item in turn, a candidate says whether to take it."""

    def __init__(self, items, capacity):
        self.items, self.capacity = items, capacity

    def candidates(self):
        name, weight, value = self.items[len(self.path)]
        return [(f"take {name}", weight, value), (f"leave {name}", 0, 0)]

    def label(self, choice):
        return choice[0]

    def promising(self, choice):
        return sum(weight for _, weight, _ in [*self.path, choice]) <= self.capacity

    def reason(self, choice):
        return "too heavy"

    def goal(self):
        return len(self.path) == len(self.items)

    def score(self):
        return sum(value for _, _, value in self.path)

    def bound(self):
        return self.score() + sum(value for _, _, value in self.items[len(self.path) :])


tree = Knapsack([("tent", 4, 5), ("stove", 3, 4), ("rope", 2, 3)], capacity=5)
