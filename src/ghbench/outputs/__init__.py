"""Records tensors on one device, to compare them with another's.

`Case` and `save` are the helper that a benchmark imports. This file and `helper/` are all that its
Python is given, so they need only NumPy.
"""

from .helper.case import Case
from .helper.tensors import save

__all__ = ["Case", "save"]
