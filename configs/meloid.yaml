# MeloID, the melody CNN, in five folds on the Mozart sonatas.
version: 1
procedure: note-filter
out: runs/meloid
dataset: mozart
model:
  kind: meloid
  kernels: 21
  moved_share: 0  # Simonetta et al. use a third, which scored lower on validation in so short a run
fit: {epochs: 4, batch_size: 8, learning_rate: 0.003, weight_decay: 0.01, keep: best}
threshold: 0.45
