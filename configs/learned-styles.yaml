# The shipped default: one line model for all styles. It needs the sets under `styles/`.
version: 1
procedure: learned
out: runs/learned-styles
dataset:
  - {name: bps-motif, weight: 1}
  # Their analysts marked only some of what repeats.
  - {name: renaissance, weight: 0.3, unmarked: 0.6, arrangements: {given: 0.85, bare: 0.15}}
  - {name: folk, weight: 0.15, unmarked: 0.6, arrangements: {given: 1}}
  # A letter there often means "material of this group".
  - {name: orchestra, weight: 0.8, grouping: 0.1, arrangements: {given: 1}}
  - {name: planted, weight: 0.6, arrangements: {given: 0.8, doubled: 0.2}}
members: null  # one for each fold, so that related pieces stay together
whole_members: 3
judge_rounds: 2
network: {width: 64, blocks: 2, pool_width: 10, embedding: 16, dropout: 0.1, judge_width: 48}
fit: {epochs: 19, batch_size: 1, learning_rate: 0.004, weight_decay: 0.05, clip_norm: 1, keep: last}
judge_fit: {epochs: 5, batch_size: 8, learning_rate: 0.01, weight_decay: 1, keep: last}
hardware: {precision: bf16-mixed}  # use 32-true on a processor without bfloat16 instructions
