"""A question among the arrays of an archive."""

import json
from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from recov.question import Question


def as_arrays(question: Question) -> dict[str, str]:
    return {"question": json.dumps(asdict(question))}


def from_arrays(arrays: Mapping[str, Any], sites_in_version_1: int) -> Question:
    return Question(**json.loads(str(arrays["question"]))) if "question" in arrays else Question(sites_in_version_1)
