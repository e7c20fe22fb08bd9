"""A plugin that works from the model, and so solves every problem."""

from queenslab import Answer, Option, Solver, Status


class ExactCover(Solver):
    """Knuth's Algorithm X on Python sets."""

    options = (Option("pick", "smallest", "the group to branch on", ("smallest", "first")),)

    def solve(self, task):
        model = task.model
        groups = [(set(literals), exact) for literals, exact in model.groups]
        branches = 0

        def covers(live, uncovered, chosen):
            nonlocal branches
            if not task.seconds_left:
                raise TimeoutError
            if not uncovered:
                yield task.solution(model.values[sorted(chosen)])
                return
            candidates = [group & live for group in uncovered]
            smallest = self.settings["pick"] == "smallest"
            for literal in sorted(min(candidates, key=len) if smallest else candidates[0]):
                branches += 1
                yield from covers(
                    live.difference(*(group for group, _ in groups if literal in group)),
                    [group for group in uncovered if literal not in group],
                    [*chosen, literal],
                )

        task.start_search()
        found = covers(set(range(len(model.values))), [g for g, exact in groups if exact], [])
        try:
            first = next(found, None)
            if first is None:
                return Answer(Status.UNSOLVABLE, branches=branches)
            count = 1 + sum(1 for _ in found) if task.counting else None
        except TimeoutError:
            return Answer(Status.TIMEOUT, branches=branches)
        return Answer(Status.SOLVABLE, first, count, branches)
