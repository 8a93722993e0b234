"""Wrappers: learning a site's grammar, and running it to get the site's records."""

from uwm.wrapper.learner import learn
from uwm.wrapper.repair import Reading, read_listing
from uwm.wrapper.wrappers import Wrapper, load_wrapper, parse_wrapper

__all__ = ["Reading", "Wrapper", "learn", "load_wrapper", "parse_wrapper", "read_listing"]
