# The compact MidiBERT: a teacher and two students in each fold, from the shipped encoder.
version: 1
procedure: note-filter
out: runs/midibert
dataset: bps-motif
init: midibert-encoder  # or runs/midibert-encoder/encoder.safetensors
model:
  kind: midibert
  embedding_size: 32
  hidden_size: 128
  num_hidden_layers: 4
  num_attention_heads: 4
  intermediate_size: 256
  classifier_size: 64
  max_position_embeddings: 128
  dropout: 0.1
  attention_dropout: 0
  motif_weight: 2.5
  bar_scales: [1, 0.5, 2]
  transposition: 5
  octave_copies: true
# One epoch reads each piece six or eight times: at two offsets, in three or four versions.
fit: {epochs: 1, batch_size: 8, learning_rate: 0.0004, weight_decay: 0.01, clip_norm: 1}
threshold: 0.35
pseudo_labels:
  variants: [pl, mi]
  scores: mozart
  melody: meloid
  released: false
hardware: {accelerator: cpu, precision: bf16-mixed}
