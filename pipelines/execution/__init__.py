"""Running jobs and keeping what they write: workers, batches, progress and safe outputs."""
