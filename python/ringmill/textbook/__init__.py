"""The papers' schemes as they were printed, for study. Nothing here is secure."""

from ringmill.textbook.ntru import Ntru, NtruSecret

__all__ = ["Ntru", "NtruSecret"]
