"""Links of the second release, commit 5d8166d, which between them use the keys that it added."""

LINKS = [
    "/?domain=tiger&step=drag",
    "/track?domain=paint&walk=9&walk_seed=3&time=4&play=2&tabs=Geometry",
    "/learn?domain=tiger&samples=300&seed=2&cutoff=noise&estimator=inverse&certainty=0.9",
    "/data?log=geyser&seed=1&rank=2&reset=no&start=20",
    "/sample?domain=tiger&steps=100&episodes=3&seed=1&rank=2&follow=2&start=10",
    "/act?domain=tiger&discount=0.75&psr=reward&episode=2&time=3",
    "/act?domain=tiger&discount=0.75&show=values&psr=learned&samples=300&estimator=inverse",
    "/check?domain=tiger&tests=listen+hear-left;listen+hear-right&histories=-;listen+hear-left",
    "/check?domain=float-reset&work=transposed&history=float+0+reset+1&frame=1",
    "/check?domain=tiger&work=joint&tolerance=0.01&cell=1,0",
    "/check?domain=tiger&work=sampled&counts=1000",
    "/io-oom?actions=a+b",
    "/your-turn?domain=tiger&task=update&seed=2&hints=1",
]

SLOW_LINKS = [
    "/sample-curve?domain=tiger&most=3000&seed=1",
    "/act?domain=tiger&discount=0.75&show=samples&estimator=inverse",
    "/figure-2?domain=tiger&estimator=inverse&seed=1",
    "/table-1?seed=1",
]

LESSONS = {
    "predictions": 10,
    "rank": 9,
    "discovery": 9,
    "weights": 8,
    "failure": 9,
    "samples": 10,
    "geyser": 8,
    "rewards": 6,
    "lecture": 16,
}
"""The released lessons, with the number of cards that a link could name."""
