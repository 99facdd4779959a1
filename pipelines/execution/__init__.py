"""Running jobs and keeping what they write: workers, progress and safe outputs."""
