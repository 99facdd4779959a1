# The motif-note CNN by the six steps of Wang et al. (2025): MeloID, a teacher, and two students.
version: 1
procedure: note-filter
out: runs/cnn
dataset: bps-motif
model:
  kind: cnn
  kernels: 16
  column_widths: [1, 2, 4]
  features: 48
  dropout: 0.1
  motif_weight: 2.5
  stretches: [0.5, 0.67, 1, 1, 1.5, 2]
fit: {epochs: 5, batch_size: 4, learning_rate: 0.005, weight_decay: 0.1, keep: last}
threshold: 0.5
pseudo_labels:
  variants: [pl, mi]
  scores: mozart
  melody: meloid.yaml  # or meloid, for the shipped weights
  released: false
