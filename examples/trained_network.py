"""Train a tiny recurrent network on Mess3, and ask what state it keeps.

It writes the discovery as trained_network.html, and the two fractals as fractals.html.
"""

import numpy as np

import psrviz

SYMBOLS, UNITS = 3, 16
UPDATES, BATCH, LENGTH = 2000, 128, 20
rng = np.random.default_rng(0)
Weights = dict[str, np.ndarray]


def mess3_symbols() -> np.ndarray:
    """[time, walk]. The state stays with probability 0.9, and shows its own symbol with 0.85."""
    moves = rng.choice(3, (LENGTH, BATCH), p=[0.9, 0.05, 0.05])
    slips = rng.choice(3, (LENGTH, BATCH), p=[0.85, 0.075, 0.075])
    return (rng.integers(3, size=BATCH) + moves.cumsum(axis=0) + slips) % 3


def forward(w: Weights, symbols: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The hidden units and the next symbol's probabilities, at the start and after each symbol."""
    hidden = np.zeros((len(symbols) + 1, symbols.shape[1], UNITS))
    for t, seen in enumerate(symbols):
        hidden[t + 1] = np.tanh(hidden[t] @ w["recurrent"] + w["input"][seen])
    odds = np.exp(hidden @ w["output"])
    return hidden, odds / odds.sum(axis=2, keepdims=True)


def gradient(w: Weights, symbols: np.ndarray) -> Weights:
    """Of the log-loss, by backpropagation through time."""
    hidden, predicted = forward(w, symbols[:-1])
    one_hot = np.eye(SYMBOLS)[symbols]
    errors, before_tanh = predicted - one_hot, np.zeros_like(hidden)
    from_later = 0
    for t in range(LENGTH - 1, 0, -1):
        before_tanh[t] = (errors[t] @ w["output"].T + from_later) * (1 - hidden[t] ** 2)
        from_later = before_tanh[t] @ w["recurrent"].T
    over_steps = (0, 1), (0, 1)
    return {
        "input": np.tensordot(one_hot[:-1], before_tanh[1:], over_steps),
        "recurrent": np.tensordot(hidden[:-1], before_tanh[1:], over_steps),
        "output": np.tensordot(hidden, errors, over_steps),
    }


def trained() -> Weights:
    """By RMSprop, at a rate that falls to 0."""
    shapes = {"input": (SYMBOLS, UNITS), "recurrent": (UNITS, UNITS), "output": (UNITS, SYMBOLS)}
    w = {name: rng.normal(0, 0.2, shape) for name, shape in shapes.items()}
    squares: Weights = {}
    for rate in np.linspace(0.01, 0, UPDATES):
        for name, slope in gradient(w, mess3_symbols()).items():
            squares[name] = 0.99 * squares.get(name, slope**2) + 0.01 * slope**2
            w[name] -= rate * slope / np.sqrt(squares[name] + 1e-12)
    return w


weights = trained()


def predict(history: tuple[str, ...]) -> np.ndarray:
    symbols = np.array([int(symbol) for symbol in history], int)
    return forward(weights, symbols[:, None])[1][-1, 0]


network = psrviz.from_function(predict, ["0", "1", "2"], name="the network")
run = psrviz.discover(network)
print(run.verdict)
print(psrviz.check("mess3", network).message)
psrviz.show(run).save("trained_network.html")
psrviz.plot_geometry("mess3", run.psr).write_html("fractals.html")
