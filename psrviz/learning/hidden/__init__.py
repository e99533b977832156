"""Models with hidden states, which are fitted by maximum likelihood and then converted to PSRs.

There are two kinds of data. A log is fitted with a POMDP's tables (`model`, `training`, `search`,
`ties`). The counts of a simulator with reset are fitted with one probability for each arc (`tree`,
`arcs`). Both use expectation maximisation (EM) first, and then L-BFGS (`likelihood`).

A *pass* is one run of the forward–backward algorithm over the data. Budgets are counted in passes
and not in seconds, so that a seed fixes the result on any machine.
"""
