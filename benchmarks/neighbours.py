"""Time 10-neighbour graphs of clustered vectors, and check 200 rows against exact distances.

python -m benchmarks.neighbours [VECTORSxDIMENSIONS ...]
"""

import sys
import time

import numpy as np

from benchmarks import synthetic
from benchmarks.measuring import in_fresh_process, peak_bytes
from sigmasearch.collection.neighbours import neighbour_links


def measure(size, dimensions):
    vectors, _ = synthetic.clustered_vectors(size, dimensions)
    started, cpu_started = time.perf_counter(), time.process_time()
    links = neighbour_links(vectors, 10)
    seconds, cpu_seconds, peak = (
        time.perf_counter() - started,
        time.process_time() - cpu_started,
        peak_bytes(),
    )
    lengths = np.einsum("ij,ij->i", vectors, vectors)
    recalls = [
        np.isin(np.argsort(lengths - 2 * (vectors @ vectors[row]))[1:11], links[[row]].indices).mean()
        for row in range(0, size, size // 200)
    ]
    return f"{seconds:.0f} s | {cpu_seconds:.0f} s | {peak / 1e9:.1f} GB | {np.mean(recalls):.1%}"


if __name__ == "__main__":
    print("| Vectors | Dimensions | Time | CPU time | Peak memory | True neighbours linked |")
    print("| --- " * 6 + "|")
    for shape in sys.argv[1:] or ["100000x50", "200000x768", "1000000x50"]:
        size, dimensions = map(int, shape.split("x"))
        print(f"| {size:,} | {dimensions} | {in_fresh_process(measure, size, dimensions)} |", flush=True)
