"""Generated image sets of several kinds, with planted copies and shared overlays."""

import io

import numpy as np
from PIL import Image, ImageDraw, ImageEnhance, ImageOps


def noise(random, cells, size, spread=60):
    small = np.clip(128 + spread * random.normal(size=(cells, cells, 3)), 0, 255).astype("u1")
    return Image.fromarray(small).resize(size, Image.Resampling.BICUBIC)


def texture(random):
    return Image.blend(noise(random, 7, (256, 192)), noise(random, 40, (256, 192)), 0.4)


def shapes(random):
    image = Image.new("RGB", (240, 240), "white")
    draw = ImageDraw.Draw(image)
    for _ in range(25):
        corner, colour = random.integers(0, 200, 2), tuple(random.integers(0, 256, 3))
        (draw.ellipse if random.random() < 0.5 else draw.rectangle)(
            [*corner, *(corner + random.integers(8, 70, 2))], colour
        )
    return image


def smooth(random):
    return noise(random, 3, (160, 120), 45)


def tiny(random):
    return noise(random, 6, (24, 24))


def recompressed(image, quality=40):
    content = io.BytesIO()
    image.save(content, "JPEG", quality=quality)
    return Image.open(content).convert("RGB")


WHOLE = {
    "exact": lambda image: image,
    "recompressed": recompressed,
    "resized": lambda image: image.resize((image.width * 2 // 3, image.height * 2 // 3)),
    "mirrored": ImageOps.mirror,
    "turned": lambda image: image.transpose(Image.Transpose.ROTATE_90),
    "recoloured": lambda image: ImageEnhance.Brightness(ImageEnhance.Color(image).enhance(0.3)).enhance(0.8),
}
PARTIAL = {
    "cropped": lambda image: image.crop(
        (image.width // 5, image.height // 8, image.width * 9 // 10, image.height * 7 // 8)
    ),
    "rotated": lambda image: image.rotate(23, Image.Resampling.BICUBIC),
    "mirrored and cropped": lambda image: recompressed(
        ImageOps.mirror(image).crop((25, 20, image.width, image.height)), 70
    ),
}
KINDS = {
    "texture": (texture, WHOLE | PARTIAL),
    "shapes": (shapes, WHOLE | PARTIAL),
    "smooth": (smooth, WHOLE),
    "tiny": (tiny, WHOLE),
}


def overlaid(image, overlay):
    image = image.copy()
    draw, (width, height) = ImageDraw.Draw(image, "RGBA"), image.size
    if overlay == "watermark":
        draw.text((width / 2, height / 2), "© PHOTO\nSTOCK 24", (255, 255, 255, 190), font_size=width / 7, anchor="mm")
    elif overlay == "caption":
        draw.rectangle((0, height * 0.8, width, height), "black")
        draw.text((2, height * 0.82), "Clinic 7, left arm, x10", "white", font_size=height / 9)
    elif overlay == "ruler":
        for at in range(0, width, 6):
            draw.line((at, 0, at, height / (12 if at % 30 else 6)), "black")
    elif overlay == "border":
        draw.rectangle((0, 0, width - 1, height - 1), outline="black", width=max(width // 12, 1))
    elif overlay == "vignette":
        mask = Image.new("L", image.size)
        ImageDraw.Draw(mask).ellipse((0, 0, width, height), 255)
        image = Image.composite(image, Image.new("RGB", image.size), mask)
    return image


OVERLAYS = ["watermark", "caption", "ruler", "border", "vignette"]


def write_set(folder, kind, count, seed=0, copies=None, ending="png"):
    """The files, and the change behind each planted pair. A quarter of the images carry an overlay."""
    random, (make, changes), paths, planted = np.random.default_rng(seed), KINDS[kind], [], {}

    def save(image):
        paths.append(folder / f"{len(paths)}.{ending}")
        image.save(paths[-1], compress_level=0, quality=90)
        return len(paths) - 1

    for at in range(count):
        image = make(random)
        image = overlaid(image, OVERLAYS[at // 4 % 5]) if at % 4 == 0 else image
        original = save(image)
        if at < (copies or count // 3):
            name = list(changes)[at % len(changes)]
            planted[original, save(changes[name](image))] = name
    for shade in range(0, 250, 50):
        save(Image.new("RGB", (99, 99), (shade, 80, 80)))
    return paths, planted
