"""The weights behind the trained filters of the tables."""

from dataclasses import dataclass, field
from pathlib import Path

SHIPPED = {"cnn-mi": "cnn", "midibert-mi": "midibert"}

# The config that trains each, and the folder of its run in which it then lies.
NOT_SHIPPED = {
    "cnn": ("cnn", "supervised"),
    "cnn-pl": ("cnn", "pl"),
    "cnn-paper": ("cnn-paper", "supervised"),
    "cnn-paper-pl": ("cnn-paper", "pl"),
    "cnn-paper-mi": ("cnn-paper", "mi"),
    "midibert": ("midibert", "supervised"),
    "midibert-pl": ("midibert", "pl"),
}


@dataclass(frozen=True)
class Trainer:
    """Trains the filters that are not shipped, into ``runs/CONFIG``."""

    runs: Path
    data_dir: Path | None = None
    device: str = "cpu"
    _finished: set[str] = field(default_factory=set, init=False)

    def weights(self, name: str) -> Path:
        """The folder of a filter's five folds. Whatever it lacks is trained first."""
        from pipelines.training.config import load_procedure

        config, variant = NOT_SHIPPED[name]
        overrides: dict[str, object] = {"out": self.runs / config, "data_dir": self.data_dir}
        overrides["hardware.accelerator"] = self.device.partition(":")[0]
        if variant == "supervised":
            overrides["pseudo_labels"] = None
        else:
            overrides["pseudo_labels.variants"] = [variant]
        if name not in self._finished:  # Even a finished run labels the Mozart sonatas again.
            load_procedure(config, overrides).run(None)
            self._finished.add(name)
        return self.runs / config / variant
