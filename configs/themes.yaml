# The theme level's scorers: one pair for new scores, and one for each fold.
version: 1
procedure: themes
out: runs/themes
sources:
  - {dataset: pop}
  - {dataset: orchestra, weight: 0.4, ends: false}
  - {dataset: generated}
generated_pieces: 400
members: 4
width: 48
rows: 200000
noise: 0.05
fit: {epochs: 4, batch_size: 4, learning_rate: 0.01, weight_decay: 0.1, keep: last}
