"""Motivic's own result file: versioned JSON that can be edited by hand and read again."""

from scoreio.results.result_json.read import read_result_json
from scoreio.results.result_json.write import write_result_json

__all__ = ["read_result_json", "write_result_json"]
