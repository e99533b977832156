"""Learning from samples: DL(n) of sections 3.2 and 4, and estimators that go beyond it."""
