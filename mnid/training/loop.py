"""The one Lightning wrapper: devices, precision, DDP, curves, progress and resuming."""

import io
import logging
import math
import signal
import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import lightning
import numpy as np
import torch
from lightning.pytorch.plugins import TorchCheckpointIO
from lightning.pytorch.plugins.environments import LightningEnvironment, SLURMEnvironment
from lightning.pytorch.strategies import DDPStrategy
from lightning.pytorch.utilities import rank_zero_only
from msgspec import structs
from rich.console import Console
from rich.progress import Progress
from torch import Tensor, nn

from mnid.runtime import find_device
from mnid.training.runs import claim, on_first_process
from mnid.training.settings import FitSettings, Hardware
from scoreio.errors import InputError, ParameterError
from scoreio.files import write_whole

Collate = Callable[[list[Any], np.random.Generator], Any]
Validate = Callable[[Any], float]

WARM_UP = 0.1
RESUME_FILE = "resume.ckpt"
TERMINATED = 128 + signal.SIGTERM


def fit(
    network: nn.Module,
    examples: Sequence[Any],
    collate: Collate,
    settings: FitSettings,
    run_dir: Path,
    validate: Validate | None = None,
    hardware: Hardware = Hardware(),  # noqa: B008 (frozen)
) -> list[dict[str, float]]:
    """Train ``network`` in place, going on from the last whole epoch saved in ``run_dir``.

    Parameters
    ----------
    network
        Has a method ``loss(batch)``. It is left on the CPU, in evaluation mode. Seed torch before
        building it; every later random choice follows from ``settings.seed``.
    examples, collate
        An epoch shuffles the examples and makes each batch with ``collate(some, generator)``.
        Tensors in tuples, lists and dicts are moved to the device. A batch has at least one example
        for each process.
    validate
        Scores the network after each epoch; higher is better.

    Returns
    -------
    The rows of ``run_dir/curves.csv``: epoch, loss, validation score and CPU seconds.
    """
    check_hardware(hardware)
    batch_size = max(settings.batch_size, hardware.processes)
    settings = structs.replace(settings, batch_size=batch_size)
    claim(run_dir / "fit.json", {"version": 1, "examples": len(examples), "settings": settings})
    logging.getLogger("lightning.pytorch").setLevel(logging.WARNING)
    logging.getLogger("lightning.fabric").setLevel(logging.WARNING)
    state = run_dir / RESUME_FILE
    # Left to itself, Lightning takes a lone process for a part of any Slurm job around it.
    alone: list[Any] = [LightningEnvironment()] if hardware.processes == 1 else []
    trainer = lightning.Trainer(
        accelerator=hardware.accelerator,
        devices=hardware.devices,
        num_nodes=hardware.nodes,
        precision="32-true" if _lacks_bf16(hardware) else hardware.precision,
        strategy=(DDPStrategy(find_unused_parameters=True) if hardware.processes > 1 else "auto"),
        max_epochs=settings.epochs,
        gradient_clip_val=settings.clip_norm,
        reload_dataloaders_every_n_epochs=1,
        use_distributed_sampler=False,
        plugins=[_WholeFiles(), *alone],
        default_root_dir=run_dir,
        logger=False,
        enable_checkpointing=False,
        enable_progress_bar=False,
        enable_model_summary=False,
    )
    console = Console(stderr=True, quiet=not trainer.is_global_zero, soft_wrap=True)
    progress = Progress(console=console, transient=True)
    first = _Epoch(examples, collate, settings)
    module = _Module(network.train(), first, validate, state, progress)
    _keep_freed_memory()
    with progress if console.is_terminal else nullcontext():
        _run(trainer, module, _resumable(state))
    if settings.keep == "best" and module.best:
        network.load_state_dict(module.best)
    network.cpu().eval()
    return module.curves


def check_hardware(hardware: Hardware) -> None:
    """Refuse devices that this machine or Slurm job lacks. Call it before writing anything."""
    find_device(f"{hardware.accelerator}:{hardware.devices - 1}")
    if hardware.processes == 1:
        # Whatever RANK or SLURM_PROCID say, no other process will write its files.
        rank_zero_only.rank = 0  # type: ignore[attr-defined]
    elif SLURMEnvironment.detect():
        try:
            SLURMEnvironment().validate_settings(hardware.devices, hardware.nodes)
        except (RuntimeError, ValueError) as error:
            raise ParameterError(
                f"hardware: start this Slurm job with --nodes={hardware.nodes} "
                f"--ntasks-per-node={hardware.devices}, or change hardware.nodes and .devices"
            ) from error


def _run(trainer: lightning.Trainer, module: "_Module", state: Path | None) -> None:
    """Lightning would exit with 0 after SIGTERM, and with 1 after Ctrl-C."""
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="lightning")
            trainer.fit(module, ckpt_path=state, weights_only=True)
    except SystemExit as stop:
        if isinstance(stop.__context__, KeyboardInterrupt):
            raise stop.__context__ from None
        raise SystemExit(stop.code or TERMINATED) from None
    if trainer.received_sigterm:
        raise SystemExit(TERMINATED)


class _WholeFiles(TorchCheckpointIO):
    """Lightning writes to TMPDIR and moves the file, which between file systems is a slow copy."""

    def save_checkpoint(self, checkpoint: Any, path: Any, storage_options: Any = None) -> None:
        buffer = io.BytesIO()
        torch.save(checkpoint, buffer)
        write_whole(path, buffer.getvalue())


def _keep_freed_memory() -> None:
    """Free one large block, which is never touched, so that glibc keeps smaller ones for reuse.

    It would hand each step's tensors back to the system, and fault their pages in again. Its
    thresholds for that follow the largest block yet freed, up to 32 MiB (see mallopt(3)).
    """
    np.empty(31 << 20, np.uint8)


def _lacks_bf16(hardware: Hardware) -> bool:
    """On such a CPU, torch's fallback for bf16 is many times slower than float32."""
    return hardware.accelerator == "cpu" and not (
        torch.backends.mkldnn.is_available() and torch.ops.mkldnn._is_mkldnn_bf16_supported()
    )


def _resumable(state: Path) -> Path | None:
    if not state.exists():
        return None
    try:
        torch.load(state, map_location="meta", weights_only=True)["curves"]
    except Exception as error:  # The unpickler fails in many ways on damaged bytes.
        raise InputError(f"{state}: damaged; delete it to start this run afresh") from error
    return state


@dataclass(frozen=True)
class _Epoch:
    """Process ``rank``'s share of the batches of epoch ``number``."""

    examples: Sequence[Any]
    collate: Collate
    settings: FitSettings
    number: int = 0
    rank: int = 0
    processes: int = 1

    def __len__(self) -> int:
        return math.ceil(len(self.examples) / self.settings.batch_size)

    def __iter__(self) -> Iterator[Any]:
        seed = [self.settings.seed, self.number]
        generator_of_all = np.random.default_rng(seed)
        order = generator_of_all.permutation(len(self.examples))
        generator = np.random.default_rng([*seed, self.rank + 1])
        torch.manual_seed(generator.integers(2**63))
        for batch in np.array_split(order, len(self)):
            if len(batch) < self.processes:
                # A process with no example of its own borrows one, or the others would wait for it.
                others = generator_of_all.permutation(np.setdiff1d(order, batch))
                batch = np.resize(np.r_[batch, others], self.processes)
            share = batch[self.rank :: self.processes]
            yield self.collate([self.examples[index] for index in share], generator)


class _Module(lightning.LightningModule):
    def __init__(
        self, network: Any, first: _Epoch, validate: Validate | None, state: Path, bar: Progress
    ) -> None:
        super().__init__()
        self.network, self.first, self.settings = network, first, first.settings
        self.validate, self.state, self.progress = validate, state, bar
        self.curves: list[dict[str, float]] = []
        self.best: dict[str, Tensor] = {}

    def train_dataloader(self) -> _Epoch:
        rank, processes = self.global_rank, self.trainer.world_size
        return replace(self.first, number=len(self.curves), rank=rank, processes=processes)

    def configure_optimizers(self) -> Any:
        settings = self.settings
        optimiser = torch.optim.AdamW(
            self.network.parameters(),
            lr=settings.learning_rate,
            eps=settings.epsilon,
            weight_decay=settings.weight_decay,
            fused=settings.clip_norm is None or self.trainer.precision == "32-true",
        )
        if settings.schedule == "constant":
            return optimiser
        steps = settings.epochs * len(self.first)

        def rate(step: int) -> float:
            return min((step + 1) / (WARM_UP * steps), (1 - step / steps) / (1 - WARM_UP), 1)

        schedule = torch.optim.lr_scheduler.LambdaLR(optimiser, rate)
        return [optimiser], [{"scheduler": schedule, "interval": "step"}]

    def on_train_start(self) -> None:
        steps = len(self.first)
        total, done = self.settings.epochs * steps, len(self.curves) * steps
        self.task = self.progress.add_task("Training", total=total, completed=done)
        self.trainer.should_stop = self._out_of_patience()

    def on_train_epoch_start(self) -> None:
        self.losses: list[Tensor] = []
        self.started = time.process_time()

    def training_step(self, batch: Any) -> Tensor:
        loss = self.network.loss(batch)
        self.losses.append(loss.detach())
        self.progress.advance(self.task)
        return loss

    def on_train_epoch_end(self) -> None:
        """Save the state and the curves, and show the epoch's figures."""
        self.finish_epoch()
        self.trainer.save_checkpoint(self.state, weights_only=False)
        rows = [[f"{value:.5g}" for value in row.values()] for row in self.curves]
        table = "".join(",".join(row) + "\n" for row in [list(self.curves[0]), *rows])
        on_first_process(lambda: write_whole(self.state.with_name("curves.csv"), table))
        figures = ", ".join(map(" ".join, zip(self.curves[0], rows[-1], strict=True)))
        self.progress.console.out(f"{self.state.parent}: {figures}", highlight=False)

    def finish_epoch(self) -> None:
        """Add the epoch's row to the curves, and keep its weights if they are the best so far."""
        loss = float(self.trainer.strategy.reduce(torch.stack(self.losses).float().mean()))
        if not math.isfinite(loss):
            raise ParameterError("training diverged; lower the learning rate")
        row = {"epoch": len(self.curves) + 1, "loss": loss}
        if self.validate:
            with torch.no_grad():
                score = float(self.validate(self.network.eval()))
            self.network.train()
            row["validation"] = self.trainer.strategy.broadcast(score)
        self.curves.append(row | {"cpu_seconds": time.process_time() - self.started})
        if self.validate and not self._epochs_since_best():
            weights = self.network.state_dict()
            self.best = {name: tensor.to("cpu", copy=True) for name, tensor in weights.items()}
        self.trainer.should_stop = self._out_of_patience()

    def _epochs_since_best(self) -> int:
        """Of epochs that tie, the later counts as the best."""
        return int(np.argmax([row.get("validation", 0) for row in self.curves[::-1]] or [0]))

    def _out_of_patience(self) -> bool:
        return self._epochs_since_best() >= (self.settings.patience or math.inf)

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        checkpoint.update(curves=self.curves, best=self.best)

    def on_load_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        self.curves, self.best = checkpoint["curves"], checkpoint["best"]
