# MidiBERT at full size, with the settings of Wang et al. (2025). It needs a GPU, and the
# pre-trained weights of MidiBERT's authors, with four fields or six: --set init=PATH.
version: 1
procedure: note-filter
out: runs/midibert-paper
dataset: bps-motif
init: pretrain_model.ckpt
model:
  kind: midibert
  embedding_size: 256
  hidden_size: 768
  num_hidden_layers: 12
  num_attention_heads: 12
  intermediate_size: 3072
  classifier_size: 256
  max_position_embeddings: 512
  dropout: 0.1
  attention_dropout: 0.1
  motif_weight: 2
  octave_copies: true
fit:
  epochs: 10
  batch_size: 8
  learning_rate: 2.0e-5
  weight_decay: 0.01
  epsilon: 1.0e-6
  schedule: constant
  keep: best
  seed: 2021
pseudo_labels:
  variants: [pl, mi]
  scores: mozart
  melody: meloid
  released: false  # true takes the authors' own pseudo-labels
hardware: {accelerator: cuda, precision: 32-true}
