"""Finds copied programs among those that it is handed. Importing it loads numpy and tree-sitter."""

from harness.similarity.analysis import Analysis, analyse
from harness.similarity.comparison import Comparison, Group, Pair, compare
from harness.similarity.evidence import Region
from harness.similarity.page import evidence_page
from harness.similarity.programs import InterruptUse, Program, Starter, export_layout
from harness.similarity.report import comparison_json, comparison_text

__all__ = [
    "Analysis",
    "Comparison",
    "Group",
    "InterruptUse",
    "Pair",
    "Program",
    "Region",
    "Starter",
    "analyse",
    "compare",
    "comparison_json",
    "comparison_text",
    "evidence_page",
    "export_layout",
]
