"""What the assignments' checks are written with."""

from fairlm_core.checking.answers import Answer, call, shown
from fairlm_core.checking.kernel import keep_going
from fairlm_core.checking.trials import Trial

__all__ = ["Answer", "Trial", "call", "keep_going", "shown"]
