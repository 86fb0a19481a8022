"""Read what a page holds for its script."""

import html
import json
import re


def packed(folder):
    """The items and replies of the first task on a run's page."""
    page = (folder / "report.html").read_text("utf-8")
    return json.loads(html.unescape(re.search(r"<template[^>]*>(.*?)</template>", page, re.S)[1]))
