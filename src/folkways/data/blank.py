"""Tell a picture that shows nothing, as some services send in place of a refusal."""

import numpy as np

from folkways.core.request import Media
from folkways.data.pictures import thumbnail

_SIDE = 128
_NOISE = 10  # in levels of 255


def is_blank(media: Media) -> bool:
    """Whether a picture is of one colour all over."""
    pixels = np.asarray(thumbnail(media, _SIDE)).reshape(-1, 3)
    return bool(np.ptp(pixels, axis=0).max() <= _NOISE)
