"""The solvers that ship with queenslab. The framework finds them through entry points."""
