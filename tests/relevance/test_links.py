"""The counts of nearby answers, against their definition."""

import numpy as np
from dense_reference import random_graph

import sigmasearch as ss
from sigmasearch.relevance.links import NearbyAnswers


def test_an_answer_counts_for_less_the_more_links_it_and_the_go_between_have():
    search = ss.Search(ss.Collection.from_adjacency(random_graph(np.random.default_rng(0), 40)))
    answers = {item: item % 3 == 0 for item in range(0, 40, 2)}
    search.tell_many(answers)
    links, degrees = search.posterior.prior.links, search.posterior.prior.degrees
    told = np.zeros((2, 40))
    told[np.array(list(answers.values()), dtype=int), list(answers)] = 1
    near = told * np.sqrt(degrees.mean() / degrees) @ links
    expected = np.vstack([near, near / degrees @ links])
    np.testing.assert_allclose(search.posterior.follower(NearbyAnswers).counts, expected, rtol=1e-5)
