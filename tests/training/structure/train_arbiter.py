"""Train the arbiter on labelled pages that the network was not trained on.

    python -m training.structure.train_arbiter PAGES... --generated 400 -o arbiter.npz

Each of PAGES is a directory of labelled pages.
"""

import argparse
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np
from training.structure.augmentation import augment_page
from training.structure.declared_tables import simulate_declared_tables
from training.structure.outcomes import PageTruth
from training.structure.pack import read_pages
from training.structure.pages import TABLE, LabelledPage, generate_labelled_page

from pdfexorcist.analysis.structure.arbitration.candidates import Candidate, CandidatePool
from pdfexorcist.analysis.structure.arbitration.features import compute_features
from pdfexorcist.analysis.structure.arbitration.proposals import collect_candidates
from pdfexorcist.analysis.structure.learned.decoding import decode_table
from pdfexorcist.analysis.structure.learned.network import IN_TABLE
from pdfexorcist.analysis.structure.learned.prediction import (
    Prediction,
    load_weights,
    predict_structure,
)
from pdfexorcist.analysis.structure.oriented_page import OrientedPage
from pdfexorcist.analysis.structure.prose import ProseDetector
from pdfexorcist.model.hypothesis import TableHypothesis

HIDDEN_SIZE, ENSEMBLE_SIZE = 32, 6
_MAX_CELLS_PER_CANDIDATE = 80
_DECLARED_ONLY_SHARE = 0.12
_WEIGHT_NOISE = 0.12
"""Relative to the standard deviation of each array of weights."""
_IN_TABLE_NOISE_LOGITS = 4.0
"""The standard deviation of a shift that makes the network miss or invent whole tables."""
_FIRST_GENERATED_SEED = 5 * 10**6
"""No run of the network's training uses these seeds."""


class Samples(NamedTuple):
    features: np.ndarray
    outcomes: np.ndarray
    weights: np.ndarray


def build_samples(page: LabelledPage, weight: float, seed: int) -> Iterator[Samples]:
    """Yield the cells of each candidate on `page`, subsampled and weighted by its size."""
    oriented = OrientedPage(page.layout, page.turn)
    if not oriented.phrases:
        return
    prediction = predict_structure(oriented)
    truth, random = PageTruth(page, list(oriented.words_by_index)), np.random.default_rng(seed)
    prose = ProseDetector(oriented)
    candidates = collect_candidates(prediction, prose, ())
    doubtful = [
        list(each.hypothesis.cells)
        for each in candidates
        if all(page.labels[cell.tokens[0], TABLE] < 0 for cell in each.hypothesis.cells)
    ]
    tables = list(truth.tables.values())
    if declared := simulate_declared_tables(oriented, tables, doubtful, Random(seed)):
        if random.random() < _DECLARED_ONLY_SHARE:
            candidates = _collect_declared_candidates(prediction, declared)
        else:
            candidates = collect_candidates(prediction, prose, declared)
    for candidate, features in zip(
        candidates, compute_features(prediction, candidates), strict=True
    ):
        outcomes = truth.judge_cells(candidate.hypothesis.cells)
        kept = random.permutation(len(features))[:_MAX_CELLS_PER_CANDIDATE]
        # Cells of one table are not independent, so weight grows with the root of their number.
        share = weight * min(len(features), 200) ** 0.5 / len(kept)
        yield Samples(features[kept], outcomes[kept], np.full(len(kept), share, np.float32))


def _collect_declared_candidates(
    prediction: Prediction, declared: Sequence[TableHypothesis]
) -> list[Candidate]:
    """Return the candidates that there would be if no recogniser of the core found a table."""
    pool = CandidatePool(prediction)
    pool.add(declared)
    regions = [np.flatnonzero(candidate.members) for candidate in pool.candidates]
    pool.add(decode_table(prediction, region, "learned-in-region") for region in regions)
    return pool.candidates


@contextmanager
def degrade_network(seed: int) -> Iterator[None]:
    """Add noise to the network's weights, so that it errs on generated pages as on real ones."""
    weights, random = load_weights("network"), np.random.default_rng(seed)
    original = dict(weights)
    for name, value in original.items():
        noise = random.standard_normal(value.shape, np.float32)
        weights[name] = value + _WEIGHT_NOISE * value.std() * noise
    weights["nodes.out.bias"][IN_TABLE] += random.normal(0, _IN_TABLE_NOISE_LOGITS)
    try:
        yield
    finally:
        weights.update(original)


def fit_arbiter(
    samples: Iterable[Samples], seed: int = 0, steps: int = 1200
) -> dict[str, np.ndarray]:
    """Fit an ensemble of small networks. Return one network that averages their logits."""
    import torch

    torch.manual_seed(seed)
    torch.set_num_threads(1)
    features, outcomes, weights = (
        torch.from_numpy(np.concatenate(p)) for p in zip(*samples, strict=True)
    )
    mean, scale = features.mean(0), features.std(0) + 0.2
    features = (features - mean) / scale
    shapes = (features.shape[1], HIDDEN_SIZE), (1, HIDDEN_SIZE), (HIDDEN_SIZE, 4), (1, 4)
    parameters = [(0.05 * torch.randn(ENSEMBLE_SIZE, *shape)).requires_grad_() for shape in shapes]
    hidden, hidden_bias, out, out_bias = parameters
    optimizer = torch.optim.Adam(parameters, 1e-2)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, steps)
    draws = torch.multinomial(weights, steps * ENSEMBLE_SIZE * 256, replacement=True)
    for rows in draws.reshape(steps, ENSEMBLE_SIZE, -1):
        inputs = features[rows]
        inputs = inputs + 0.15 * torch.randn_like(inputs)
        logits = torch.relu(inputs @ hidden + hidden_bias) @ out + out_bias
        loss = torch.nn.functional.binary_cross_entropy_with_logits(logits, outcomes[rows])
        penalty = 3e-4 * (hidden.square().sum() + out.square().sum()) / ENSEMBLE_SIZE
        optimizer.zero_grad()
        (loss + penalty).backward()
        optimizer.step()
        schedule.step()
    merged = torch.cat(list(hidden), 1) / scale[:, None]
    arrays = {
        "hidden.weight": merged,
        "hidden.bias": hidden_bias.reshape(-1) - mean @ merged,
        "out.weight": out.reshape(-1, 4) / ENSEMBLE_SIZE,
        "out.bias": out_bias.mean((0, 1)),
    }
    return {name: value.detach().numpy() for name, value in arrays.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pages", type=Path, nargs="+")
    parser.add_argument("--generated", type=int, default=300, help="number of generated pages")
    parser.add_argument("-o", "--output", type=Path, required=True)
    arguments = parser.parse_args()
    random, samples = Random(0), []
    for page in (page for path in arguments.pages for page in read_pages(path)):
        samples += build_samples(page, 1.0, len(samples))
        samples += build_samples(augment_page(page, random, is_real=True), 0.5, len(samples))
    for seed in range(_FIRST_GENERATED_SEED, _FIRST_GENERATED_SEED + arguments.generated):
        if page := generate_labelled_page(seed):
            with degrade_network(seed):
                samples += build_samples(augment_page(page, random, is_real=False), 0.5, seed)
    np.savez(arguments.output, **fit_arbiter(samples))


if __name__ == "__main__":
    main()
