"""The Python API for experiments: training, datasets, comparisons, data frames, embeddings."""
