"""Trains and runs every network on a GPU and on the CPU, and compares their values and speeds.

Run ``make gpu-check``. The music is generated, so nothing is downloaded. Without a GPU, the CPU
takes both parts at a small size. The exit status is 1 if any check fails.
"""

import argparse
import io
import subprocess
import sys
import tempfile
import time
import traceback
from collections.abc import Callable, Sequence
from contextlib import redirect_stderr
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from lightning.pytorch.utilities import move_data_to_device
from msgspec.structs import replace

from benchmarks.commands import print_header, print_row
from benchmarks.timing import wall_seconds
from mnid.line.ensemble import LineFilter, Member
from mnid.line.examples import LineExample, batch_of
from mnid.line.network import LineNetwork
from mnid.midibert.masking import MaskedMidiBert
from mnid.network import NetworkFilter, build_network
from mnid.protocol import NoteFilter
from mnid.training.loop import Collate, fit
from mnid.training.scorers import ROWS_PER_BLOCK, fit_scorer
from mnid.training.settings import FitSettings, Hardware
from pipelines.datasets import Piece, load_dataset
from pipelines.training.config import load_procedure
from scoreio.build import make_score
from scoreio.score import Score

# The configs, each with a batch size for a GPU.
BATCH_SIZES = {
    "learned": 64,
    "cnn": 256,
    "cnn-paper": 128,
    "meloid": 128,
    "midibert": 256,
    "midibert-encoder": 256,
    "midibert-paper": 8,
}
# cuDNN computes in TF32, which has three decimal digits.
MOST_DIFFERENCE, MOST_GRADIENT_DIFFERENCE = 0.02, 0.05
# At full size, the line network then reads more steps than cuDNN's LSTM would take at once.
LINE_SCORE_FACTOR = 30


class Subject(NamedTuple):
    """A new network, with all that it needs to train and to run on a device."""

    network: Any
    examples: Sequence[Any]
    collate: Collate
    as_filter: Callable[[str], NoteFilter] | None


@dataclass(frozen=True)
class GpuCheck:
    """``device`` is checked against the CPU. Each check returns a row's cells, and its faults."""

    device: str
    folder: Path

    @property
    def is_small(self) -> bool:
        return self.device == "cpu"

    @cached_property
    def pieces(self) -> list[Piece]:
        return load_dataset("planted")[: 4 if self.is_small else 64]

    def network(self, name: str) -> tuple[list[str], list[str]]:
        config = self._config(name)
        reference, subject = self._subject(config), self._subject(config)
        own_size = 1 if name == "midibert-paper" else config.fit.batch_size
        size, steps = (own_size, 4) if self.is_small else (BATCH_SIZES[name], 20)
        batch = subject.collate(list(subject.examples[: 4 * own_size]), np.random.default_rng(0))
        (before, theirs), (_, ours) = (
            loss_and_gradient(subject.network, batch, device) for device in ("cpu", self.device)
        )
        gradient = float((ours - theirs).norm() / theirs.norm())
        cpu = Hardware(precision=config.hardware.precision)
        gpu = cpu if self.is_small else Hardware(accelerator="cuda", precision="bf16-mixed")
        slow = self._train(reference, replace(config.fit, batch_size=own_size), 4, cpu)
        fast = self._train(subject, replace(config.fit, batch_size=size), steps, gpu)
        after, _ = loss_and_gradient(subject.network, batch, self.device)
        faults = [] if after < before else ["the loss did not fall"]
        faults += [] if gradient < MOST_GRADIENT_DIFFERENCE else ["gradients differ"]
        cells = [*speeds(fast, slow), f"{before:.2f} to {after:.2f}", f"{gradient:.0e}"]
        if not subject.as_filter:
            return [*cells, "", "", ""], faults
        subject.network.eval()
        notes = (200 if self.is_small else 4000) * (LINE_SCORE_FACTOR if name == "learned" else 1)
        score = self._long_score(notes)
        (expected, slow), (found, fast) = (
            run(subject.as_filter(device), score) for device in ("cpu", self.device)
        )
        difference = np.abs(found - expected).max()
        faults += [] if difference < MOST_DIFFERENCE else ["probabilities differ"]
        return [*cells, *speeds(fast, slow), f"{difference:.0e}"], faults

    def scorer(self) -> tuple[list[str], list[str]]:
        """Its speed is in rows. Only its training uses torch."""
        rows, names = ROWS_PER_BLOCK * (32 if self.is_small else 1024), [*"abcdefgh"]
        table = np.random.default_rng(0).standard_normal((rows, len(names)), np.float32)
        targets = np.float32(table[:, :1] * table[:, 1:2] > 0)
        settings, outputs, rates = FitSettings(epochs=2, learning_rate=0.01), [], []
        for device in ("cpu", self.device):
            hardware, start = Hardware(accelerator=device), time.perf_counter()  # type: ignore[arg-type]
            scorer = fit_scorer(names, table, targets, settings, self._new_folder(), hardware)  # type: ignore[arg-type]
            rates.append(settings.epochs * rows / (time.perf_counter() - start))
            outputs.append(scorer(dict(zip(names, table.T, strict=True))))
        difference = np.abs(outputs[1] - outputs[0]).mean()
        faults = [] if difference < MOST_DIFFERENCE else ["probabilities differ"]
        return [*speeds(rates[1], rates[0]), "", "", "", "", f"{difference:.0e}"], faults

    def commands(self) -> tuple[list[str], list[str]]:
        """Trains with a process for each GPU, and evaluates the result with two workers."""
        out, devices = self._new_folder(), 2 if self.is_small else torch.cuda.device_count()
        keys = {"dataset": "planted", "pseudo_labels": "null", "out": out, "fit.epochs": 1}
        keys |= {"fit.batch_size": 32, "hardware.accelerator": self.device}
        options = [f"--set={key}={value}" for key, value in keys.items()]
        train = ["train", "cnn", *options, f"--set=hardware.devices={devices}"]
        test = ["crossval", "--dataset=planted", f"--mnid={out}/supervised", "--method=none"]
        for arguments in (train, [*test, f"--device={self.device}", "--jobs=2"]):
            command = [sys.executable, "-m", "motivic", *arguments, "--fold=0"]
            finished = subprocess.run(command, capture_output=True, text=True, timeout=300)
            if finished.returncode:
                raise RuntimeError(finished.stderr)
        return [""] * 7, []

    def _config(self, name: str) -> Any:
        """Without dropout, which draws other numbers on each device."""
        keys: dict[str, object] = {}
        if name in ("learned", "cnn"):
            keys["network.dropout" if name == "learned" else "model.dropout"] = 0
        if name.startswith("midibert"):
            keys |= {"model.dropout": 0, "model.attention_dropout": 0}
        if name == "midibert-paper" and self.is_small:
            keys |= {"model.num_hidden_layers": 1, "model.max_position_embeddings": 32}
        return load_procedure(name, keys)

    def _subject(self, config: Any) -> Subject:
        torch.manual_seed(0)
        network: Any
        if hasattr(config, "network"):
            lines = [LineExample(piece.score, piece.truth) for piece in self.pieces]
            network = LineNetwork(config.network, lines[0].names)
            members = [Member(network, {})]
            return Subject(network, lines, batch_of, lambda x: LineFilter(members, device=x))
        if hasattr(config, "drawn_share"):
            network = MaskedMidiBert(config.model, config.drawn_share)
            windows = [each for piece in self.pieces for each in network.examples(piece.score)]
            return Subject(network, windows, network.collate, None)
        network, generator = build_network(config.model), np.random.default_rng(0)
        windows = [y for x in self.pieces for y in network.examples(x.score, x.labels, generator)]
        return Subject(
            network, windows, network.collate, lambda x: NetworkFilter([network], device=x)
        )

    def _train(
        self, subject: Subject, settings: FitSettings, steps: int, hardware: Hardware
    ) -> float:
        """Two epochs of so many steps. Returns the second's speed, in notes of the pieces."""
        starts, ends, count = [], [], steps * settings.batch_size
        examples = [subject.examples[index % len(subject.examples)] for index in range(count)]

        def collate(some: list[Any], generator: np.random.Generator) -> Any:
            starts.append(time.perf_counter())
            return subject.collate(some, generator)

        def note_the_end(_: object) -> float:
            ends.append(time.perf_counter())
            return 0

        settings = replace(settings, epochs=2, keep="last")
        with tempfile.TemporaryDirectory(dir=self.folder) as folder:
            fit(subject.network, examples, collate, settings, Path(folder), note_the_end, hardware)
        notes = sum(len(piece.score) for piece in self.pieces) * count / len(subject.examples)
        return notes / (ends[-1] - starts[-steps])

    def _long_score(self, notes: int) -> Score:
        """One of the pieces, over and over."""
        score = self.pieces[0].score
        again, row = np.divmod(np.arange(notes), len(score))
        onset = score.onset[row] + again * (score.onset + score.duration).max()
        columns = onset, score.duration[row], score.pitch[row]
        return make_score(*columns, score.ticks_per_crotchet, staff=score.staff[row])

    def _new_folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.folder))


def loss_and_gradient(network: Any, batch: Any, device: str) -> tuple[float, torch.Tensor]:
    """In float32."""
    torch.manual_seed(0)
    loss = network.to(device).train().loss(move_data_to_device(batch, torch.device(device)))
    parts = torch.autograd.grad(loss, list(network.parameters()), materialize_grads=True)
    return loss.item(), torch.cat([part.flatten().cpu() for part in parts])


def run(note_filter: NoteFilter, score: Score) -> tuple[np.ndarray, float]:
    """The probabilities, and the notes a second of later runs."""
    work, start = partial(note_filter.probabilities, score), time.perf_counter()
    probability = work()
    repeats = 1 if time.perf_counter() - start > 1 else 5
    return probability, len(score) / wall_seconds(work, repeats)


def speeds(checked: float, reference: float) -> list[str]:
    return [f"{checked:,.0f}", f"{checked / reference:.1f}"]


def main() -> None:
    device = "cuda" if torch.cuda.is_available() else "cpu"
    with tempfile.TemporaryDirectory() as folder:
        check = GpuCheck(device, Path(folder))
        checks: dict[str, Any] = {name: partial(check.network, name) for name in BATCH_SIZES}
        checks |= {"scorer": check.scorer, "commands": check.commands}
        parser = argparse.ArgumentParser(description=__doc__)
        parser.add_argument("--only", nargs="+", choices=list(checks), default=list(checks))
        names, failed, start = parser.parse_args().only, 0, time.perf_counter()
        name = "No GPU: the CPU, small," if check.is_small else torch.cuda.get_device_name()
        print(
            f"{name} against the CPU ({torch.get_num_threads()} threads), torch {torch.__version__}"
        )
        print_header(
            *("Check", "Training, notes/s", "Speed-up", "Loss", "Gradients differ by"),
            *("Running, notes/s", "Speed-up", "Probabilities differ by", "Result"),
        )
        for name in names:
            try:
                with redirect_stderr(io.StringIO()):
                    cells, faults = checks[name]()
            except Exception as error:  # One network's failure should not hide the others'.
                traceback.print_exc()
                cells, faults = [""] * 7, [type(error).__name__]
            print_row(f"`{name}`", *cells, f"FAILED: {', '.join(faults)}" if faults else "passed")
            failed += bool(faults)
    print(f"\n{failed} of {len(names)} failed, in {time.perf_counter() - start:.0f} s")
    sys.exit(bool(failed))


if __name__ == "__main__":
    main()
