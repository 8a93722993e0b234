"""Where in a record each attribute lies, and reading it from there."""

from uwm.wrapper.fields.locating import locate
from uwm.wrapper.fields.notation import parse_position
from uwm.wrapper.fields.position import Position
from uwm.wrapper.fields.reading import read
from uwm.wrapper.fields.region import Region

__all__ = ["Position", "Region", "locate", "parse_position", "read"]
