# The learned method on BPS-Motif alone: one ensemble for new scores, and one for each fold.
version: 1
procedure: learned
out: runs/learned
dataset: bps-motif
members: 5
network: {width: 64, blocks: 2, pool_width: 10, embedding: 16, dropout: 0.1, judge_width: 32}
fit: {epochs: 36, batch_size: 1, learning_rate: 0.004, weight_decay: 0.05, clip_norm: 1, keep: last}
judge_fit: {epochs: 2, batch_size: 2, learning_rate: 0.005, weight_decay: 1.5, keep: last}
hardware: {precision: bf16-mixed}  # use 32-true on a processor without bfloat16 instructions
