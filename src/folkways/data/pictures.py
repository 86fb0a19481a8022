"""Decode any picture into the one form that every backend gets."""

import io
import math
import re
import warnings
from contextlib import suppress
from typing import NamedTuple

import numpy as np
import pillow_heif
from PIL import ExifTags, Image, ImageCms, ImageOps, UnidentifiedImageError

from folkways.core.errors import MediaError
from folkways.core.request import Media, Picture
from folkways.core.wording import shorten
from folkways.data.limits import MAX_PICTURE_BYTES, MAX_PIXELS

pillow_heif.register_heif_opener()
# Pillow's own guard would refuse a phone's 200 megapixels. Ours is checked before decoding.
if Image.MAX_IMAGE_PIXELS is not None:
    Image.MAX_IMAGE_PIXELS = max(Image.MAX_IMAGE_PIXELS, MAX_PIXELS)
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)

# Not every format that Pillow knows: its EPS reader, for one, runs another program.
_FORMATS = ("JPEG", "PNG", "WEBP", "GIF", "AVIF", "HEIF", "TIFF", "BMP", "JPEG2000", "PPM")
_TOO_LARGE = f"reaches the limit of {MAX_PIXELS // 1_000_000} megapixels"
_LARGEST_PNG = 5_000_000
_JPEG_MARKER = re.compile(rb"\xff[^\x00\xff\xd0-\xd7]")
_END_OF_IMAGE = 0xD9
_COMMENT = 0xFE
_APPLICATION_DATA = range(0xE0, 0xF0)
_JFIF = 0xE0
_ADOBE = 0xEE


class _Decoded(NamedTuple):
    image: Image.Image
    is_plain_jpeg: bool
    """Whether the file is a JPEG that needed no turning, shrinking or change of colours."""


def decode(picture: Picture) -> Image.Image:
    """Decode a picture's first frame: upright, in sRGB, on white and with no metadata."""
    return _decode(picture, _content(picture.media)).image


def encode(picture: Picture) -> tuple[str, bytes]:
    """Make a media type and a file for a server, with the pixels that `decode` gives.

    Only a picture too large to send without loss is compressed again, at high quality.
    """
    content = _content(picture.media)
    # A JPEG that needs no change is decoded only to prove it whole, so as small as can be.
    is_jpeg = content.startswith(b"\xff\xd8")
    if is_jpeg and _decode(picture, content, draft=1).is_plain_jpeg:
        bare = _without_metadata(content)
        if bare:
            return "image/jpeg", bare
    image = _decode(picture, content).image
    png = _saved(image, "PNG", compress_level=3)
    if len(png) <= _LARGEST_PNG:
        return "image/png", png
    return "image/jpeg", fine_jpeg(image)


def cut_out(media: Media, side: int) -> Image.Image | None:
    """Decode a picture with its transparency, cropped to what is opaque. None if it has none."""
    colours = decode(Picture(media, side))
    source = Image.open(io.BytesIO(_content(media)), formats=_FORMATS)
    upright = ImageOps.exif_transpose(source)
    alpha = upright.convert("RGBA").getchannel("A").resize(colours.size)
    if np.asarray(alpha).min() > 127 or not alpha.getbbox():
        return None
    colours.putalpha(alpha)
    return colours.crop(alpha.getbbox())


def fine_jpeg(image: Image.Image) -> bytes:
    """Encode as a JPEG of high quality, for a model to see."""
    return _saved(image, "JPEG", quality=95, subsampling=0)


def thumbnail(media: Media, side: int) -> Image.Image:
    """Decode a small copy quickly. Its pixels may differ a little from those of `decode`."""
    return _decode(Picture(media, side), _content(media), draft=side).image


def small_webp(image: Image.Image, quality: int = 55) -> bytes:
    """Encode quickly as a small WebP, for a page to show."""
    return _saved(image, "WEBP", quality=quality, method=0)


def _content(media: Media) -> bytes:
    with media.open() as file:
        if file.seek(0, io.SEEK_END) >= MAX_PICTURE_BYTES:
            raise MediaError(f"{media.name} reaches the limit of {MAX_PICTURE_BYTES // 10**6} MB")
        file.seek(0)
        return file.read()


def _decode(picture: Picture, content: bytes, draft: int = 0) -> _Decoded:
    """Decode a picture's file, or raise `MediaError`.

    With `draft`, a JPEG may come smaller, though with at least that many pixels on its longer side.
    """
    name = picture.media.name
    side = picture.max_side
    try:
        source = Image.open(io.BytesIO(content), formats=_FORMATS)
        if source.width * source.height >= MAX_PIXELS:
            raise MediaError(f"{name} {_TOO_LARGE}")
        profile = _colour_profile(source)
        is_plain_jpeg = (
            source.format in ("JPEG", "MPO")
            and source.mode == "RGB"
            and source.getexif().get(ExifTags.Base.Orientation, 1) == 1
            and profile is None
            and max(source.size) <= (side or MAX_PIXELS)
        )
        if draft:
            shrink = min(1, draft / max(source.size))
            size = (math.ceil(source.width * shrink), math.ceil(source.height * shrink))
            source.draft(None, size)
        image = _on_white(ImageOps.exif_transpose(source), profile)
        if side:
            image.thumbnail((side, side), Image.Resampling.LANCZOS)
    except UnidentifiedImageError:
        raise MediaError(f"{name} is not a picture in a known format") from None
    except Image.DecompressionBombError:
        raise MediaError(f"{name} {_TOO_LARGE}") from None
    except MediaError:
        raise
    except Exception as error:  # decoders raise all sorts on a damaged file
        raise MediaError(f"{name} is damaged ({shorten(str(error), 100)})") from None
    image.info.clear()
    return _Decoded(image, is_plain_jpeg)


def _colour_profile(image: Image.Image) -> ImageCms.ImageCmsProfile | None:
    """Read the embedded profile. None if it is sRGB already or cannot be read."""
    with suppress(KeyError, TypeError, OSError, ImageCms.PyCMSError):
        profile = ImageCms.ImageCmsProfile(io.BytesIO(image.info["icc_profile"]))
        if not ImageCms.getProfileDescription(profile).startswith("sRGB"):
            return profile
    return None


def _on_white(image: Image.Image, profile: ImageCms.ImageCmsProfile | None) -> Image.Image:
    """Convert to 8-bit sRGB, with white behind what is transparent."""
    if image.mode.startswith(("I", "F")):
        image = _to_eight_bits(image)
    alpha = image.convert("RGBA").getchannel("A") if image.has_transparency_data else None
    colours = image.convert("RGB" if alpha is None else "RGBA").convert("RGB")
    if profile is not None:
        with suppress(ImageCms.PyCMSError):  # a profile that does not fit the picture
            source = image if image.mode in ("CMYK", "L") else colours
            srgb = ImageCms.createProfile("sRGB")
            colours = ImageCms.profileToProfile(source, profile, srgb, outputMode="RGB") or colours
    if alpha is None:
        return colours
    return Image.composite(colours, Image.new("RGB", image.size, "white"), alpha)


def _to_eight_bits(image: Image.Image) -> Image.Image:
    """Scale deep grey to 8 bits. Pillow's own conversion clips at 255, which turns it white."""
    levels = np.asarray(image, dtype=np.float32)
    if image.mode != "F":
        white = 65535
    elif levels.max() <= 1:
        white = 1
    else:
        white = 255
    grey = np.clip(np.rint(levels * (255 / white)), 0, 255).astype(np.uint8)
    if "transparency" in image.info:
        grey[levels == image.info["transparency"]] = 255
    return Image.fromarray(grey)


def _without_metadata(jpeg: bytes) -> bytes | None:
    """Copy a JPEG's first picture without comments and application data. None if it has no end."""
    kept = [jpeg[:2]]
    position = 2
    while marker := _JPEG_MARKER.search(jpeg, position):
        start, end = marker.span()
        kind = jpeg[end - 1]
        kept.append(jpeg[position:start])
        if kind == _END_OF_IMAGE:
            return b"".join([*kept, marker[0]])
        length = int.from_bytes(jpeg[end : end + 2])
        position = end + length
        is_metadata = kind in _APPLICATION_DATA or kind == _COMMENT
        # JFIF's and Adobe's short headers say how the colours are stored.
        is_colour_header = kind in (_JFIF, _ADOBE) and length <= 16
        if is_colour_header or not is_metadata:
            kept.append(jpeg[start:position])
    return None


def _saved(image: Image.Image, format_name: str, **settings: int) -> bytes:
    file = io.BytesIO()
    image.save(file, format_name, **settings)
    return file.getvalue()
