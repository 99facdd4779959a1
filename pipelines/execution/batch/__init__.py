"""Many scores into one folder of results, resumably, with any job and any writer."""

from pipelines.execution.batch.folder import INDEX_FILE, SUMMARY_FILE
from pipelines.execution.batch.run import BatchTally, run_batch
from pipelines.execution.batch.task import Batch, Search

__all__ = ["INDEX_FILE", "SUMMARY_FILE", "Batch", "BatchTally", "Search", "run_batch"]
