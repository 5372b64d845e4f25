"""Finds the job's GPUs, of whichever vendor."""

import functools
import os
from pkgutil import resolve_name

from ghbench.errors import counted
from ghbench.machine.gpus.vendor import BrokenDriver, Inventory, Vendor

# The first that has GPUs is used.
VENDORS = ("nvidia:Nvidia", "amd_smi:AmdSmi", "rocm_smi:RocmSmi", "iluvatar:Iluvatar")


@functools.cache
def find_gpus() -> Inventory:
    faults = []
    for name in VENDORS:
        vendor: Vendor = resolve_name(f"{__package__}.{name}")()
        try:
            gpus = vendor.find()
        except BrokenDriver as fault:
            faults.append(str(fault))
            continue
        if visible := vendor.visible(gpus):
            return Inventory(vendor, visible)
        if gpus:
            names = (name for name in vendor.visibility_variables if name in os.environ)
            settings = " and ".join(f"{name}='{os.environ[name]}'" for name in names)
            return Inventory(vendor, absence=f"{settings} hides its {counted(len(gpus), 'GPU')}")
    if faults:
        return Inventory(absence=faults[0], is_broken=True)
    return Inventory(absence="no driver that ghbench knows reports a GPU")
