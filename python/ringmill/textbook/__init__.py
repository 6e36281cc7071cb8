"""The papers' schemes as they were printed, for study. Nothing here is secure."""

from ringmill.textbook.glp import Glp, GlpAttempt
from ringmill.textbook.ntru import Ntru, NtruSecret

__all__ = ["Glp", "GlpAttempt", "Ntru", "NtruSecret"]
