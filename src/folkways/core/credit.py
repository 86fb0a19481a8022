"""Who made a published benchmark, and on what terms it is used."""

from pydantic import BaseModel


class Credit(BaseModel, frozen=True):
    title: str
    licence: str
    citation: str
