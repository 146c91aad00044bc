"""The limit: a torch loop on ready batches, in as many processes as we use. `PROCESSES THREADS PRECISION SECONDS`."""

import json
import multiprocessing
import sys
import time
from collections.abc import Callable

import numpy as np
import torch
from torch.nn import functional

from benchmarks.peers.common import FRONT_END, MODEL, default_cnn
from urbansound_dl.workers import tune_allocation


def per_second(work: Callable[[], object], seconds: float) -> float:
    for _ in range(10):
        work()
    started, count = time.perf_counter(), 0
    while time.perf_counter() - started < seconds:
        work()
        count += 1
    return count / (time.perf_counter() - started)


def measure(threads: int, halved: bool, seconds: float) -> tuple[float, float]:
    tune_allocation()
    torch.set_num_threads(threads)
    network = default_cnn().to(memory_format=torch.channels_last)
    optimizer, size = torch.optim.AdamW(network.parameters(), 3e-3), MODEL["batch_size"]
    inputs, labels = 10 * torch.randn(20, size, MODEL["window"], FRONT_END["n_mels"]), torch.randint(10, (size,))

    def step() -> None:
        with torch.autocast("cpu", enabled=halved):
            loss = functional.cross_entropy(network(inputs[np.random.randint(len(inputs))]), labels)
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()

    matrix = torch.randn(1024, 1024, dtype=torch.bfloat16 if halved else torch.float32)
    return size * per_second(step, seconds), 2 * 1024**3 / 1e9 * per_second(lambda: matrix @ matrix, 1)


if __name__ == "__main__":
    with multiprocessing.get_context("spawn").Pool(int(sys.argv[1])) as pool:
        rates = pool.starmap(
            measure, [(int(sys.argv[2]), sys.argv[3] != "32-true", float(sys.argv[4]))] * int(sys.argv[1])
        )
    print(json.dumps(dict(zip(["clips_per_second", "gflops"], np.mean(rates, axis=0)))))
