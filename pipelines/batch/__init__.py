"""Many scores into one folder of results, resumably, with any job and any writer."""

from pipelines.batch.ledger import Entry
from pipelines.batch.run import INDEX_FILE, SUMMARY_FILE, run_batch
from pipelines.batch.task import Batch

__all__ = ["INDEX_FILE", "SUMMARY_FILE", "Batch", "Entry", "run_batch"]
