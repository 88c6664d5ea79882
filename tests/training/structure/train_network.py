"""Train the structure network on generated pages and on real labelled pages.

    python -m training.structure.train_network --real PAGES --crops PAGES -o network.npz

Each of PAGES is a directory of labelled pages or a file that `training.structure.pack` wrote.
Worker processes generate and restyle pages for as long as the training runs. The defaults suit a
GPU with 16 cores. Without a GPU, add `--batch-nodes 900` and allow hours.
"""

import argparse
import itertools
import math
import multiprocessing
import os
import threading
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random

import numpy as np
import torch
from training.structure import pages
from training.structure.augmentation import augment_page
from training.structure.examples import Example, build_batch, build_example
from training.structure.optimizer import Optimizer
from training.structure.pack import read_pages
from training.structure.torch_network import compute_losses, create_weights

MAX_PAGE_NODES = 1800
REAL_SHARE, CROP_SHARE = 0.13, 0.04
SEEDS_PER_RUN = 10**7
_OUTPUT_WEIGHTS = (2, 1, 0.5, 0.5, 0.5, 0.6, 0.3, 0.3)
_MIN_PRIORITY, _INITIAL_PRIORITY = 0.05, 0.7
_TYPICAL_PAGE_NODES = 300
"""Larger pages are drawn less often, in proportion to their size."""
_WARM_UP_STEPS, _DECAY_SHARE = 100, 0.7
_SYNCHRONISED_STEPS = 20
"""Losses are read back this seldom, so that the GPU does not wait."""
_REPORT_SECONDS = 40

# Forked workers inherit these.
_real_pages: list[pages.LabelledPage] = []
_cropped_pages: list[pages.LabelledPage] = []


def make_example(seed: int) -> Example | None:
    """Return a generated page or a restyled real one, or None if it is empty or too large."""
    random = Random(seed)
    roll = random.random()
    source = _real_pages if roll < REAL_SHARE else _cropped_pages if roll > 1 - CROP_SHARE else []
    page = random.choice(source) if source else pages.generate_labelled_page(seed)
    example = page and build_example(augment_page(page, random, is_real=bool(source)), seed)
    return example if example and len(example.labels) <= MAX_PAGE_NODES else None


class ReplayBuffer:
    """Draws pages in proportion to their last loss, since most pages are soon learnt."""

    def __init__(self, examples: Sequence[Example], random: Random) -> None:
        """`examples` may grow while pages are drawn."""
        self._examples, self._random = examples, random
        self._priorities: dict[int, float] = {}

    def draw_batch(self, node_count: int) -> list[int]:
        """Return the indexes of pages that together have just over `node_count` nodes."""
        indexes = []
        while node_count > 0:
            index = self._random.randrange(len(self._examples))
            size = len(self._examples[index].labels)
            priority = self._priorities.get(index, _INITIAL_PRIORITY)
            if self._random.random() < priority * min(1, _TYPICAL_PAGE_NODES / size):
                indexes.append(index)
                node_count -= size
        return indexes

    def record_loss(self, index: int, loss: float) -> None:
        self._priorities[index] = min(1.0, _MIN_PRIORITY + 2 * math.sqrt(loss))


def compute_page_losses(
    weights: dict[str, torch.Tensor], examples: Sequence[Example], device: str
) -> tuple[torch.Tensor, torch.Tensor]:
    """Return the mean losses of each of `examples`, and its number of nodes."""
    sizes = np.array([len(example.labels) for example in examples])
    arrays = [*build_batch(examples), sizes, np.repeat(np.arange(len(sizes)), sizes)]
    tensors = map(torch.from_numpy, arrays)
    if device == "cuda":
        tensors = (tensor.pin_memory().to(device, non_blocking=True) for tensor in tensors)
    *batch, counts, owners = tensors
    losses = compute_losses(weights, batch)
    sums = losses.new_zeros(len(sizes), losses.shape[1]).index_add(0, owners, losses)
    return sums / counts[:, None], counts


def train(arguments: argparse.Namespace, examples: Sequence[Example], deadline: float) -> None:
    """Optimise until `deadline`, and save the moving average of the weights now and then."""
    device = "cuda" if torch.cuda.is_available() else "cpu"
    weights = create_weights(examples[0])
    if arguments.initial:
        weights = {name: torch.tensor(value) for name, value in np.load(arguments.initial).items()}
    average = {name: value.to(device, torch.float32) for name, value in weights.items()}
    weights = {name: value.clone().requires_grad_() for name, value in average.items()}
    parameters, output_weights = list(weights.values()), torch.tensor(_OUTPUT_WEIGHTS).to(device)
    optimizer, buffer = Optimizer(weights), ReplayBuffer(examples, Random(arguments.seed))
    drawn: list[int] = []
    pending: list[torch.Tensor] = []
    next_report = time.monotonic()

    def save_average() -> None:
        arrays = {name: value.half().cpu().numpy() for name, value in average.items()}
        np.savez(arguments.output, **arrays)

    for step, rate in enumerate(iter_learning_rates(arguments.learning_rate, deadline), 1):
        indexes = buffer.draw_batch(arguments.batch_nodes)
        losses, sizes = compute_page_losses(weights, [examples[i] for i in indexes], device)
        shares = sizes.sqrt()  # a small table counts for more than its share of the nodes
        for value in parameters:
            value.grad = None
        (shares @ losses @ output_weights / shares.sum()).backward()
        torch.nn.utils.clip_grad_norm_(parameters, 1.0)
        optimizer.step(rate)
        with torch.no_grad():
            torch._foreach_lerp_(list(average.values()), parameters, max(0.005, 8 / (step + 8)))
        drawn += indexes
        pending.append(losses.detach())
        if step % _SYNCHRONISED_STEPS:
            continue
        recent = torch.cat(pending)
        for index, loss in zip(drawn, (recent @ output_weights).tolist(), strict=True):
            buffer.record_loss(index, loss)
        drawn, pending = [], []
        if time.monotonic() > next_report:
            next_report += _REPORT_SECONDS
            means = (f"{loss:.3f}" for loss in recent.mean(0).tolist())
            print(f"step {step}, {len(examples)} pages:", *means, flush=True)
            save_average()
    save_average()


def iter_learning_rates(peak: float, deadline: float) -> Iterator[float]:
    duration = deadline - time.monotonic()
    for step in itertools.count(1):
        if (remaining := (deadline - time.monotonic()) / duration) <= 0:
            return
        yield peak * min(step / _WARM_UP_STEPS, 1, remaining / _DECAY_SHARE)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--real", type=Path, action="append", default=[], help="real pages")
    parser.add_argument("--crops", type=Path, help="pages that hold one table and nothing else")
    parser.add_argument("--initial", type=Path, help="weights to continue from")
    parser.add_argument("--seconds", type=float, default=570, help="total running time")
    parser.add_argument("--seed", type=int, default=1, help="from 1; it selects the pages")
    parser.add_argument("--batch-nodes", type=int, default=14000)
    parser.add_argument("--learning-rate", type=float, default=4e-3)
    parser.add_argument("-o", "--output", type=Path, required=True)
    arguments = parser.parse_args()
    deadline = time.monotonic() + arguments.seconds
    torch.manual_seed(arguments.seed)
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    torch.set_float32_matmul_precision("high")
    _real_pages.extend(page for path in arguments.real for page in read_pages(path))
    _cropped_pages.extend(read_pages(arguments.crops) if arguments.crops else ())

    worker_count = max(1, len(os.sched_getaffinity(0)) - 2)
    seeds = range(arguments.seed * SEEDS_PER_RUN, arguments.seed * SEEDS_PER_RUN + 10**6)
    with multiprocessing.get_context("fork").Pool(worker_count) as pool:
        fresh = filter(None, pool.imap_unordered(make_example, seeds, chunksize=32))
        examples = list(itertools.islice(fresh, 32 * worker_count))
        threading.Thread(target=examples.extend, args=(fresh,), daemon=True).start()
        train(arguments, examples, deadline)


if __name__ == "__main__":
    main()
