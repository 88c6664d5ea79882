"""Train the network of the `crnn` engine on synthetic lines, and export it as `crnn.onnx`.

    PYTHONPATH=../src python train.py DATA_DIRECTORY OUTPUT_DIRECTORY

`prepare_data.py` fills DATA_DIRECTORY. Needs torch, onnx, fonttools, Pillow and OpenCV, and
uses a GPU if there is one, although that has never been run.
"""

import argparse
import math
import time
from collections.abc import Iterator
from pathlib import Path
from random import Random

import cv2
import numpy as np
import onnx
import torch
from onnx import numpy_helper
from rendering import SampleGenerator
from texts import ALPHABET
from torch import Tensor, nn
from torch.utils.data import DataLoader, IterableDataset, get_worker_info

from pdfexorcist_engines_ocr._crnn_input import FRAME_PIXELS, HEIGHT_PIXELS, normalize_crop

ROW_WIDTH_PIXELS = 640
"""A batch consists of rows. Samples are concatenated to fill each row."""
REPLAY_FACTOR, REPLAY_ROW_COUNT = 2, 40_000
"""One row in `REPLAY_FACTOR` is new. The others are drawn from earlier rows, to save rendering."""
MUON_LEARNING_RATE, ADAM_LEARNING_RATE, WEIGHT_DECAY = 0.016, 5e-3, 0.03
WARMUP_STEPS, ALIGNED_STEPS, CHECKPOINT_STEPS = 40, 600, 250
"""For `ALIGNED_STEPS`, a second loss gives the characters' positions, which CTC learns slowly."""
DECAY_FRACTION = 0.75
_LEVELS_PER_UNIT = 84
"""Rows store the normalised pixels as 8-bit integers."""
_UNLABELLED = -100
_CLASS_OF = {character: index for index, character in enumerate(ALPHABET, 1)}

type Row = tuple[np.ndarray, np.ndarray, np.ndarray]
"""An image, its classes, and the class of each frame that is a character's centre."""


def make_layer(inputs: int, outputs: int, kernel: tuple[int, int], **options) -> nn.Sequential:
    convolution = nn.Conv2d(inputs, outputs, kernel, bias=False, **options)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU())


class ResidualLayer(nn.Module):
    def __init__(self, channels: int, dilation: int) -> None:
        super().__init__()
        options = {"padding": (0, dilation), "dilation": (1, dilation)}
        self.layer = make_layer(channels, channels, (1, 3), **options)

    def forward(self, features: Tensor) -> Tensor:
        return features + self.layer(features)


class Network(nn.Module):
    """Convolutions over the image, residual convolutions along it, and a CTC output."""

    def __init__(self, width: int = 160) -> None:
        super().__init__()
        self.features = nn.Sequential(
            make_layer(1, 24, (5, 5), stride=2, padding=2),
            make_layer(24, 48, (3, 3), stride=2, padding=1),
            make_layer(48, 64, (3, 3), stride=(2, 1), padding=1),
            make_layer(64, width, (3, 3), padding=(0, 1)),
            *(ResidualLayer(width, dilation) for dilation in (1, 2, 4)),
        )
        self.classifier = nn.Linear(width, len(ALPHABET) + 1)

    def forward(self, images: Tensor) -> Tensor:
        """From (batch, 1, height, width) to log probabilities (frame, batch, class)."""
        frames = self.features(images)
        return self.classifier(frames[:, :, 0].permute(2, 0, 1)).float().log_softmax(-1)


def generate_rows(generator: SampleGenerator) -> Iterator[Row]:
    pending: list[tuple[np.ndarray, str, list[float]]] = []
    while True:
        image = np.zeros((HEIGHT_PIXELS, ROW_WIDTH_PIXELS), np.int8)
        frames = np.full(ROW_WIDTH_PIXELS // FRAME_PIXELS, _UNLABELLED)
        while len(pending) < 12:
            crop, text, centres = generator.generate()
            if (pixels := normalize_crop(crop)).shape[1] < ROW_WIDTH_PIXELS:
                pending.append((pixels, text, centres))
        x, texts, samples, pending = 0, [], pending, []
        for pixels, text, centres in samples:
            width = pixels.shape[1]
            if x + width > ROW_WIDTH_PIXELS:
                pending.append((pixels, text, centres))
                continue
            image[:, x : x + width] = np.rint(pixels * _LEVELS_PER_UNIT)
            for character, centre in zip(text, centres, strict=True):
                frame = round((x + centre * width) / FRAME_PIXELS)
                frames[min(max(0, frame), len(frames) - 1)] = _CLASS_OF[character]
            texts += text.split()
            x += width + generator.rng.choice((4, 6, 8, 10, 12, 24))
        yield image, np.array([_CLASS_OF[c] for c in " ".join(texts)], np.int64), frames


@torch.no_grad()
def apply_muon(weights: list[Tensor], momenta: list[Tensor], learning_rate: float) -> None:
    """Take one step of Muon. torch's own takes only matrices and computes in bfloat16."""
    for weight, momentum in zip(weights, momenta, strict=True):
        momentum.lerp_(weight.grad, 0.1)
        update = weight.grad.lerp(momentum, 0.9).flatten(1)
        update = update / (update.norm() + 1e-7)
        for _ in range(4):
            gram = update @ update.T
            update = 3.4445 * update + (-4.775 * gram + 2.0315 * gram @ gram) @ update
        weight.mul_(1 - learning_rate * WEIGHT_DECAY)
        weight.sub_(update.reshape(weight.shape), alpha=learning_rate)


class RowDataset(IterableDataset):
    """Endless rows, from a generator with its own seed in each worker process."""

    def __init__(self, directory: Path, seed: int) -> None:
        self.directory, self.seed = directory, seed

    def __iter__(self) -> Iterator[Row]:
        cv2.setNumThreads(1)
        seed = 1000 * self.seed + (worker.id if (worker := get_worker_info()) else 0)
        return generate_rows(SampleGenerator(self.directory, seed))


def generate_batches(arguments: argparse.Namespace) -> Iterator[list[Row]]:
    loader = DataLoader(
        RowDataset(arguments.data, arguments.seed),
        batch_size=max(1, arguments.batch_size // REPLAY_FACTOR),
        num_workers=arguments.workers,
        collate_fn=list,
        multiprocessing_context="fork" if arguments.workers else None,
    )
    rng, replay = Random(arguments.seed), []
    for rows in loader:
        replay += rows
        if len(replay) > REPLAY_ROW_COUNT:
            del replay[: REPLAY_ROW_COUNT // 10]
        yield rows + rng.choices(replay, k=arguments.batch_size - len(rows))


def compute_loss(network: Network, batch: list[Row], device: str, is_aligned: bool) -> Tensor:
    images, classes, frames = zip(*batch, strict=True)
    pixels = torch.from_numpy(np.stack(images)).to(device)[:, None] / _LEVELS_PER_UNIT
    with torch.autocast(device, torch.bfloat16, enabled=device == "cuda"):
        output = network(pixels)
    loss = nn.functional.ctc_loss(
        output,
        torch.from_numpy(np.concatenate(classes)).to(device),
        [len(output)] * len(batch),
        list(map(len, classes)),
        zero_infinity=True,
    )
    if is_aligned:
        targets = torch.from_numpy(np.stack(frames, axis=1)).to(device)
        loss = loss + nn.functional.nll_loss(output.flatten(0, 1), targets.flatten())
    return loss


def train_network(arguments: argparse.Namespace) -> Network:
    start = time.monotonic()
    torch.manual_seed(arguments.seed)
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    batches = generate_batches(arguments)
    next(batches)  # forks the workers before CUDA is initialised
    device = "cuda" if torch.cuda.is_available() else "cpu"
    torch.backends.cudnn.benchmark = True
    network = Network().to(device, memory_format=torch.channels_last)
    weights = [weight for weight in network.parameters() if weight.ndim == 4][1:]
    others = [p for p in network.parameters() if all(p is not weight for weight in weights)]
    momenta = [torch.zeros_like(weight) for weight in weights]
    adam = torch.optim.Adam(others, betas=(0.9, 0.99), fused=True)
    losses = []
    for step, batch in enumerate(batches):
        seconds = time.monotonic() - start
        progress = max(step / arguments.steps, seconds / arguments.max_seconds)
        if progress >= 1:
            break
        loss = compute_loss(network, batch, device, step < ALIGNED_STEPS)
        losses.append(loss.detach())
        network.zero_grad()
        loss.backward()
        factor = min((step + 1) / WARMUP_STEPS, 1, (1 - progress) / DECAY_FRACTION)
        adam.param_groups[0]["lr"] = ADAM_LEARNING_RATE * factor
        adam.step()
        apply_muon(weights, momenta, MUON_LEARNING_RATE * factor)
        if step % CHECKPOINT_STEPS == 0:
            print(f"{step=} {seconds=:.0f} loss={torch.stack(losses).mean():.4f}", flush=True)
            losses.clear()
            torch.save(network.state_dict(), arguments.output / "crnn.pt")
    print(f"Finished after {step} steps.", flush=True)
    return network.to("cpu", memory_format=torch.contiguous_format).eval()


def export_network(network: Network, path: Path) -> None:
    """Write an ONNX model with its alphabet as metadata, and its weights stored as float16."""
    torch.onnx.export(
        network,
        (torch.zeros(1, 1, HEIGHT_PIXELS, 64),),
        path,
        input_names=["image"],
        output_names=["log_probabilities"],
        dynamic_axes={"image": {3: "width"}, "log_probabilities": {0: "frames"}},
        dynamo=False,
    )
    model = onnx.load(path)
    for tensor in model.graph.initializer:
        if tensor.data_type == onnx.TensorProto.FLOAT:
            name, stored = tensor.name, f"{tensor.name}.float16"
            half = numpy_helper.to_array(tensor).astype(np.float16)
            tensor.CopyFrom(numpy_helper.from_array(half, stored))
            cast = onnx.helper.make_node("Cast", [stored], [name], to=onnx.TensorProto.FLOAT)
            model.graph.node.insert(0, cast)
    onnx.helper.set_model_props(model, {"alphabet": ALPHABET})
    onnx.save(model, path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("output", type=Path)
    parser.add_argument("--steps", type=int, default=5500)
    parser.add_argument("--max-seconds", type=float, default=math.inf, help="shortens the schedule")
    parser.add_argument("--batch-size", type=int, default=12)
    parser.add_argument("--workers", type=int, default=0, help="rendering processes")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    network = train_network(arguments)
    torch.save(network.state_dict(), arguments.output / "crnn.pt")
    export_network(network, arguments.output / "crnn.onnx")


if __name__ == "__main__":
    main()
