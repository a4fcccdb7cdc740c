import io

from PIL import Image

from local_websearch.extract.image import prepare


def test_a_large_16_bit_grey_picture_keeps_its_shades():
    image, buffer = Image.new("I;16", (2400, 10), 0x4040), io.BytesIO()
    image.paste(Image.new("I;16", (1200, 10), 0xC0C0))
    image.save(buffer, "PNG")
    shown = Image.open(io.BytesIO(prepare(buffer.getvalue(), 1200)[1].data)).convert("L")
    assert (shown.getpixel((100, 2)), shown.getpixel((1100, 2))) == (0xC0, 0x40)
