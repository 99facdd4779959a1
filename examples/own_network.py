"""Does a small GRU find motif notes better than the skyline, and do pseudo-labels help it?"""

import numpy as np
from torch import Tensor, nn

import motivic


class Gru(nn.Module):
    def __init__(self, width: int = 32) -> None:
        super().__init__()
        self.gru = nn.GRU(4, width, batch_first=True, bidirectional=True)
        self.head = nn.Linear(2 * width, 1)

    def features(self, score: motivic.Score) -> np.ndarray:
        """A row for each note: its height, its length, and the step and time from the last."""
        beat = score.ticks_per_crotchet
        step = np.diff(score.pitch, prepend=score.pitch[0])
        wait = np.diff(score.onset, prepend=score.onset[0]) / beat
        columns = (score.pitch - 64) / 12, np.log2(score.duration / beat), step / 12, np.log1p(wait)
        return np.stack(columns, axis=1)

    def forward(self, notes: Tensor) -> Tensor:
        """From (windows, notes, 4) to a logit for each note."""
        return self.head(self.gru(notes)[0])


if __name__ == "__main__":
    settings = {"model.kind": "own_network:Gru", "pseudo_labels.melody": "meloid"}
    out = motivic.train("cnn", seeds=3, settings=settings | {"out": "runs/gru"})

    runs = {"skyline": motivic.crossval("bps-motif", "none", mnid="skyline")}
    for name in ("supervised", "pl", "mi"):
        mnid = f"own_network:Gru@{out}/seed{{seed}}/{name}"
        runs[name] = motivic.crossval("bps-motif", "none", mnid=mnid)

    print(motivic.compare(runs))
    print(motivic.compare({"pl": runs["pl"], "mi": runs["mi"]}))
