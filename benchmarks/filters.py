"""Times the trained note filters, and convolution by FFT against direct convolution.

Run ``python -m benchmarks.filters``, with BPS-Motif fetched. It prints Markdown tables, in L.
"""

from collections.abc import Callable
from functools import partial

import torch
from torch import Tensor
from torch.nn import functional

from benchmarks.commands import USUAL_NOTES, print_header, print_row
from benchmarks.timing import cpu_seconds, loop_seconds
from mnid.checkpoint import load_filter
from mnid.cnn.convolution import convolve
from pipelines.datasets import load_dataset


def forward_and_back(convolution: Callable[[Tensor, Tensor], Tensor]) -> None:
    """MeloID's two layers as one, on a batch of eight windows."""
    images = torch.randn(8, 1, 128, 64, requires_grad=True)
    convolution(images, torch.randn(21, 1, 63, 31, requires_grad=True)).sum().backward()


def in_loops(work: Callable[[], object]) -> str:
    return f"{cpu_seconds(work, 2) / loop_seconds():.3f}"


def main() -> None:
    torch.set_num_threads(1)
    scores = [piece.score for piece in load_dataset("bps-motif")]
    score = min(scores, key=lambda score: abs(len(score) - USUAL_NOTES))
    print(f"L = {loop_seconds():.2f} s")
    print_header("Filter, five folds", f"{len(score):,} notes")
    for name in ("cnn", "midibert", "meloid"):
        print_row(f"`{name}`", in_loops(partial(load_filter(name).probabilities, score)))
    print_header("Convolution", "Forward and back")
    for name, convolution in (("FFT", convolve), ("direct", functional.conv2d)):
        print_row(name, in_loops(partial(forward_and_back, convolution)))


if __name__ == "__main__":
    main()
