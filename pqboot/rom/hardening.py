"""How much a ROM verifier does to survive one skipped instruction."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Level:
    passes: int  # of the verification; with one, a skip can boot any image
    redundant: bool  # whether the comparison and the caller's test are each made twice
    description: str
    hashes_image_once: bool = False  # whether the second pass takes most of that from the first


# From the cheapest.
LEVELS = {
    "none": Level(1, False, "one comparison, and one test by the caller"),
    "compare": Level(1, True, "two comparisons into two verdict words, which the caller tests"),
    "image-once": Level(
        2, True, "the signature twice, and most of the image once, under guards", True
    ),
    "twice": Level(2, True, "the whole verification twice, with one verdict word from each"),
}

# A second comparison cannot see a fault in the hashing before it: with "compare", one skip can boot
# any image. It can end a compression's rounds early, after which the block sets the state at will.
DEFAULT = "twice"
IMAGE_ONCE = "image-once"
