"""What the chapters share for getting data: files, benchmarks and checked tables."""

from fairlm_core.datasets.loading import load_table
from fairlm_core.datasets.tables import Source, Table, TableKind

__all__ = ["Source", "Table", "TableKind", "load_table"]
