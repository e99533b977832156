"""Links of the first release, each with the heading of the view that it names."""

LINKS = {
    "/?domain=cheese&iteration=2": "Iteration 2 of 4",
    "/?domain=shuttle&extend=back&iteration=2&step=select": "Iteration 2 of 4",
    "/?domain=network&tolerance=0.01&select=pivoted&iteration=1&step=singular": "Iteration 1 of 2",
    "/?domain=cycle-5&repair=1&iteration=3&step=extend": "Iteration 3 of 4",
    "/?domain=tiger&iteration=1&cell=1,0&tabs=Why": "Iteration 1 of 2",
    "/?domain=bridge-repair&iteration=2&zoom=0,8,0,8&cell=1,1": "Iteration 2 of 2",
    "/?domain=cheese&iteration=2&tabs=Core+only,Graph,Factors": "Iteration 2 of 4",
    "/?domain=cheese&iteration=2&step=compare&tabs=Possible+tests,Condition": "Iteration 2 of 4",
    "/?domain=cheese&iteration=1&tabs=Matrix+Z,Singular+values,Rank,Cell,Map": "Iteration 1 of 4",
    "/track?domain=cheese&walk=20&time=12": "Step 12 of 20",
    "/track?domain=tiger&history=listen+hear-left&test=Lhl&tabs=Updates,Difference": "Step 1 of 1",
    "/track?domain=4x3&walk=30&seed=7&time=9&tabs=Parameters,About": "Step 9 of 30",
    "/track?domain=4x3&walk=3&tabs=Over+time,Next+observation,Map,Graph": "Step 3 of 3",
    "/track?domain=tiger&psr=own&tests=listen+hear-left;listen+hear-right&walk=4": "Step 4 of 4",
    "/track?domain=tiger&psr=learned&estimator=inverse&samples=300&walk=4": "Step 4 of 4",
    "/learn?domain=network&estimator=inverse&iteration=1&step=fill&tabs=Trials": "Iteration 1 of 2",
    "/learn?domain=tiger&estimator=inverse&iteration=1&tabs=Truth,Error": "Iteration 1 of 2",
    "/learn?domain=tiger&known_core=1&estimator=inverse&frame=2": "Known core",
    "/compare?domain=shuttle&extend_b=front&select_b=pivoted&tolerance_b=0.1&iteration=2": (
        "Iteration 2 of 5"
    ),
    "/core?domain=tiger&tests=listen+hear-left&histories=-;listen+hear-left&frame=1": "1 of 2",
    "/edit?domain=paint": "The last good model",
    "/matrix?domain=float-reset&length=2": "Every prediction",
    "/factors?domain=paint&frame=1": "rank 2",
    "/markov?domain=float-reset&order=3&frame=1": "n = 1",
    "/linear?domain=float-reset&drop=2&test=float+0+reset+1&frame=0": "Factor 1 of 2",
    "/orbit?seed=2&frame=9": "Step 9 of 60",
    "/nonlinear?domain=rotate-register-3&frame=3": "Step 3 of 40",
    "/oom?domain=float-reset&action=reset&frame=4": "Step 4 of 40",
    "/io-oom?actions=a": "No IO-OOM on these actions",
    "/your-turn?domain=float-reset&task=rank&answer=3&hints=1": "Your turn",
}

LESSONS = {"predictions": 9, "rank": 8, "discovery": 9, "failure": 8, "samples": 9}
"""The released lessons, with the number of cards that a link could name."""
