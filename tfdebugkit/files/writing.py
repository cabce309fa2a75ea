"""Write a report so that a failure leaves what was there before."""

import os
from pathlib import Path

from tfdebugkit.report import UsageError


def write_whole(path: Path, text: str) -> None:
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".tfdebugkit-{os.urandom(4).hex()}")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        draft.write_text(text, encoding="utf-8")
        draft.replace(target)
    except OSError as error:
        raise UsageError(f"{path} could not be written: {error.strerror}. Nothing was changed.") from None
    finally:
        if draft.exists():
            draft.unlink()
