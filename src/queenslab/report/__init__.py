"""From a study's runs to its statistics, charts and report.

contender  one solver with one version and one set of options, under a name of its own
family     instances that may be pooled: one problem, one generator (or files), one mode, one
           version of its plugins, and at most two parameters that vary
result     what a contender made of one instance, with its repeats folded into one
cost       a run's seconds, up to the time limit; one that crashed or gave up has none
cell       the instances of a family with the same parameters
"""
