"""From a study's runs to its statistics, charts and report.

contender  one solver with one version and one set of options, under a name of its own
family     instances that may be pooled: one problem, one generator (or files), one mode, one
           version of its plugins, and at most two parameters that vary
result     what a contender made of one instance, with its repeats folded into one
measure    what contenders are compared by: a clock, or a count in one unit
cost       a run's value of the measure; one that crashed or gave up has none
view       a family's findings by one measure
cell       the instances of a family with the same parameters
"""
