# The theme level's scorers: one set for new scores, and one for each fold.
version: 1
procedure: themes
out: runs/themes
sources:
  - {dataset: pop}
  - {dataset: orchestra, weight: 0.6, ends: false}
  - {dataset: classical, weight: 1.2}
  - {dataset: generated}
generated_pieces: 400
members: 4
width: 48
rows: 250000
noise: 0.3  # so that what is learnt from songs and random tunes holds for other music
fit: {epochs: 6, batch_size: 4, learning_rate: 0.01, weight_decay: 1, keep: last}
