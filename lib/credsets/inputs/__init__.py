"""The door: whatever a caller holds becomes float64 arrays here, or an error that names the cause.

Nothing here imports pandas, and nothing writes to the caller's arrays.
"""

from credsets.inputs.arrays import LARGEST, Floats, refuse
from credsets.inputs.data import (
    Data,
    common_index,
    index_of,
    read_data,
    read_design,
    read_new_design,
    read_values,
)
from credsets.inputs.options import Seed, read_count, read_flag, read_number

__all__ = [
    "LARGEST",
    "Data",
    "Floats",
    "Seed",
    "common_index",
    "index_of",
    "read_count",
    "read_data",
    "read_design",
    "read_flag",
    "read_new_design",
    "read_number",
    "read_values",
    "refuse",
]
