"""Evicts cache entries at low priority: python -m gocell_compiler.cache ROOT BYTES"""

import os
import sys
from pathlib import Path

from .store import Store

os.nice(10)
Store(Path(sys.argv[1])).trim_entries(int(sys.argv[2]))
