"""Settings that name a user's files."""

from typing import Annotated

from pydantic import BeforeValidator, ConfigDict, Field

from recov.settings.fields import Section, Whole, as_list

Label = Annotated[str, BeforeValidator(str), Field(pattern=r"^[^\W_][\w.-]{0,79}$")]


class Data(Section):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    files: Annotated[list[str], BeforeValidator(as_list), Field(min_length=1)]
    variable: str | None = None
    time_axis: str | None = None
    site_axis: str | None = None
    slice: str | None = None
    burn_in: Whole = 0
