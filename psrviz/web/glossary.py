"""The terms that the player explains wherever a caption first uses them."""

GLOSSARY = {
    "history": "All the actions taken and the observations seen so far. ∅ is the empty one.",
    "test": "A possible future: if you take these actions, do these observations follow?",
    "prediction vector": "The probabilities of the core tests, given the history: a PSR's state.",
    "core": "A few tests, and as many histories, whose columns and rows of Z span all the others.",
    "belief": "A POMDP's state: the probability of each hidden state, given the history.",
    "rank": "How many rows, or columns, of a matrix are independent of each other.",
    "singular value": "How much of a matrix lies along one independent direction.",
    "cutoff": "Singular values at or below it are taken for 0, and do not count toward the rank.",
    "dimension": "The rank of the whole, infinite matrix Z: how many core tests a PSR needs.",
    "witness": "A shortest sequence whose probability the PSR gets wrong.",
    "PSR": "Predictive state representation: a model whose state is a vector of predictions.",
    "AD": "Analytical discovery: grow a part of Z until its rank stops growing.",
}
