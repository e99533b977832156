"""An HMM with more states than it needs, and its smaller PSR. It writes fitted_hmm.html."""

import numpy as np
from hmmlearn.hmm import CategoricalHMM

import psrviz

weather = CategoricalHMM(2, n_features=3)
weather.startprob_ = np.array([0.5, 0.5])
weather.transmat_ = np.array([[0.95, 0.05], [0.1, 0.9]])
weather.emissionprob_ = np.array([[0.8, 0.15, 0.05], [0.1, 0.3, 0.6]])
days, _ = weather.sample(2000, random_state=0)

fitted = CategoricalHMM(4, n_iter=50, random_state=0).fit(days)
names = ["sun", "cloud", "rain"]
hmm = psrviz.from_hmm(fitted.startprob_, fitted.transmat_, fitted.emissionprob_, observations=names)
print(f"Log-likelihood: {fitted.score(days):.2f} by hmmlearn, and", end=" ")
print(f"{hmm.log_likelihood([[names[day] for day in days[:, 0]]]):.2f} by psrviz.")

# The spectrum shows how little the last states add. A higher cutoff leaves them out.
run = psrviz.discover(hmm, tolerance=0.05)
print(f"{len(hmm.states)} states, of which a cutoff of 5% keeps {run.ranks[-1]} tests.")
psrviz.show(run).save("fitted_hmm.html")
