"""Check any file that a user names."""

from ..model.model import Model
from ..model.recording.mistakes import Mistake
from ..scripts.child import launch_of, run_script_job
from .findings import Report, finding_of
from .script import check_script


def check(model: Model) -> Report:
    if not model.is_script:
        from .model_file import check_model_file  # here, so that checking a script does not load Numba

        return check_model_file(model)
    try:
        return run_script_job(check_script, launch_of(model))
    except Mistake as mistake:
        return Report([finding_of(mistake)], passed=[])
