"""The papers, transcribed with dense matrices and nothing from the package."""

import numpy as np
from scipy import sparse


def random_graph(rng, size, decades=1.0, connected=False):
    """Weighted, with a hub, self-loops and (unless connected) several components and isolated nodes."""
    weights = np.zeros((size, size))
    reach = size if connected else size - 2
    for node in range(1, reach):
        if connected or rng.random() < 0.9:
            weights[node, rng.integers(node) if rng.random() < 0.7 else 0] = 1
    for _ in range(rng.integers(size)):
        weights[rng.integers(reach), rng.integers(reach)] = 1
    weights *= 10 ** rng.uniform(-decades, decades, weights.shape)
    shuffle = rng.permutation(size)
    return sparse.csr_array((weights + weights.T)[np.ix_(shuffle, shuffle)])


def laplacian(adjacency, normalized=False):
    weights = adjacency.toarray()
    np.fill_diagonal(weights, 0)
    degrees = weights.sum(axis=1)
    if not normalized:
        return np.diag(degrees) - weights
    roots = np.sqrt(np.where(degrees > 0, degrees, 1))
    return np.eye(len(weights)) - weights / np.outer(roots, roots)


def condition(covariance, prior_mean, observations, noise):
    """Equation 6, for (node, value) pairs. Values may be vectors."""
    nodes = [node for node, _ in observations]
    mean = np.full((len(covariance), *np.shape(prior_mean)), prior_mean, dtype=float)
    if not nodes:
        return mean, covariance
    gain = covariance[:, nodes] @ np.linalg.inv(covariance[np.ix_(nodes, nodes)] + noise * np.eye(len(nodes)))
    values = np.array([value for _, value in observations], dtype=float)
    return mean + gain @ (values - prior_mean), covariance - gain @ covariance[nodes]


def field(adjacency, answers, omega, noise, prior_mean, normalized=False):
    covariance = np.linalg.inv(laplacian(adjacency, normalized) + omega * np.eye(adjacency.shape[0]))
    return condition(covariance, prior_mean, list(answers.items()), noise)


def wang(adjacency, answers, eta=0.5, pi=0.05):
    """Wang, Garnett and Schneider's soft labels f."""
    size = adjacency.shape[0]
    graph = laplacian(adjacency)
    degrees = np.where(np.diag(graph) > 0, np.diag(graph), 1)
    pull, target = degrees / size, np.full(size, pi)
    for node, value in answers.items():
        pull[node], target[node] = eta / (1 - eta) * degrees[node], value
    return np.linalg.solve(graph + np.diag(pull), pull * target)


def random_history(rng, goal, steps, draw_answer):
    """Tell, correct and retract at random, yielding the standing answers after each change."""
    answers = {}
    for _ in range(steps):
        move = rng.random()
        if answers and move < 0.25:
            node = int(rng.choice(list(answers)))
            goal.retract(node)
            del answers[node]
        else:
            node = int(
                rng.choice(list(answers)) if answers and move < 0.45 else rng.integers(len(goal.items))
            )
            answers[node] = draw_answer()
            goal.tell(node, answers[node])
        yield answers
