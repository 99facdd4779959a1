"""The weights behind the trained filters of the tables."""

from dataclasses import dataclass
from pathlib import Path

SHIPPED = {"cnn-mi": "cnn", "midibert-mi": "midibert"}

# Each is trained by the config named before the hyphen, into the folder of this name.
NOT_SHIPPED = {
    "cnn": "supervised",
    "cnn-pl": "pl",
    "midibert": "supervised",
    "midibert-pl": "pl",
}


@dataclass(frozen=True)
class Trainer:
    """Trains the filters that are not shipped, into ``runs/CONFIG``."""

    runs: Path
    data_dir: Path | None = None
    device: str = "cpu"

    def weights(self, name: str) -> Path:
        """The folder of a filter's five folds. Whatever it lacks is trained first."""
        from pipelines.training.config import load_procedure

        config, variant = name.partition("-")[0], NOT_SHIPPED[name]
        overrides: dict[str, object] = {"out": self.runs / config, "data_dir": self.data_dir}
        overrides["hardware.accelerator"] = self.device.partition(":")[0]
        if variant == "pl":
            overrides["pseudo_labels.variants"] = ["pl"]
        else:
            overrides["pseudo_labels"] = None
        load_procedure(config, overrides).run(None)
        return self.runs / config / variant
