# Pre-trains the compact MidiBERT. `scores` is any folder of scores.
version: 1
procedure: pre-training
out: runs/midibert-encoder
scores: corpus
model:
  kind: midibert
  embedding_size: 32
  hidden_size: 128
  num_hidden_layers: 4
  num_attention_heads: 4
  intermediate_size: 256
  max_position_embeddings: 128
  dropout: 0
  attention_dropout: 0
  transposition: 5
drawn_share: 0.25
held_out_share: 0.01
fit: {epochs: 118, batch_size: 16, learning_rate: 0.002, weight_decay: 0.01, clip_norm: 1}
hardware: {accelerator: cpu, precision: bf16-mixed}
