version: 1
procedure: note-filter
out: runs/tiny
dataset: annotated
model: {kind: cnn, kernels: 2, features: 8}
fit: {epochs: 2, batch_size: 4, learning_rate: 2e-2, keep: last}
