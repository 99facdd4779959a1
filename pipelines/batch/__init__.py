"""Many scores into one folder of results, resumably, with any job and any writer."""

from pipelines.batch.folder import INDEX_FILE, SUMMARY_FILE
from pipelines.batch.run import BatchTally, run_batch
from pipelines.batch.task import Batch, Search

__all__ = ["INDEX_FILE", "SUMMARY_FILE", "Batch", "BatchTally", "Search", "run_batch"]
