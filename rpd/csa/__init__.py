"""CSA, the motif discovery algorithm that Wang, Kuo and Su (2025) ran after their note filters."""

from rpd.csa.method import Csa

__all__ = ["Csa"]
