"""Checking solvers against each other and against exhaustive search.

`check` draws instances from the `mix`, and makes `cases` of them with the solvers and the `oracle`.
The `judge` turns those into `findings`, whose faults go to `shrink`. It ends with a `summary`.
"""
