# The CNN as Wang et al. (2025) describe it: MeloID's four layers, with 16 kernels of 33 x 17,
# zero-padded, on the plain piano roll. They give no training settings, so those are ours.
version: 1
procedure: note-filter
out: runs/cnn-paper
dataset: bps-motif
model:
  kind: dense-cnn
  kernels: 16
  window_notes: 48
  motif_weight: 2
  stretches: [0.5, 1, 1, 2]
fit: {epochs: 5, batch_size: 8, learning_rate: 0.003, weight_decay: 0.3, keep: last}
threshold: 0.45
pseudo_labels:
  variants: [pl, mi]
  scores: mozart
  melody: meloid  # the shipped weights; meloid.yaml trains them
  released: false
