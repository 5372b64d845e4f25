"""Records tensors on one device, to compare them with another's.

`Case` and `save` are the helper that a benchmark imports. Its Python is given only this file and
`ghbench.helper`, so they need only NumPy.
"""

from ghbench.helper.case import Case
from ghbench.helper.tensors import save

__all__ = ["Case", "save"]
